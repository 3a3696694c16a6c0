"""An SO-101 arm's way from wherever it was left to its first pose in the workspace."""

import itertools
import math
from collections.abc import Iterator, Sequence

from lapsim_ros.hardware.so101.clearance import clearance
from lapsim_ros.hardware.so101.kinematics import STRAIGHT_ELBOW, Angles, between
from lapsim_ros.hardware.so101.workspace import LEAST_CLEARANCE

_CHECK_EVERY = math.radians(1)
_TOLERANCE = 0.0002  # m, by which a gap that is already small may shrink
_LIFTS = (0.3, 0.6)  # rad
_MOST_OPEN_ELBOW = STRAIGHT_ELBOW + 0.5


def plan_approach(start: Angles, end: Angles, base_height: float) -> list[Angles] | None:
    """Return waypoints up to `end`, with straight joint moves between them; None if none is safe.

    The arm rises in its own plane, and only then turns and works its gripper. It may start on the
    table or folded against its base, but then comes no nearer to either.
    """
    risen = start._replace(
        shoulder_lift=end.shoulder_lift, elbow_flex=end.elbow_flex, wrist_flex=end.wrist_flex
    )
    ways = ([*first, risen, end] for first in _first_moves(start, end))
    return next((way for way in ways if is_safe([start, *way], base_height)), None)


def _first_moves(start: Angles, end: Angles) -> Iterator[list[Angles]]:
    """Yield ways to get clear, the shortest first."""
    yield []
    for lift in _LIFTS:
        elbow = max(start.elbow_flex - lift, min(start.elbow_flex, _MOST_OPEN_ELBOW))
        yield [start._replace(elbow_flex=elbow)]
    yield [start._replace(shoulder_lift=end.shoulder_lift)]


def is_safe(way: Sequence[Angles], base_height: float) -> bool:
    """Tell whether straight joint moves keep clear of table and base, or at least get no nearer."""
    allowed = list(map(min, clearance(way[0], base_height), LEAST_CLEARANCE))
    for start, end in itertools.pairwise(way):
        steps = math.ceil(max(abs(b - a) for a, b in zip(start, end, strict=True)) / _CHECK_EVERY)
        for step in range(1, steps + 1):
            gaps = clearance(between(start, end, step / steps), base_height)
            if any(gap < least - _TOLERANCE for gap, least in zip(gaps, allowed, strict=True)):
                return False
            allowed = list(map(min, map(max, gaps, allowed), LEAST_CLEARANCE))
    return True
