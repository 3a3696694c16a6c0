"""Whether the loop is round the appendage, where, and how tightly: all from their points."""

import math
from typing import NamedTuple

import numpy as np

from lapsim_ros.core.geometry.shapes import Points
from lapsim_ros.core.types.diagram import Diagram, Figure, Flat
from lapsim_ros.core.types.objects import ObjectStates
from lapsim_ros.exercises.deformable.reading import points_of
from lapsim_ros.exercises.loop.layout import (
    APPENDAGE,
    FOAM_LINK,
    FOAM_RADIUS,
    GIRTH,
    OPEN_LINKS,
    THREAD,
    Layout,
)

ON_MARK = 0.001  # m
SECURE = 0.002  # m of slack
CAUGHT = 0.01  # m of slack, with less than which the loop no longer opens
_SHORTEST_LOOP = 6  # links
_HALF_TURN = np.linspace(0.0, math.pi, 13).tolist()


class Ligature(NamedTuple):
    """The loop as it lies.

    Attributes:
        loop: Its points, from the knot round to the last before the knot.
        along: The metres from the appendage's base at which it passes through; NaN if it does not.
        slack: The metres by which it is longer than the way round the appendage.
    """

    loop: Points
    along: float
    slack: float

    @property
    def is_round(self) -> bool:
        """Whether the appendage passes through the loop."""
        return not math.isnan(self.along)

    @property
    def has_caught(self) -> bool:
        """Whether it is round the appendage, and nearly closed."""
        return self.is_round and self.slack < CAUGHT

    @classmethod
    def of(cls, thread: Points, appendage: Points) -> "Ligature":
        """Measure a thread that starts at its knot, and passes through it again."""
        gaps = ((thread[_SHORTEST_LOOP : OPEN_LINKS + 2] - thread[0]) ** 2).sum(axis=1)
        loop = thread[: _SHORTEST_LOOP + int(gaps.argmin())]
        closed = np.vstack([loop, loop[:1]])
        length = float(np.sqrt((np.diff(closed, axis=0) ** 2).sum(axis=1)).sum())
        return cls(loop, FOAM_LINK * passage(closed, appendage), max(length - GIRTH, 0.0))

    @classmethod
    def seen_in(cls, objects: ObjectStates) -> "Ligature":
        """Measure the loop of one step."""
        return cls.of(points_of(objects, THREAD), points_of(objects, APPENDAGE))


def passage(closed: Points, chain: Points) -> float:
    """Return how many links along a chain it passes through a closed line, or NaN.

    A fan of triangles spans the line. A chain that goes through and comes back is not caught.
    """
    apex = 0.9 * closed.mean(axis=0) + 0.1 * closed[0]  # off the middle, where a chain is likely
    spokes, starts, ways = closed - apex, chain[:-1] - apex, np.diff(chain, axis=0)
    normals = np.cross(spokes[:-1], spokes[1:])
    past_spokes = np.cross(starts, ways) @ spokes.T  # by its sign, on which side a link passes
    past_rim = ways @ normals.T + np.diff(past_spokes)
    heights = (chain - apex) @ normals.T
    rises = (heights[1:] > 0).astype(int) - (heights[:-1] > 0)
    between = np.diff((past_spokes > 0).astype(int))
    links, triangles = np.nonzero((rises * between < 0) & (rises * past_rim > 0))
    if not rises[links, triangles].sum():
        return math.nan
    before, after = heights[links[0] : links[0] + 2, triangles[0]]
    return float(links[0] + before / (before - after))


def diagram(layout: Layout, objects: ObjectStates) -> Diagram:
    """Return the loop against the mark, from the side, on the appendage as if it stood straight."""
    ligature, radius = Ligature.seen_in(objects), FOAM_RADIUS
    dome = ((radius * math.cos(a), layout.length + radius * math.sin(a)) for a in _HALF_TURN)
    outline = ((2 * radius, 0.0), (radius, 0.0), *dome, (-radius, 0.0), (-2 * radius, 0.0))
    lines: tuple[tuple[Flat, ...], ...] = ()
    if ligature.is_round:
        half = (GIRTH + ligature.slack) / math.tau
        lines = (((-half, ligature.along), (half, ligature.along)),)
    return Diagram(
        "The loop against the mark",
        material=Figure("Appendage", (outline,)),
        target=Figure("Mark", (((-2 * radius, layout.mark), (2 * radius, layout.mark)),)),
        done=Figure("Loop", lines),
    )
