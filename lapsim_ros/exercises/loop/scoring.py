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

    A chain that goes through and comes back is not caught.
    """
    middle = closed[1:].mean(axis=0)
    spokes = closed - middle
    normal = np.linalg.eigh(spokes.T @ spokes)[1][:, 0]
    heights = (chain - middle) @ normal
    through = []
    for link in np.flatnonzero((heights[:-1] > 0) != (heights[1:] > 0)).tolist():
        share = heights[link] / (heights[link] - heights[link + 1])
        rays = closed - chain[link] - share * (chain[link + 1] - chain[link])
        rays -= np.outer(rays @ normal, normal)
        sines = np.cross(rays[:-1], rays[1:]) @ normal
        if abs(np.arctan2(sines, (rays[:-1] * rays[1:]).sum(axis=1)).sum()) > math.pi:
            through.append(link + float(share))
    return through[0] if len(through) % 2 else math.nan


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
