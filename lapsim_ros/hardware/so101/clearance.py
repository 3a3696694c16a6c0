"""How far an SO-101 arm is from the table and from its own base, in metres.

The arm is a few discs in its plane, which cover the makers' meshes whatever the wrist's roll.
"""

import cmath
import math
from typing import NamedTuple

from lapsim_ros.hardware.so101.kinematics import Angles, skeleton

_ELBOW_RADIUS, _WRIST_RADIUS, _FINGER_RADIUS = 0.024, 0.026, 0.006
# Along the roll axis from the wrist, how far the gripper stands out from that axis.
_GRIPPER_OUTLINE = (0.06 + 0.036j, 0.1 + 0.042j, 0.16 + 0.011j)
_JAW_HINGE = 0.0845 + 0.0202j
_CLOSED_JAW = 0.079 - 0.022j  # from its hinge to its end
_BASE_RADIUS, _BASE_HEIGHT = 0.052, 0.13  # with the shoulder, which turns on it


class Clearance(NamedTuple):
    """An arm's gaps. A negative one may be a touch."""

    table: float
    base: float


def clearance(angles: Angles, base_height: float) -> Clearance:
    """Return the gaps of an arm whose base stands `base_height` above the table."""
    elbow, wrist, _ = skeleton(angles)
    jaw_end = _JAW_HINGE + _CLOSED_JAW * cmath.rect(1, angles.gripper)
    pointing = cmath.rect(1, angles.tilt - math.pi / 2)
    hand = [(wrist, _WRIST_RADIUS)] + [
        (wrist + pointing * either_side, _FINGER_RADIUS)
        for point in (*_GRIPPER_OUTLINE, jaw_end)
        for either_side in (point, point.conjugate())
    ]
    lowest = min(centre.imag - radius for centre, radius in [*hand, (elbow, _ELBOW_RADIUS)])
    nearest = min(_from_base(centre) - radius for centre, radius in hand)
    return Clearance(table=base_height + lowest, base=nearest)


def _from_base(point: complex) -> float:
    return max(abs(point.real) - _BASE_RADIUS, point.imag - _BASE_HEIGHT)
