"""Make up for the sag of joints that bear an arm's weight.

A hobby servo gives way in proportion to its load. That puts an SO-101's fingertip several
millimetres low, which is more than a setpoint may lead it by, so the arm could not rise at all.
"""

import math
from collections.abc import Iterable, Mapping
from dataclasses import dataclass

from lapsim_ros.core.types.basics import clip
from lapsim_ros.hardware.driver import Reading
from lapsim_ros.hardware.rig import RigJoint

_MOST_LIFT = 0.08  # rad
_GAIN = 3.0  # of the error, each second
_DEADBAND = 0.002  # rad; just over a tick
_HOLDING_DEADBAND = 0.012  # rad; an arm that holds is left still, unless it has really dropped
_LAG = 0.03  # s by which a servo trails its goal
_SLOW = 0.4  # rad/s; any faster, and an error says more of that lag than of the load


@dataclass
class _Lift:
    now: float  # rad by which the servo is sent above the goal
    needed: float  # as it was when the joint last stood on its goal
    expected: float  # where a servo that only lags would be


class SagCompensation:
    """Sends each loaded joint as far above its goal as it hangs below it. It only ever lifts."""

    def __init__(self, joints: Iterable[RigJoint], readings: Mapping[str, Reading]) -> None:
        """Take over the lift of servos that already hold, so that enabling does not drop them."""
        self._lifts: dict[RigJoint, _Lift] = {}
        for joint in joints:
            if joint.sags:
                reading = readings[joint.name]
                held = reading.goal if reading.torque else None
                lift = 0.0 if held is None else clip(reading.position - held, 0.0, _MOST_LIFT)
                self._lifts[joint] = _Lift(lift, lift, reading.position)

    def learn(
        self,
        goals: Mapping[str, float],
        readings: Mapping[str, Reading],
        seconds: float,
        *,
        holding: bool,
    ) -> None:
        """Adjust the lift of joints that move slowly or not at all."""
        for joint, lift in self._lifts.items():
            goal = goals[joint.name]
            lift.expected -= (goal - lift.expected) * math.expm1(-seconds / _LAG)
            if joint.name not in readings or abs(goal - lift.expected) > _SLOW * _LAG:
                continue
            error = readings[joint.name].position - lift.expected
            if abs(error) <= 2 * _DEADBAND:
                lift.needed = lift.now
            if abs(error) > (_HOLDING_DEADBAND if holding else _DEADBAND):
                lift.now = clip(lift.now + _GAIN * seconds * error, 0.0, _MOST_LIFT)

    def stop(
        self, goals: Mapping[str, float], readings: Mapping[str, Reading], at_fault: str
    ) -> None:
        """Keep the lift that bears the weight, for goals that are about to become the positions.

        What a jam has added is forgotten. A joint that has yet to learn its lift keeps all that it
        gives way by, or it would sink by that again.
        """
        for joint, lift in self._lifts.items():
            if lift.needed > _DEADBAND or joint.name == at_fault or joint.name not in readings:
                lift.now = lift.needed
            else:
                error = readings[joint.name].position - goals[joint.name]
                lift.now = clip(lift.now + error, 0.0, _MOST_LIFT)

    def lifted(self, goals: Mapping[str, float]) -> dict[str, float]:
        """Return what to send to the servos, inside their ranges."""
        return dict(goals) | {
            joint.name: joint.clamp_from(goals[joint.name], goals[joint.name] - lift.now)
            for joint, lift in self._lifts.items()
        }
