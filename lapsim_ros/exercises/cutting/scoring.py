"""How well the gauze has been cut, from where its links parted."""

import math
from collections.abc import Sequence

import numpy as np

from lapsim_ros.core.geometry.shapes import Points
from lapsim_ros.core.types.diagram import Diagram, Figure, Flat
from lapsim_ros.exercises.cutting.layout import WAY_IN, Layout

SECTORS = 24  # each wider than a cell's diagonal, so a cut that passes through parts a link in it
RUINOUS = 0.01  # m off the line
_NEAR_LINE = 0.006  # m, within which a cut counts as following the line


def sector_of(angles: Points) -> Points:
    """Return the sectors that some angles lie in. The way in leads to the middle of the first."""
    return np.asarray(np.rint((angles - WAY_IN) * SECTORS / math.tau).astype(int) % SECTORS)


class Work:
    """The cuts so far, in flat coordinates.

    Attributes:
        places: Where links were cut.
        is_free: Whether the piece with the circle's centre has come away from the clips.
        edge: The places that are scored, in order round the circle. They are the edge of that
            piece and any nicks in it. Until it is free, they are each sector's innermost cut.
        sectors: Those in which the line has been cut.
    """

    def __init__(self, layout: Layout, links: Sequence[int] = (), at: Sequence[float] = ()) -> None:
        self._layout, weave = layout, layout.weave
        self.places = weave.places_on(links, at)
        angles, self._outside = layout.polar(self.places)
        sectors = sector_of(angles)
        self.sectors = frozenset(sectors[abs(self._outside) < _NEAR_LINE].tolist())
        self._piece = weave.piece(int(weave.nearest(layout.centre)), links)
        self.is_free = not self._piece[layout.clipped].any()
        if self.is_free:
            scored = self._edge_of_piece(links, at)
        else:
            inwards = np.argsort(-self._outside, kind="stable").tolist()
            scored = [*{sectors[i]: i for i in inwards if self._outside[i] < _NEAR_LINE}.values()]
        scored.sort(key=angles.__getitem__)
        self.edge, self._angles = self.places[scored], angles[scored]
        self._errors = abs(self._outside[scored])

    @property
    def worst(self) -> float:
        """The greatest distance off the line."""
        return float(self._errors.max()) if len(self.edge) else math.nan

    @property
    def mean(self) -> float:
        """The distance off the line, averaged along it."""
        return float(np.average(self._errors, weights=self._arcs())) if len(self.edge) else math.nan

    @property
    def area(self) -> float:
        """The area between the cut and the line, on both sides of it."""
        radii = self._layout.polar(self.edge)[1] + self._layout.radius
        return float((abs(radii**2 - self._layout.radius**2) * self._arcs()).sum() / 2)

    def fault(self) -> str:
        """Return why no disc can come of this, if none can."""
        if self._outside.min(initial=0.0) < -RUINOUS:
            return "the cut went far into the disc"
        _, outside = self._layout.polar(self._layout.weave.flat[self._piece])
        if self.is_free and outside.max() > RUINOUS:
            return "the piece that came free is much larger than the disc"
        return ""

    def diagram(self) -> Diagram:
        """Return the cut against the line."""
        layout, half = self._layout, self._layout.weave.size / 2
        outline = half * np.array([(-1, -1), (1, -1), (1, 1), (-1, 1), (-1, -1)])
        circle = layout.on_circle(np.linspace(0, math.tau, 73))
        edge = (_flat(np.vstack([self.edge, self.edge[:1]])),) if self.is_free else ()
        return Diagram(
            "The cut against the line",
            material=Figure("Gauze", (_flat(outline),)),
            target=Figure("Line", (_flat(circle), _flat(layout.entry))),
            done=Figure("Cut", edge, _flat(self.places)),
        )

    def _edge_of_piece(self, links: Sequence[int], at: Sequence[float]) -> list[int]:
        """Return which cuts bound the piece: of two in one link, the nearer to it."""
        starts, ends = self._piece[self._layout.weave.links[list(links)].T]
        order = sorted(range(len(links)), key=at.__getitem__)
        from_start = {links[i]: i for i in reversed(order) if starts[i]}
        from_end = {links[i]: i for i in order if ends[i]}
        return sorted({*from_start.values(), *from_end.values()})

    def _arcs(self) -> Points:
        """Return the angle that each place of the edge stands for."""
        if not self.is_free:
            return np.full(len(self.edge), math.tau / SECTORS)
        gaps = np.diff(self._angles, append=self._angles[:1] + math.tau)
        return np.asarray((gaps + np.roll(gaps, 1)) / 2)


def _flat(places: Points) -> tuple[Flat, ...]:
    return tuple((x, y) for x, y in places.tolist())
