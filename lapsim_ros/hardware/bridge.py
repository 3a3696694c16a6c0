"""Whether a rig may move, and its cycle: read, check, advance the goals, write.

DISABLED --enable--> HOLDING <--> ENABLED        any state --fault--> FAULT --reset--> DISABLED
"""

import math
from collections.abc import Mapping
from contextlib import suppress

from lapsim_ros.core.types.basics import Joints, Side
from lapsim_ros.core.types.commands import RigMeasurement
from lapsim_ros.core.types.description import Description
from lapsim_ros.core.types.servos import BridgeState, ServoState
from lapsim_ros.core.types.standard import Reply
from lapsim_ros.hardware.driver import Driver, Reading, RigError, positions
from lapsim_ros.hardware.follower import Follower
from lapsim_ros.hardware.mechanism import mechanisms, start_followers
from lapsim_ros.hardware.monitor import Monitor
from lapsim_ros.hardware.rig import Rig
from lapsim_ros.hardware.sag import SagCompensation
from lapsim_ros.hardware.setpoints import Setpoints

_LONGEST_CYCLE = 0.05  # s; after a stall, the goals do not leap to catch up
_ESTOP_LIFETIME = 1.0  # s for which a message on the topic means that it is still pressed
_LONGEST_STALL = 2.0  # s; after more, nobody expects the rig to carry on
_DOUBLE_TAP, _WARNING_LIFETIME = 0.5, 60.0  # s between which a second reset confirms the first
EMERGENCY_STOP = "emergency stop"
_RESTORED = " (from before this start)"
_MEETING = "waiting for the setpoints to meet the rig"


