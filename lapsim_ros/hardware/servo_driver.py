"""The servos on one port: positions to ticks and back, stored settings, and homing."""

from collections.abc import Collection, Iterable, Iterator, Mapping
from contextlib import contextmanager

from lapsim_ros.hardware.bus import NO_ANSWER, ServoBus, ServoError, ServoStatus
from lapsim_ros.hardware.driver import Reading, RigError
from lapsim_ros.hardware.grip import GripMonitor
from lapsim_ros.hardware.rig import TICKS_PER_TURN, Rig, RigJoint, StoredCalibration
from lapsim_ros.hardware.so101.joints import refuse_arm

SILENCE_HINT = "check its power and cable"
_HOMING_TOLERANCE = TICKS_PER_TURN // 4  # ticks; any further, and the turn is a guess


class ServoDriver:
    """Drives the servos on one port, of any family. Nothing gets torque before `engage`."""

    def __init__(self, rig: Rig, bus: ServoBus) -> None:
        self.joints = rig.joints
        self.device = rig.port
        self.warnings: list[str] = []  # from `check`
        self._rig = rig
        self._bus = bus
        self._joints = {joint.name: joint for joint in rig.joints}
        self._statuses: dict[int, ServoStatus] = {}
        self._grips: dict[RigJoint, GripMonitor] = {}  # of the jaws that have been engaged

    def check(self) -> None:
        """Check that each servo fits the rig file."""
        self.warnings = []
        with self._naming_joints():
            refuse_arm(self._bus, [joint.id for joint in self.joints if not joint.calibration])
            for joint in self.joints:
                self._bus.model_name(joint.id, joint.model)
                if joint.calibration:
                    self._check_calibration(joint.id, joint.calibration)
                else:
                    self._check_tick_setting(joint)

    def holds_calibration_of(self, joints: Iterable[RigJoint]) -> bool:
        """Tell whether the servos on this port are those of an arm."""
        try:
            return all(j.calibration and j.calibration == self._calibration(j.id) for j in joints)
        except (ServoError, RigError):
            return False

    def store_settings(self) -> None:
        """Store the mode and limits that each servo needs, once it has been checked."""
        with self._naming_joints():
            for joint in self.joints:
                store_settings(self._bus, joint.id, _tick_limits(joint))

    def read(self) -> dict[str, Reading]:
        """Poll the bus, and ease any jaw that has squeezed for a while."""
        self._statuses = {}  # stays empty if the port fails, so that nothing is written blind
        self._statuses = self._bus.poll([joint.id for joint in self.joints])
        self._ease_grips()
        return {
            joint.name: _reading(joint, self._statuses[joint.id])
            for joint in self.joints
            if joint.id in self._statuses
        }

    def engage(self, positions: Mapping[str, float]) -> None:
        """Set goals and limits, and only then apply torque."""
        with self._naming_joints():
            ticks = self._to_ticks(positions)
            self._bus.arm(ticks)
            self._bus.write(self._bus.TORQUE, {joint.id: 1 for joint in ticks})
        self._grips |= {joint: GripMonitor(self._rig.rate) for joint in ticks if joint.grips}

    def write(self, goals: Mapping[str, float]) -> None:
        """Send goals, but only to servos that were holding at the last reading."""
        sound = {name: goal for name, goal in goals.items() if self._is_holding(name)}
        ticks = self._to_ticks(sound)
        if lapsed := {j: tick for j, tick in ticks.items() if self._statuses[j.id].needs_arming}:
            with self._naming_joints():
                self._bus.arm(lapsed)
        self._bus.set_goals({joint.id: tick for joint, tick in ticks.items()})
        for joint, grip in self._grips.items():
            grip.goal = ticks.get(joint, grip.goal)

    def disconnect(self) -> None:
        """Close the port, and leave the servos as they are."""
        self._bus.port.close()

    def reconnect(self) -> None:
        """Open the port anew."""
        self._bus.port.open()

    def clear_alarms(self) -> None:
        """Clear the last reading's alarms where their cause has gone."""
        with self._naming_joints():
            for servo_id, status in self._statuses.items():
                if status.alarm:
                    self._bus.clear_alarm(servo_id, status)

    def find_turns(self, given: Collection[RigJoint] | None) -> dict[RigJoint, int]:
        """Return the turn of the given joints at their known pose, or of those that need homing."""
        homed = {name for name, reading in self.read().items() if reading.homed}
        if given is None:
            given = [j for j in self.joints if j.multi_turn and j.name not in homed]
        with self._naming_joints():
            return {j: self._turn_at_known_pose(j) for j in self.joints if j in given}

    def mark_turns(self, turns: Mapping[RigJoint, int]) -> None:
        """Home joints, by leaving their turn in the servo."""
        marks = {joint.id: self._bus.HOME_BASE + turn for joint, turn in turns.items()}
        with self._naming_joints():
            self._bus.write(self._bus.HOME, marks)

    def release(self, joints: Iterable[RigJoint]) -> None:
        """Switch torque off."""
        with self._naming_joints():
            self._bus.write(self._bus.TORQUE, {joint.id: 0 for joint in joints})

    def close(self) -> None:
        """Release the servos if the rig file says so; otherwise they hold their last goals."""
        try:
            if self._rig.release_at_exit:
                self.release(self.joints)
        finally:
            self.disconnect()

    def _calibration(self, servo_id: int) -> StoredCalibration:
        bus = self._bus
        return StoredCalibration(bus.tick_setting(servo_id), *bus.position_limits(servo_id))

    def _check_calibration(self, servo_id: int, expected: StoredCalibration) -> None:
        values = zip(expected._fields, expected, self._calibration(servo_id), strict=True)
        for key, wanted, found in values:
            if found != wanted:
                raise ServoError(
                    servo_id,
                    f"holds a {key} of {found}, not {wanted}, so the calibration is another arm's "
                    "or an old one; check the port, or import this arm's latest file from LeRobot",
                )

    def _check_tick_setting(self, joint: RigJoint) -> None:
        key, found = self._bus.TICK_SETTING.name, self._bus.tick_setting(joint.id)
        if joint.tick_setting is None and found:
            self.warnings.append(
                f"{joint.name} (servo {joint.id}) has a {key} of {found}, which the rig file does "
                f"not record; if the joint jogs as it should, add '{key}: {found}' to its entry, "
                "and otherwise calibrate again"
            )
        elif joint.tick_setting not in (None, found):
            raise ServoError(
                joint.id,
                f"has a {key} of {found}, but was calibrated with {joint.tick_setting}; "
                "set it back with the program that changed it, or calibrate again",
            )

    def _ease_grips(self) -> None:
        for joint, grip in self._grips.items():
            if not self._is_holding(joint.name):
                continue
            if (eased := grip.should_ease(self._statuses[joint.id].ticks)) != grip.is_eased:
                with self._naming_joints():
                    self._bus.ease(joint, eased=eased)
                grip.is_eased = eased

    def _is_holding(self, name: str) -> bool:
        joint = self._joints[name]
        if (status := self._statuses.get(joint.id)) is None:
            return False
        protected = bool(status.alarm) and self._bus.GOAL_CLEARS_ALARM
        return status.torque and not protected and _reading(joint, status).homed

    def _to_ticks(self, positions: Mapping[str, float]) -> dict[RigJoint, int]:
        ticks = {}
        for name, position in positions.items():
            joint = self._joints[name]
            shift = _shift(joint, self._statuses[joint.id].home_turn or 0)
            ticks[joint] = round(joint.to_reading(position)) + shift
        return ticks

    def _turn_at_known_pose(self, joint: RigJoint) -> int:
        if joint.id not in self._statuses:
            raise ServoError(joint.id, NO_ANSWER)
        ticks = self._statuses[joint.id].ticks - round(joint.known_reading) % TICKS_PER_TURN
        turn = round(ticks / TICKS_PER_TURN)
        if abs(miss := ticks - turn * TICKS_PER_TURN) > _HOMING_TOLERANCE:
            raise RigError(
                f"is at least {abs(miss / joint.readings_per_unit):.3f} {joint.unit} from its "
                f"known pose; move it to {joint.known_position:g} {joint.unit}, and home again",
                joint.name,
            )
        ends = (abs(end + _shift(joint, turn)) for end in joint.reading_range)
        if max(abs(ticks), *ends) >= self._bus.MOST_TURNS * TICKS_PER_TURN:
            raise ServoError(joint.id, "has counted too far; switch it off and on, and home again")
        return turn

    @contextmanager
    def _naming_joints(self) -> Iterator[None]:
        try:
            yield
        except ServoError as error:
            name = next(joint.name for joint in self.joints if joint.id == error.servo_id)
            raise RigError(f"(servo {error.servo_id}) {error.problem}", name) from None


