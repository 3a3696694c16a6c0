"""The surface of a cloth, which parts where its links were cut, and so more finely than its grid.

A whole cell is one quad. In a cut cell each corner keeps a quad of its own, which reaches to the
cuts. A cut link no longer says which way the cloth runs, so an uncut one nearby stands in for it.
"""

import functools
import itertools
from collections import defaultdict
from collections.abc import Iterator

import numpy as np

from lapsim_ros.core.geometry.shapes import Points
from lapsim_ros.core.types.model import DeformableModel
from lapsim_ros.ui.endoscope.surface import Indices, Surface, lengths, unit

Cell = tuple[int, ...]  # four particles, in order round it
Edge = tuple[int, int]  # from one particle to another

_SQUARE = np.array(((0.0, 0.0), (1.0, 0.0), (1.0, 1.0), (0.0, 1.0)))  # a cell's corners
_NEXT, _PREVIOUS = [1, 2, 3, 0], [3, 0, 1, 2]
_OPPOSITE = -0.3  # the cosine below which two links of a particle continue each other


class Grid:
    """The four-sided cells that a deformable's links form. A strand has none."""

    def __init__(self, model: DeformableModel) -> None:
        self.rest = np.reshape(model.points, (-1, 3))
        self.links: list[Edge] = list(zip(model.links[::2], model.links[1::2], strict=True))
        self._neighbours: dict[int, set[int]] = defaultdict(set)
        for a, b in self.links:
            if a != b:
                self._neighbours[a].add(b)
                self._neighbours[b].add(a)
        self.cells = _wound_alike(list(self._squares()))
        self.corners = np.array(self.cells, np.intp).reshape(-1, 4)
        self.sides = {
            edge: (number, side)
            for number, cell in enumerate(self.cells)
            for side, edge in enumerate(_edges(cell))
        }
        self.stand_ins = functools.cache(self._stand_ins)

    def _squares(self) -> Iterator[Cell]:
        around = self._neighbours
        for first, others in around.items():
            for b, d in itertools.combinations((p for p in others if p > first), 2):
                yield from ((first, b, c, d) for c in around[b] & around[d] if c > first)

    def _stand_ins(self, start: int, end: int) -> list[tuple[Edge, Edge]]:
        """Return the links that run the same way as this one, each with its link to `start`."""
        others = list(self._neighbours[start] - {end})
        ways = unit(self.rest[[end, *others]] - self.rest[start])
        behind = [p for p, cos in zip(others, ways[1:] @ ways[0], strict=True) if cos < _OPPOSITE]
        return [((p, start), (p, start)) for p in behind] + [
            ((p, q), (p, start))
            for p in others
            for q in self._neighbours[p] & self._neighbours[end] - {start}
        ]


