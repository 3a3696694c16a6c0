"""What is drawn on the gauze: the ink, the scissors' guides and the grasper's spot."""

import math
from collections.abc import Iterator

import numpy as np
from numpy.typing import NDArray

from lapsim_ros.core import palette
from lapsim_ros.core.geometry.shapes import Points
from lapsim_ros.core.types.basics import Side
from lapsim_ros.core.types.model import DeformableModel
from lapsim_ros.exercises.cutting.blades import GUIDE_POINTS, Bite, guide_links
from lapsim_ros.exercises.cutting.layout import GAUZE, Layout
from lapsim_ros.exercises.cutting.scoring import Work, sector_of
from lapsim_ros.exercises.deformable.cloth import crossings
from lapsim_ros.exercises.deformable.exercise import model_of, spots

INK, FADED_INK, GRIP = "line", "line_cut", "grip"
_ROUND, _DASHED = 72, 8  # points of the circle, and of the way in
_GUIDE_COLOURS = {
    Bite.CUTS: (0, 190, 70),
    Bite.TOO_HIGH: (120, 125, 135),
    Bite.STABS: (230, 40, 40),
    Bite.SLIPS: (255, 170, 0),
}


class Ink:
    """The circle and the way in. It parts with the gauze, and fades where the cut has passed.

    Attributes:
        anchors: The particle that each of its `places` goes with.
        hidden: The links that are not drawn, in the dark strand and in the faded one.
    """

    def __init__(self, layout: Layout) -> None:
        self._layout = layout
        circle = layout.on_circle(np.arange(_ROUND) * math.tau / _ROUND)
        dashes = np.linspace(layout.entry[0], layout.entry[1], _DASHED, endpoint=False)
        self.places = np.vstack([circle, dashes])
        ring = [(i, (i + 1) % _ROUND) for i in range(_ROUND)]
        self.links = np.vstack([ring, np.arange(_ROUND, len(self.places)).reshape(-1, 2)])
        self.follow(Work(layout), np.empty((0, 2, 2)))

    def follow(self, work: Work, slits: Points) -> None:
        """Keep each place with a particle on its own side of the slits."""
        weave = self._layout.weave
        corners = weave.spacing / 2 * np.array([(0, 0), (-1, -1), (1, -1), (1, 1), (-1, 1)])
        choices = weave.nearest(self.places[:, None] + corners)
        ways = np.stack(np.broadcast_arrays(self.places[:, None], weave.flat[choices]), axis=2)
        clear = ~_crossed(ways.reshape(-1, 2, 2), slits).reshape(choices.shape)
        self.anchors = choices[np.arange(len(choices)), clear.argmax(axis=1)]
        lines = self.places[self.links]
        parted = _crossed(lines, slits) | ~clear[self.links].any(axis=2).all(axis=1)
        passed = np.isin(sector_of(self._layout.polar(lines.mean(axis=1))[0]), [*work.sectors])
        self.hidden = {
            INK: tuple(np.flatnonzero(parted | passed).tolist()),
            FADED_INK: tuple(np.flatnonzero(parted | ~passed).tolist()),
        }


def models(layout: Layout) -> Iterator[DeformableModel]:
    """Yield the gauze, and all that is drawn on it."""
    weave, ink = layout.weave, Ink(layout)
    yield model_of(GAUZE, layout.at_rest(weave.flat), weave.links, 0.0002, (0.97, 0.95, 0.88, 1))
    line = layout.at_rest(ink.places)
    yield model_of(INK, line, ink.links, 0.0005, (0.08, 0.1, 0.4, 1))
    yield model_of(FADED_INK, line, ink.links, 0.0004, (0.62, 0.66, 0.85, 1))
    for bite, colour in _GUIDE_COLOURS.items():
        points = [layout.middle] * GUIDE_POINTS * len(Side)
        yield model_of(bite, points, guide_links(bite), 0.0007, palette.fractions(colour))
    yield spots(GRIP, [layout.middle] * len(Side), 0.0013, (0.6, 0.25, 0.8, 1))


def _crossed(lines: Points, slits: Points) -> NDArray[np.bool_]:
    return np.asarray(np.isfinite(crossings(lines, slits)).any(axis=1))