def store_settings(bus: ServoBus, servo_id: int, limits: tuple[int, int] | None) -> None:
    """Store a servo's mode and position limits, unless it has them already."""
    if not (settings := bus.wanted_settings(servo_id, limits)):
        return
    if bus.read_one(servo_id, bus.TORQUE).get(bus.TORQUE):
        raise ServoError(
            servo_id, "needs new settings but holds; support the tool and run 'lapsim rig release'"
        )
    bus.store(servo_id, settings)
    if limits is None:
        bus.write(bus.HOME, {servo_id: 0})  # a new mode may have changed its count of turns


def _tick_limits(joint: RigJoint) -> tuple[int, int] | None:
    if joint.calibration:  # The servo has been checked to hold these, so they are not written.
        return joint.calibration.range_min, joint.calibration.range_max
    if joint.multi_turn:
        return None
    lowest, highest = joint.reading_range
    slack = abs(joint.slack * joint.readings_per_unit) + 1
    return max(0, round(lowest - slack)), min(TICKS_PER_TURN - 1, round(highest + slack))


def _shift(joint: RigJoint, home_turn: int) -> int:
    """Return how many ticks the servo's count is ahead of the rig file's."""
    if not joint.multi_turn:
        return 0
    return (home_turn - round(joint.known_reading) // TICKS_PER_TURN) * TICKS_PER_TURN


def _reading(joint: RigJoint, status: ServoStatus) -> Reading:
    # Without torque, a Dynamixel counts whole turns in any mode.
    ticks = status.ticks if joint.multi_turn else status.ticks % TICKS_PER_TURN
    shift = _shift(joint, status.home_turn or 0)
    return Reading(
        position=joint.to_position(ticks - shift),
        torque=status.torque,
        homed=not joint.multi_turn or status.home_turn is not None,
        alarm=status.alarm,
        goal=None if status.goal is None else joint.to_position(status.goal - shift),
    )
