"""Closed-form kinematics of an SO-101 arm: a pan joint, three parallel hinges and a roll.

The arm's frame lies on the pan axis, at the base's underside, with x ahead and z up. Dimensions,
zeros and directions are those of the makers' `so101_new_calib.xml`, in metres and radians.
"""

import cmath
import math
from typing import NamedTuple

from lapsim_ros.core.types.basics import Point, clip

# In the arm's plane a point is a complex number: outward + up * 1j. Links are as at zero angles.
_SHOULDER = 0.0303992 + 0.119j
_UPPER_ARM = 0.028 + 0.11257j
_FOREARM = 0.1349 + 0.0052j
_HAND = 0.1655  # from the wrist along the roll axis, to the fingers' ends
_SIDEWAYS = -0.000178  # from the pan axis to the plane of the roll axis

STRAIGHT_ELBOW = cmath.phase(_FOREARM / _UPPER_ARM)  # the singularity; past it the elbow flips


class Angles(NamedTuple):
    """An arm's joints, under LeRobot's names. The three hinges tip the arm down as they grow."""

    shoulder_pan: float  # clockwise, seen from above
    shoulder_lift: float
    elbow_flex: float
    wrist_flex: float
    wrist_roll: float  # anticlockwise, seen from the wrist
    gripper: float  # 0 is closed

    @property
    def tilt(self) -> float:
        """How far the gripper leans outward from pointing straight down."""
        return math.pi / 2 - (self.shoulder_lift + self.elbow_flex + self.wrist_flex)


class Skeleton(NamedTuple):
    """Places in the arm's plane, each as outward + up * 1j."""

    wrist: complex
    fingertip: complex


def skeleton(angles: Angles) -> Skeleton:
    """Return where the wrist and the fingertip are in the arm's plane."""
    elbow = _SHOULDER + _UPPER_ARM * cmath.rect(1, -angles.shoulder_lift)
    wrist = elbow + _FOREARM * cmath.rect(1, -angles.shoulder_lift - angles.elbow_flex)
    return Skeleton(wrist, wrist + _hand(angles.tilt))


def fingertip(angles: Angles) -> Point:
    """Return the point on the roll axis that is level with the fingers' ends."""
    in_plane = skeleton(angles).fingertip
    from_above = complex(in_plane.real, _SIDEWAYS) * cmath.rect(1, -angles.shoulder_pan)
    return Point(from_above.real, from_above.imag, in_plane.imag)


def solve(point: Point, tilt: float) -> Angles:
    """Return the angles that put the fingertip at a point, elbow up, with roll and gripper at 0.

    They may lie outside the joint ranges. For a point that is too far, the elbow is straight.
    """
    outward = math.sqrt(max(point.x**2 + point.y**2 - _SIDEWAYS**2, 0.0))
    pan = math.atan2(_SIDEWAYS, outward) - math.atan2(point.y, point.x)
    to_wrist = complex(outward, point.z) - _hand(tilt) - _SHOULDER
    upper, lower = abs(_UPPER_ARM), abs(_FOREARM)
    cosine = (abs(to_wrist) ** 2 - upper**2 - lower**2) / (2 * upper * lower)
    elbow = STRAIGHT_ELBOW + math.acos(clip(cosine, -1.0, 1.0))
    lift = -cmath.phase(to_wrist / (_UPPER_ARM + _FOREARM * cmath.rect(1, -elbow)))
    return Angles(pan, lift, elbow, math.pi / 2 - tilt - lift - elbow, 0.0, 0.0)


def _hand(tilt: float) -> complex:
    return cmath.rect(_HAND, tilt - math.pi / 2)
