"""The needle's holes and aiming spots, as the model has them and the rules read them.

A hole is a link from where it was made to where it has torn to. One that is not there is cut.
"""

import math
from collections.abc import Iterator, Sequence
from typing import NamedTuple

import numpy as np

from lapsim_ros.core import palette
from lapsim_ros.core.geometry.shapes import Points
from lapsim_ros.core.types.diagram import Figure
from lapsim_ros.core.types.model import DeformableModel
from lapsim_ros.core.types.objects import ObjectStates, Snapshot
from lapsim_ros.core.types.scoring import Metric
from lapsim_ros.exercises.deformable.exercise import model_of, spots
from lapsim_ros.exercises.deformable.reading import points_of, state_of, touch_of
from lapsim_ros.exercises.suturing.arc import NEEDLE
from lapsim_ros.exercises.suturing.bite import TORN_THROUGH

HOLES, AIM = "holes", "aim"
TISSUE = "tissue"  # what a needle touches during a bite
_HOLE_COLOUR = (0.75, 0.05, 0.1, 1.0)


class Stitch(NamedTuple):
    """The entry hole and the exit hole: where each was `made` and has `torn_to`, shape (2, 3)."""

    made: Points
    torn_to: Points

    @property
    def tear(self) -> float:
        """The length of both tears, in metres."""
        return float(np.linalg.norm(self.torn_to - self.made, axis=1).sum())

    @property
    def is_torn_through(self) -> bool:
        """Whether no tissue is left between the holes."""
        return math.dist(*self.torn_to) < TORN_THROUGH

    def misses(self, dots: Points) -> list[float]:
        """Return how far each hole was made from its dot, in metres."""
        return [math.dist(hole[:2], dot[:2]) for hole, dot in zip(self.made, dots, strict=True)]


def hole_models(place: Points, bites: int) -> Iterator[DeformableModel]:
    """Yield room for the holes of so many bites, and the two aiming spots."""
    yield model_of(HOLES, [place] * 4 * bites, np.arange(4 * bites), 0.0005, _HOLE_COLOUR)
    yield spots(AIM, [place] * 2, 0.0007, palette.fractions(palette.GOOD))


def is_in_tissue(seen: Snapshot) -> bool:
    """Tell whether the needle is in the middle of a bite."""
    return touch_of(seen.objects, NEEDLE, TISSUE) is not None


def aiming_spots(objects: ObjectStates) -> Points:
    """Return the spots that show: two before a bite, and one until the point comes out."""
    return points_of(objects, AIM)[: 2 - len(state_of(objects, AIM).cut_links)]


def stitches(objects: ObjectStates) -> dict[int, Stitch]:
    """Return each bite that has both its holes, by its number."""
    absent = {link // 2 for link in state_of(objects, HOLES).cut_links}
    bites = enumerate(points_of(objects, HOLES).reshape(-1, 2, 2, 3))
    return {n: Stitch(holes[:, 0], holes[:, 1]) for n, holes in bites if n not in absent}


def hole_metrics(misses: Sequence[float], tear: float) -> Iterator[Metric]:
    """Yield the figures of the stitches that have counted."""
    mean = sum(misses) / len(misses) if misses else math.nan
    yield Metric("off_dots", mean, "m", "Mean distance from a hole to its dot.")
    worst = max(misses, default=math.nan)
    yield Metric("worst_off_dot", worst, "m", "Largest distance from a hole to its dot.")
    yield Metric("tearing", tear, "m", "Summed length of the tears that the needle made.")


def stitch_figure(made: Sequence[Stitch], origin: Points) -> Figure:
    """Return stitches for a report: their holes, the way between them, and their tears."""

    def flat(points: Points) -> tuple[tuple[float, float], ...]:
        return tuple((x, y) for x, y, _ in (points - origin).tolist())

    lines = (flat(np.vstack([each.torn_to[0], each.made, each.torn_to[1]])) for each in made)
    holes = (hole for each in made for hole in flat(each.made))
    return Figure("the needle's holes and path", tuple(lines), tuple(holes))