class Cloth:
    """A grid with some links cut. All that does not depend on where its particles are is ready."""

    def __init__(self, grid: Grid, cut_links: tuple[int, ...], cut_at: tuple[float, ...]) -> None:
        self._grid = grid
        self._cuts: dict[Edge, float] = {}
        for link, at in zip(
            cut_links, itertools.chain(cut_at, itertools.repeat(0.5)), strict=False
        ):
            a, b = grid.links[link]
            self._cuts[a, b], self._cuts[b, a] = at, 1.0 - at
        corners = grid.corners
        # For each corner of each cell, the ends of the link that leads to the next corner, and
        # of the one that leads to the previous.
        self._ahead = np.stack((corners, corners[:, _NEXT]))
        self._back = np.stack((corners, corners[:, _PREVIOUS]))
        shares = np.full(corners.shape, np.nan)  # of each side, at which it is cut
        for (a, b), at in self._cuts.items():
            if (a, b) in grid.sides:
                cell, side = grid.sides[a, b]
                shares[cell, side] = at
                self._ahead[:, cell, side] = self._stand_in(a, b)
                self._back[:, cell, _NEXT[side]] = self._stand_in(b, a)
        self._parted = ~np.isnan(shares).all(axis=1)
        self._lay_out_pieces(shares[self._parted])
        self._owners = np.concatenate(
            (corners[~self._parted].ravel(), corners[self._parted].repeat(4))
        )
        quads = np.arange(len(self._owners), dtype=np.uint32).reshape(-1, 4)
        self._triangles = quads[:, (0, 1, 2, 0, 2, 3)].reshape(-1, 3)

    def surface(self, points: Points) -> Surface:
        """Return the cloth at these particles. Each four vertices in turn are a quad."""
        corners, parted = self._grid.corners, self._parted
        known = np.concatenate((points, self._grid.rest))
        ahead, back = (known[ends[1]] - known[ends[0]] for ends in (self._ahead, self._back))
        facing = np.cross(ahead, back).reshape(-1, 3)
        normals = np.column_stack([np.bincount(corners.ravel(), axis) for axis in facing.T])
        corner = points[corners[parted]]
        ahead, back = ahead[parted] * self._scales[0], back[parted] * self._scales[1]
        middle = self._joined @ (corner + self._middle[0] * ahead + self._middle[1] * back)
        pieces = (corner, corner + self._reach[0] * ahead, middle, corner + self._reach[1] * back)
        vertices = (points[corners[~parted]], np.stack(pieces, axis=2))
        return Surface(
            np.concatenate([each.reshape(-1, 3) for each in vertices]),
            unit(np.asarray(normals, float))[self._owners],
            self._triangles,
            self._weave,
        )

    def _stand_in(self, start: int, end: int) -> Edge:
        for link, joint in self._grid.stand_ins(start, end):
            if link not in self._cuts and joint not in self._cuts:
                return link
        count = len(self._grid.rest)
        return start + count, end + count  # A loose scrap lies as it did at the start.

    def _lay_out_pieces(self, shares: Points) -> None:
        cut = ~np.isnan(shares)
        shares = np.where(cut, shares, 0.5)
        ahead, back = _SQUARE[_NEXT] - _SQUARE, _SQUARE[_PREVIOUS] - _SQUARE
        on_sides = _SQUARE + shares[..., None] * ahead
        count = cut.sum(axis=1)[:, None]
        # The cuts meet half way between them, and a lone one ends in the middle of the cell.
        middle = np.where(count > 1, (on_sides * cut[..., None]).sum(axis=1) / count, 0.5)[:, None]
        self._reach = shares[..., None], 1.0 - shares[:, _PREVIOUS, None]
        self._middle = [
            ((middle - _SQUARE) * way).sum(axis=2, keepdims=True) for way in (ahead, back)
        ]
        corners = self._grid.corners[self._parted]
        self._scales = [
            self._rest_length(np.stack((corners, corners[:, turn])))
            / np.maximum(self._rest_length(ends[:, self._parted]), np.finfo(float).eps)
            for turn, ends in ((_NEXT, self._ahead), (_PREVIOUS, self._back))
        ]
        # Corners that still hang together share one middle, so that no crack shows between them.
        linked = np.eye(4)[_NEXT] * ~cut[..., None]
        joined = np.linalg.matrix_power(np.eye(4) + linked + linked.transpose(0, 2, 1), 3) > 0
        self._joined = joined / joined.sum(axis=2, keepdims=True)
        pieces = np.broadcast_arrays(_SQUARE, on_sides, middle, on_sides[:, _PREVIOUS])
        whole = np.tile(_SQUARE, (int((~self._parted).sum()), 1))
        weave = (whole, np.stack(pieces, axis=2).reshape(-1, 2))
        self._weave = np.concatenate(weave, dtype=np.float32)

    def _rest_length(self, ends: Indices) -> Points:
        start, end = self._grid.rest[ends % len(self._grid.rest)]
        return lengths((end - start).reshape(-1, 3)).reshape(-1, 4, 1)


def _edges(cell: Cell) -> Iterator[Edge]:
    return zip(cell, (*cell[1:], cell[0]), strict=True)


def _wound_alike(cells: list[Cell]) -> list[Cell]:
    """Turn cells over until they all face the same way as their neighbours."""
    beside: dict[frozenset[int], list[int]] = defaultdict(list)
    for number, cell in enumerate(cells):
        for edge in _edges(cell):
            beside[frozenset(edge)].append(number)
    wound: dict[int, Cell] = {}
    for first, cell in enumerate(cells):
        waiting = [] if first in wound else [wound.setdefault(first, cell)]
        while waiting:
            for edge in _edges(waiting.pop()):
                for number in beside[frozenset(edge)]:
                    if number not in wound:
                        other = cells[number]
                        wound[number] = other[::-1] if edge in _edges(other) else other
                        waiting.append(wound[number])
    return list(wound.values())
