"""The sag of an emulated SO-101 arm under its own weight, with the makers' masses."""

import cmath
import math
from collections.abc import Sequence

from lapsim_ros.hardware.emulator.servo import TICKS_PER_TURN, Servo

_GRAVITY = 9.81  # m/s2
_TICKS_PER_RADIAN = TICKS_PER_TURN / math.tau
# Upper arm, forearm, and wrist with gripper: mass, then the ways from the hinge to the centre of
# mass and to the next hinge at zero angles, as outward + up * 1j; kg and m.
_LINKS = (
    (0.103, 0.0084 + 0.0898j, 0.028 + 0.1126j),
    (0.104, 0.0981 + 0.0032j, 0.1349 + 0.0052j),
    (0.178, 0.067 + 0.0014j, 0j),
)


class ArmWeight:
    """Loads the three servos of an arm's hinges according to its pose."""

    def __init__(self, hinges: Sequence[tuple[Servo, float]], compliance: float) -> None:
        """Each hinge comes with its shaft at zero angle. `compliance` is in rad for each N m."""
        self._hinges = hinges
        self._compliance = compliance

    def apply(self) -> None:
        """Set each servo's sag. A limp arm lies on its stops, or is held by its gears' friction."""
        angle, turns = 0.0, []
        for servo, zero in self._hinges:
            angle += (servo.shaft - zero) / _TICKS_PER_RADIAN
            turns.append(cmath.rect(1, -angle))
        torque = beyond = 0.0
        for (servo, _), turn, link in [*zip(self._hinges, turns, _LINKS, strict=True)][::-1]:
            mass, to_centre, to_next = link
            torque += _GRAVITY * ((mass * to_centre + beyond * to_next) * turn).real
            beyond += mass
            servo.is_resting |= not servo.torque
            servo.sag = torque * self._compliance * _TICKS_PER_RADIAN