class Bridge:
    """The safety rules of a rig. Times are steady seconds."""

    def __init__(self, rig: Rig, driver: Driver, *, enable_at_start: bool = False) -> None:
        self.setpoints = Setpoints(rig.tools)
        self._rig = rig
        self._driver = driver
        self._monitor = Monitor(rig.joints, driver.silence_hint)
        self._mechanisms = mechanisms(rig)
        self._real_box: Description | None = None
        self._readings: Mapping[str, Reading] = {}
        self._followers: dict[Side, Follower] = {}  # empty unless enabled
        self._sag = SagCompensation((), {})
        self._fault: RigError | None = None
        self._why_disabled = RigError("waiting to be enabled")
        self._why_holding = ""
        self._will_enable = enable_at_start
        self._first_cycle = self._last_cycle = math.inf
        self._last_estop = -math.inf
        self._is_stopped = False  # by the emergency stop, whatever other fault came first
        self._warned_of: dict[str, float] = {}  # joints that a reset would drop, and since when

    @property
    def latched(self) -> str:
        """What only a reset may clear, even if the bridge restarts, or an empty string."""
        return (
            EMERGENCY_STOP if self._is_stopped else str(self._fault or "").removesuffix(_RESTORED)
        )

    def restore(self, latched: str) -> None:
        """Take over what an earlier bridge had latched."""
        self._is_stopped = latched == EMERGENCY_STOP
        self._latch(RigError(latched + _RESTORED))

    def know_box(self, real_box: Description) -> None:
        """Take the lab's own box, into which a rig with trocars is built."""
        self._real_box = real_box
        if self._followers and (description := self.setpoints.description):
            try:
                for mechanism in self._mechanisms.values():
                    mechanism.check_reach(description, real_box)
            except RigError as error:
                self._why_disabled = error
                self._halt()

    def cycle(self, now: float) -> None:
        """Run one cycle."""
        if now - self._last_cycle > _LONGEST_STALL:
            self.disable(f"the bridge did not run for {now - self._last_cycle:.0f} s")
        seconds = min(max(now - self._last_cycle, 0.0), _LONGEST_CYCLE)
        self._first_cycle, self._last_cycle = min(self._first_cycle, now), now
        try:
            self._monitor.check_alive(self._read(), seconds)
            if self._followers:
                self._drive(now, seconds)
        except RigError as error:
            self._latch(error)
        if self._will_enable:
            self._enable_once_ready(now)

    def enable(self, now: float) -> Reply:
        """Read every joint, and if all is well, hold the rig there until the setpoints meet it."""
        if self._fault:
            return Reply(False, f"reset the fault first: {self._fault}")
        if self._followers:
            return Reply(True, "already enabled")
        try:
            self._read()
        except RigError as error:
            self._latch(error)
            return Reply(False, str(error))
        return self._engage(now)

    def disable(self, reason: str) -> None:
        """Stop where the rig stands, with torque on, until it is enabled again."""
        if self._followers or self._will_enable:
            self._why_disabled = RigError(f"{reason}; enable to go on")
        self._halt()

    def emergency_stop(self, *, pressed_at: float = -math.inf) -> None:
        """Stop, and latch a fault. A button, which may be held down, gives the time."""
        self._is_stopped, self._last_estop = True, max(self._last_estop, pressed_at)
        self._latch(RigError(EMERGENCY_STOP))

    def reset(self, now: float) -> Reply:
        """Clear a fault whose cause has gone. The rig stays disabled."""
        if not self._fault:
            return Reply(True, "there is no fault")
        if now - self._last_estop < _ESTOP_LIFETIME:
            return Reply(False, "the emergency stop is still pressed; release it")
        try:
            self._driver.reconnect()
            if warning := self._warn_of_falling(now):
                return Reply(False, warning)
            self._driver.recover()
            self._monitor.check_sound(self._read())
        except RigError as error:
            self._fault = error
            return Reply(False, str(error))
        self._fault, self._is_stopped = None, False
        self._why_disabled = RigError("the fault is reset; enable to go on")
        return Reply(True, str(self._why_disabled))

    def home(self) -> Reply:
        """Take the joints that have lost their turns to be at their known pose."""
        if self._fault or self._followers:
            return Reply(False, "reset the fault first" if self._fault else "disable the rig first")
        self.disable("homing was asked for")  # somebody has a hand in the rig
        try:
            homed = self._driver.home()
        except RigError as error:
            return Reply(False, str(error))
        if not homed:
            return Reply(True, "no joint needs homing")
        self._why_disabled = RigError(f"homed {', '.join(homed)}; enable to go on")
        return Reply(True, str(self._why_disabled))

    def close(self) -> None:
        """Stop, and leave the rig as its file says."""
        self._halt()
        self._driver.close()

    def measurement(self, side: Side, stamp: float) -> RigMeasurement:
        """Return where a tool stood in the last cycle."""
        if (pose := self._pose(side)) is None:
            return RigMeasurement(stamp=stamp)
        following = side in self._followers and self._followers[side].following
        return RigMeasurement(stamp=stamp, valid=True, following=following, joints=pose)

    def state(self, stamp: float) -> ServoState:
        """Return the state, with its reason."""
        state, reason, joint = self._explain()
        return ServoState(
            stamp=stamp, state=state, reason=reason, joint=joint, tools=tuple(self._mechanisms)
        )

    def _explain(self) -> tuple[BridgeState, str, str]:
        if self._fault:
            return BridgeState.FAULT, str(self._fault), self._fault.joint
        if not self._followers:
            return BridgeState.DISABLED, str(self._why_disabled), self._why_disabled.joint
        if moving := [side for side, follower in self._followers.items() if follower.approaching]:
            arms = "both arms are" if len(moving) > 1 else f"the {moving[0]} arm is"
            return BridgeState.ENABLED, f"{arms} moving into place; stand clear", ""
        if not all(follower.following for follower in self._followers.values()):
            return BridgeState.HOLDING, self._why_holding, ""
        for follower in self._followers.values():
            if joint := follower.at_limit:
                return BridgeState.ENABLED, f"{joint.name} is at the end of its range", joint.name
        return BridgeState.ENABLED, "", ""

    def _warn_of_falling(self, now: float) -> str:
        """Word a warning if clearing the alarms would drop a joint that nobody was told of."""
        holding = [name for name, one in self._read().items() if one.alarm and one.torque]
        recent = {name: at for name, at in self._warned_of.items() if now - at <= _WARNING_LIFETIME}
        self._warned_of = {name: recent.get(name, now) for name in holding}
        if all(now - at >= _DOUBLE_TAP for at in self._warned_of.values()):
            self._warned_of = {}
            return ""
        return (
            f"a reset cuts the torque of {', '.join(holding)}, so the tool may fall; "
            "support it, then reset again"
        )

    def _enable_once_ready(self, now: float) -> None:
        """Wait for the rig and the simulator, and long enough to hear a stop that is held down."""
        try:
            self._monitor.check_sound(self._readings)
            if objection := self._driver.objection():
                raise RigError(objection)
        except RigError as error:
            self._why_disabled = error
            return
        self._why_disabled = RigError("about to be enabled, once the simulator runs; stand clear")
        if self.setpoints.is_heard(now) and now - self._first_cycle >= _ESTOP_LIFETIME:
            self._engage(now)

    def _engage(self, now: float) -> Reply:
        """Apply torque where the joints were read just now, unless anything speaks against it."""
        self._will_enable = False  # one try: a later one could start with a hand in the rig
        try:
            if objection := self.setpoints.objection(now) or self._driver.objection():
                raise RigError(objection)
            description = self.setpoints.description
            assert description is not None  # or the setpoints would have objected
            followers = start_followers(
                self._mechanisms, self._monitor, self._readings, description, self._real_box
            )
        except RigError as error:
            self._why_disabled = error
            return Reply(False, str(error))
        self._monitor.forget_lags()
        self._followers, self._sag = followers, SagCompensation(self._rig.joints, self._readings)
        try:
            self._driver.engage(self._sag.lifted(self._goals()))
        except RigError as error:
            self._latch(error)
            return Reply(False, str(error))
        self._why_holding = _MEETING
        return Reply(True, "enabled")

    def _drive(self, now: float, seconds: float) -> None:
        keeps_up = self._monitor.check_driven(self._readings, goals := self._goals(), seconds)
        holding = not any(one.following or one.approaching for one in self._followers.values())
        self._sag.learn(goals, self._readings, seconds, holding=holding)
        description = self.setpoints.description
        silent = [joint.name for joint in self._rig.joints if joint.name not in self._readings]
        objection = f"waiting for {silent[0]} to answer" if silent else self._driver.objection()
        self._why_holding = _MEETING
        for side, follower in self._followers.items():
            if objection:
                follower.hold()
                self._why_holding = objection
            elif description is None or (setpoint := self.setpoints.pose(side, now)) is None:
                follower.hold()
                self._why_holding = f"waiting for the simulator's {side} setpoint"
            elif keeps_up and (pose := self._pose(side)):
                follower.follow(setpoint, pose, description, seconds)
        self._driver.write(self._sag.lifted(self._goals()))

    def _latch(self, fault: RigError) -> None:
        self._fault = self._fault or fault  # the first is the cause of the rest
        self._halt()

    def _halt(self) -> None:
        """Stop following, and stop pushing: send each joint that answers its own position."""
        goals = self._goals()
        self._followers, self._will_enable = {}, False
        if not goals:
            return
        with suppress(RigError):  # the next cycle will find the same, and latch it
            self._read()
        self._sag.stop(goals, self._readings, self._fault.joint if self._fault else "")
        for joint in self._rig.joints:
            if reading := self._readings.get(joint.name):
                goal = goals[joint.name]
                # A wild reading must not become a command, nor a stop open the jaw.
                lowest = joint.clamp_from(goal, goal - joint.max_error)
                highest = joint.clamp_from(goal, goal + joint.max_error)
                highest = goal if joint.grips else highest
                goals[joint.name] = min(max(reading.position, lowest), highest)
        with suppress(RigError):
            self._driver.write(self._sag.lifted(goals))

    def _read(self) -> Mapping[str, Reading]:
        try:
            self._readings = self._driver.read()
        except RigError as error:
            self._readings = error.readings
            raise
        return self._readings

    def _pose(self, side: Side) -> Joints | None:
        mechanism = self._mechanisms[side]
        readings = (self._readings.get(joint.name) for joint in mechanism.joints)
        if not all(reading and reading.homed for reading in readings):
            return None
        return mechanism.pose(
            positions(mechanism.joints, self._readings), self.setpoints.description
        )

    def _goals(self) -> dict[str, float]:
        return {
            joint.name: goal
            for follower in self._followers.values()
            for joint, goal in zip(follower.joints, follower.positions, strict=True)
        }
