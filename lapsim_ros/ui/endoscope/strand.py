"""The surface of a thread, an ink line or a soft rod: a smooth tube with round ends."""

import functools
import math
from collections import defaultdict

import numpy as np
from numpy.typing import NDArray

from lapsim_ros.core.geometry.shapes import Points
from lapsim_ros.core.types.model import DeformableModel
from lapsim_ros.ui.endoscope.surface import Surface, lengths, unit

_SAME_PLACE = 0.02  # of the radius; particles that are closer count as one
_LONGEST_BEND = 4.0  # radii, so that a long link stays straight
_THIN = 0.001  # m; a tube of a smaller radius is only a few pixels wide
_RINGS_PER_SLICE = 35  # that a strand may have, before its links are divided more coarsely
_MOST_PIECES = 4  # of one link


class Strand:
    """The unbroken runs of a deformable's uncut links. `slices` is the detail of a thick tube."""

    def __init__(self, model: DeformableModel, cut_links: tuple[int, ...], slices: int) -> None:
        self.links = np.delete(np.reshape(model.links, (-1, 2)), cut_links, axis=0).astype(np.intp)
        runs = _runs(self.links.tolist())
        self._particles = np.array([particle for run in runs for particle in run], np.intp)
        self._starts = np.array([index == 0 for run in runs for index in range(len(run))], bool)
        self._radius = model.radius
        self._sides = slices // 2 if model.radius < _THIN else slices * 3 // 2
        affordable = _RINGS_PER_SLICE * slices // max(len(self.links), 1)
        self._pieces = min(max(affordable, 1), _MOST_PIECES)

    def surface(self, points: Points) -> Surface:
        """Return the tubes through these particles, as one stack of rings.

        Each end closes to a point, so the triangles between two tubes have no area.
        """
        centres, tangents, starts = self._smooth(*self._distinct(points[self._particles]))
        cap = np.linspace(0.0, 1.0, self._sides // 4 + 2)[1:] * math.pi / 2
        ends = np.roll(starts, -1)
        counts = 1 + len(cap) * (starts.astype(int) + ends)
        first = np.cumsum(counts) - counts
        latitude = np.zeros(counts.sum())
        latitude[first[starts, None] + np.arange(len(cap))] = -cap[::-1]
        latitude[(first + counts)[ends, None] - len(cap) + np.arange(len(cap))] = cap
        across, up = _untwisted(tangents)
        frames = np.stack((across, up, tangents), axis=1).repeat(counts, axis=0)
        frames[:, :2] *= np.cos(latitude).round(12)[:, None, None]
        frames[:, 2] *= np.sin(latitude)[:, None]
        normals = _ring(self._sides) @ frames
        vertices = centres.repeat(counts, axis=0)[:, None] + self._radius * normals
        triangles = _stacked(2 ** len(latitude).bit_length(), self._sides)
        return Surface(
            vertices.reshape(-1, 3),
            normals.reshape(-1, 3),
            triangles[: 2 * self._sides * (len(latitude) - 1)],
        )

    def _distinct(self, path: Points) -> tuple[Points, NDArray[np.bool_]]:
        moved = lengths(path - np.roll(path, 1, axis=0)) > _SAME_PLACE * self._radius
        kept = moved | self._starts
        return path[kept], self._starts[kept]

    def _smooth(
        self, path: Points, starts: NDArray[np.bool_]
    ) -> tuple[Points, Points, NDArray[np.bool_]]:
        """Return points and tangents on a cubic curve through a path, and which start a run."""
        ends = np.roll(starts, -1)
        step = (np.roll(path, -1, axis=0) - path) * ~ends[:, None]
        tangents = unit(step + np.roll(step, 1, axis=0))
        bend = np.minimum(lengths(step), _LONGEST_BEND * self._radius)[:, None]
        terms = np.stack((step, bend * tangents, bend * np.roll(tangents, -1, axis=0)), axis=1)
        t = np.arange(self._pieces) / self._pieces
        place = np.column_stack((t * t * (3 - 2 * t), t * (1 - t) ** 2, t * t * (t - 1)))
        slope = np.column_stack((6 * t * (1 - t), (1 - t) * (1 - 3 * t), t * (3 * t - 2)))
        directions = slope @ terms
        directions[:, 0] = tangents
        kept = ~ends[:, None] | (t == 0)
        return (
            (path[:, None] + place @ terms)[kept],
            unit(directions[kept]),
            (starts[:, None] & (t == 0))[kept],
        )


def _runs(links: list[list[int]]) -> list[list[int]]:
    """Join links end to end. A run stops at a fork."""
    around: dict[int, list[int]] = defaultdict(list)
    for a, b in links:
        around[a].append(b)
        around[b].append(a)
    through = {particle for particle, others in around.items() if len(others) == 2}
    runs = []
    for start in sorted(around, key=through.__contains__):
        while around[start]:
            run = [start]
            while around[here := run[-1]] and (len(run) == 1 or here in through):
                run.append(around[here].pop())
                around[run[-1]].remove(here)
            runs.append(run)
    return runs


def _untwisted(tangents: Points) -> tuple[Points, Points]:
    """Return two directions across each tangent, which turn as little as they can along a path."""
    across = unit(np.cross(tangents, np.eye(3)[np.abs(tangents).argmin(axis=1)]))
    up = np.cross(tangents, across)
    a, u = np.roll(across, 1, axis=0), np.roll(up, 1, axis=0)
    sine, cosine = (a * up - u * across).sum(axis=1), (a * across + u * up).sum(axis=1)
    twist = np.cumsum(np.arctan2(sine, cosine))[:, None]
    cos, sin = np.cos(twist), np.sin(twist)
    return cos * across + sin * up, cos * up - sin * across


@functools.cache
def _ring(sides: int) -> Points:
    angles = np.arange(sides) * math.tau / sides
    return np.column_stack((np.cos(angles), np.sin(angles), np.ones(sides)))


@functools.cache
def _stacked(rings: int, sides: int) -> NDArray[np.uint32]:
    here = np.arange(rings * sides, dtype=np.uint32).reshape(rings, sides)
    beside = np.roll(here, -1, axis=1)
    corners = (here, beside, beside + sides, here, beside + sides, here + sides)
    return np.stack(corners, axis=2).reshape(-1, 3)
