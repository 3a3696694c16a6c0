"""The drain's shape: a flattened rubber tube along y, with a slit between two dots."""

import functools
from dataclasses import dataclass

import numpy as np

from lapsim_ros.core.geometry.shapes import Points
from lapsim_ros.core.types.basics import Point
from lapsim_ros.core.types.model import DeformableModel
from lapsim_ros.exercises.deformable.exercise import model_of, spots

DRAIN, DOTS = "drain", "dots"
HEIGHT = 0.002  # m
SLIT_WIDTH = 0.002  # m at the dots, while it gapes
DOT_SPAN = 0.01  # m

_HALF_WIDTH, _HALF_TOP = 0.0115, 0.009  # m at the board, and of the level top
_HALF_LENGTH, _HALF_SLIT = 0.021, 0.012  # m
_ALONG = np.linspace(-_HALF_LENGTH, _HALF_LENGTH, 15)
_ACROSS = np.array([_HALF_WIDTH, 0.0105, _HALF_TOP, DOT_SPAN / 2, 0.0])
_ACROSS = np.concatenate([_ACROSS, -_ACROSS[::-1]])  # The right half first, as it is sewn.
_COLOUR, _INK = (0.93, 0.78, 0.42, 1.0), (0.08, 0.08, 0.12, 1.0)


@dataclass(frozen=True)
class Drain:
    """A drain that lies on the board with its middle at `foot`."""

    foot: Point

    @property
    def top(self) -> Points:
        """The middle of the slit."""
        return np.add(self.foot, (0.0, 0.0, HEIGHT))

    @property
    def dots(self) -> Points:
        """The dot to go in by, and the one to come out by."""
        return self.top + np.outer((DOT_SPAN / 2, -DOT_SPAN / 2), (1.0, 0.0, 0.0))

    def has_rubber(self, point: Points) -> bool:
        """Tell whether a point is over the drain's level top."""
        x, y, _ = np.abs(point - self.foot)
        return bool(x < _HALF_TOP and y < _HALF_LENGTH)

    def heights(self, points: Points, shift: Points) -> Points:
        """Return the z of the drain or the board under some points, once its top has shifted."""
        x, y, _ = np.abs(points - self.foot - shift).T
        inside = np.minimum(_HALF_WIDTH - x, _HALF_LENGTH + HEIGHT - y) / (_HALF_WIDTH - _HALF_TOP)
        lifted = np.interp(y, (0.003, _HALF_LENGTH), (shift[2], 0.0))
        share = np.sin(np.clip(inside, 0.0, 1.0) * np.pi / 2)
        return np.asarray(self.foot.z + (HEIGHT + lifted) * share)

    def surface(self, shifts: Points) -> Points:
        """Return its particles, when the stitch has moved its right and its left lip so far."""
        (flat, lips), shift = _flat_surface(), shifts.mean(axis=0)
        points = flat + self.foot + shift
        points[:, 2] = self.heights(points, shift)
        return np.asarray(points + np.outer(lips, (shifts[0] - shifts[1]) / 2))

    def outlines(self, surface: Points) -> list[Points]:
        """Return the rim of each half of a surface, as a closed line."""
        halves = np.hsplit(surface.reshape(len(_ALONG), -1, 3), 2)
        return [np.vstack([half[:, 0], half[::-1, -1], half[0, 0]]) for half in halves]

    def models(self) -> tuple[DeformableModel, DeformableModel]:
        """Return the drain and its dots."""
        grid = np.arange(len(_ALONG) * len(_ACROSS)).reshape(len(_ALONG), -1)
        pairs = [
            np.stack(ends, axis=-1).reshape(-1, 2)
            for half in np.hsplit(grid, 2)
            for ends in ((half[:, :-1], half[:, 1:]), (half[:-1], half[1:]))
        ]
        rubber = model_of(DRAIN, self.surface(np.zeros((2, 3))), np.vstack(pairs), 0.0002, _COLOUR)
        return rubber, spots(DOTS, self.dots, 0.0007, _INK)


def gap_of(dots: Points) -> float:
    """Return the slit's width between the dots, in metres, from where they are now."""
    return max(SLIT_WIDTH - (DOT_SPAN - float(np.linalg.norm(dots[0] - dots[1]))), 0.0)


@functools.cache
def _flat_surface() -> tuple[Points, Points]:
    """Return the particles from the foot, and each one's share of the right lip's shift."""
    x, y = np.meshgrid(_ACROSS, _ALONG)
    side = np.repeat((1.0, -1.0), len(_ACROSS) // 2)
    gaping = side * np.cos(np.clip(y / _HALF_SLIT, -1.0, 1.0) * np.pi / 2)
    x = x + (x == 0) * gaping * SLIT_WIDTH / 2
    lips = gaping * np.interp(np.abs(x), (DOT_SPAN / 2, _HALF_WIDTH), (1.0, 0.0))
    return np.stack([x, y, 0 * x], axis=-1).reshape(-1, 3), lips.ravel()
