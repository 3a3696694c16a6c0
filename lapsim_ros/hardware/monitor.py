"""Tell a rig's faults from glitches. Each check raises a `RigError` that names the joint."""

from collections import defaultdict
from collections.abc import Mapping, Sequence

from lapsim_ros.hardware.driver import Reading, RigError
from lapsim_ros.hardware.rig import RigJoint

# All count only time in which the bridge was running, so a stalled computer adds little.
SILENCE_LIMIT = 0.5  # s without a reading
LAG_LIMIT = 0.2  # s with too large a following error
BLOCKED_LIMIT = 1.0  # s without progress towards a goal that is some way off
# The simulator keeps its setpoints near the rig, so a jam alone never adds up to `max_error`.
_BLOCKED_ERROR = 1 / 4  # of max_error
_PROGRESS = 1 / 16  # of max_error


class Monitor:
    """Detects a rig's faults, from how long each joint has been silent or behind its goal."""

    def __init__(self, joints: Sequence[RigJoint], silence_hint: str) -> None:
        self._joints = joints
        self._silence_hint = silence_hint
        self._silent_for: dict[str, float] = {}  # of the joints that have ever answered
        self._behind_for: dict[str, float] = defaultdict(float)
        self._blocked: dict[str, tuple[float, float]] = {}  # where, and for how long

    def forget_lags(self) -> None:
        """Start anew, as when the goals do."""
        self._behind_for.clear()
        self._blocked.clear()

    def check_alive(self, readings: Mapping[str, Reading], seconds: float) -> None:
        """Check, `seconds` after the last time, for alarms and lasting silence."""
        for joint in self._joints:
            if reading := readings.get(joint.name):
                self._silent_for[joint.name] = 0.0
                _check_alarm(joint, reading)
            elif joint.name in self._silent_for:
                self._silent_for[joint.name] += seconds
                if self._silent_for[joint.name] >= SILENCE_LIMIT:
                    raise self._silence(joint)

    def check_driven(
        self, readings: Mapping[str, Reading], goals: Mapping[str, float], seconds: float
    ) -> bool:
        """Check joints that should be at their goals, and tell whether all keep up."""
        for joint in self._joints:
            if (reading := readings.get(joint.name)) is None:
                continue
            if not (reading.torque and reading.homed):
                raise RigError("lost its torque or restarted; check its power", joint.name)
            error = abs(goals[joint.name] - reading.position)
            behind_for = self._behind_for[joint.name] + seconds if error > joint.max_error else 0.0
            self._behind_for[joint.name] = behind_for
            blocked_for = self._blocked_for(joint, reading.position, error, seconds)
            if behind_for >= LAG_LIMIT or blocked_for >= BLOCKED_LIMIT:
                lighten = "lighten the arm, " if joint.sags else ""
                raise RigError(
                    f"has a following error of {error:.3f} {joint.unit}; free it, {lighten}"
                    "lower its max_speed or raise its max_torque",
                    joint.name,
                )
        return not any(self._behind_for.values())

    def check_sound(self, readings: Mapping[str, Reading]) -> None:
        """Check that every joint answers and has no alarm."""
        for joint in self._joints:
            if joint.name not in readings:
                raise self._silence(joint)
            _check_alarm(joint, readings[joint.name])

    def check_ready(self, readings: Mapping[str, Reading]) -> None:
        """Check that every joint is sound, homed and inside its range."""
        self.check_sound(readings)
        for joint in self._joints:
            position, unit = readings[joint.name].position, joint.unit
            if not readings[joint.name].homed:
                raise RigError(
                    f"is not homed; move it by hand to {joint.known_position:g} {unit}, then call "
                    "servos/home, or close the trainer and run 'lapsim rig home'",
                    joint.name,
                )
            if abs(position - joint.clamp(position)) > joint.slack:
                raise RigError(
                    f"is at {position:.3f} {unit}, outside its range of {joint.low:g} to "
                    f"{joint.high:g}; move it inside by hand",
                    joint.name,
                )

    def _blocked_for(self, joint: RigJoint, position: float, error: float, seconds: float) -> float:
        place, before = self._blocked.pop(joint.name, (position, 0.0))
        pushing = error > _BLOCKED_ERROR * joint.max_error and not joint.grips
        if not pushing or abs(position - place) > _PROGRESS * joint.max_error:
            return 0.0
        self._blocked[joint.name] = place, before + seconds
        return before + seconds

    def _silence(self, joint: RigJoint) -> RigError:
        return RigError(f"does not answer; {self._silence_hint}", joint.name)


def _check_alarm(joint: RigJoint, reading: Reading) -> None:
    if reading.alarm:
        raise RigError(f"reports {reading.alarm}; remove the cause and let it rest", joint.name)
