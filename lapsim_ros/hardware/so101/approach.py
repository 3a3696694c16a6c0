"""An SO-101 arm's way from wherever it was left to its first pose in the workspace."""

import itertools
import math
from collections.abc import Sequence

from lapsim_ros.core.types.basics import between
from lapsim_ros.hardware.rig import RigJoint
from lapsim_ros.hardware.so101.clearance import clearances
from lapsim_ros.hardware.so101.kinematics import Angles
from lapsim_ros.hardware.so101.workspace import LEAST_CLEARANCE

_CHECK_EVERY = math.radians(2)
_TOLERANCE = 0.0002  # m, by which a gap that is already small may shrink
_RAISE = 0.4  # rad
_RAISED_HINGES = ({"elbow_flex"}, {"wrist_flex"}, {"shoulder_lift"}, {"elbow_flex", "wrist_flex"})


def plan_approach(
    joints: Sequence[RigJoint], start: Angles, end: Angles, base_height: float
) -> list[Angles] | None:
    """Return waypoints up to `end`, with straight joint moves between them; None if none is safe.

    The arm rises in its own plane, and only then turns and works its gripper. It may start on the
    table or folded against its base, but then comes no nearer to either.
    """
    risen = start._replace(
        shoulder_lift=end.shoulder_lift, elbow_flex=end.elbow_flex, wrist_flex=end.wrist_flex
    )
    raises = [[_raised(joints, start, hinges)] for hinges in _RAISED_HINGES]
    # A sagging gripper would drag along the table, so it is better lifted first.
    is_low = min(part.table for part in clearances(start, base_height)) < LEAST_CLEARANCE.table
    ways = ([*first, risen, end] for first in ([*raises, []] if is_low else [[], *raises]))
    return next((way for way in ways if is_safe([start, *way], base_height)), None)


def is_safe(way: Sequence[Angles], base_height: float) -> bool:
    """Tell whether on straight joint moves each part keeps clear, or at least gets no nearer."""
    allowed = _gaps(way[0], base_height)
    for start, end in itertools.pairwise(way):
        steps = math.ceil(max(abs(b - a) for a, b in zip(start, end, strict=True)) / _CHECK_EVERY)
        for step in range(1, steps + 1):
            gaps = _gaps(between(start, end, step / steps), base_height)
            if any(gap < least - _TOLERANCE for gap, least in zip(gaps, allowed, strict=True)):
                return False
            allowed = list(map(max, gaps, allowed))
    return True


def _gaps(angles: Angles, base_height: float) -> list[float]:
    """Return all gaps, but none as more than is needed."""
    parts = clearances(angles, base_height)
    return [gap for part in parts for gap in map(min, part, LEAST_CLEARANCE)]


def _raised(joints: Sequence[RigJoint], start: Angles, hinges: set[str]) -> Angles:
    return Angles._make(
        joint.clamp_from(angle, angle - _RAISE) if joint.axis in hinges else angle
        for joint, angle in zip(joints, start, strict=True)
    )
