"""A surface laid flat: the table from each pixel of its map to a position, a normal and a face."""

from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from lapsim_ros.core.errors import LapsimError
from lapsim_ros.core.geometry.reach import Floats
from lapsim_ros.core.types.basics import Point
from lapsim_ros.reach.raster import Indices, areas, blend, scan, with_area
from lapsim_ros.reach.surface import Surface, unit

MAP_SIZE = 1024  # px a side
GAP = -1
OVERLAP = -2
_MOST_LAYERS = 4.0  # the triangles' area in maps; beyond it, little of the map could be picked

Pixel = tuple[int, int]  # column from the left, row from the top


class Spot(NamedTuple):
    """What lies under a pixel: metres in the trainer frame, a unit normal, the face's number."""

    position: Point
    normal: Point
    face: int


def pixel_of(uv: Floats, size: int = MAP_SIZE) -> Indices:
    """Return the column and row that hold UV coordinates of shape (..., 2)."""
    return np.clip(np.floor(_on_map(uv, size)), 0, size - 1).astype(np.intp)


class UvTable:
    """Finds what lies under a pixel of the map, from its triangle and its place in that.

    Attributes:
        triangles: By row and column: an index into the surface, `GAP` or `OVERLAP`.
    """

    def __init__(self, surface: Surface, size: int = MAP_SIZE) -> None:
        """Lay a surface flat, or raise `LapsimError` if nothing on it could be picked."""
        self.surface = surface
        self.size = size
        self.triangles: NDArray[np.intp] = np.full((size, size), GAP)
        self._weights = np.zeros((size, size, 3))
        flat = _on_map(surface.uvs, size)
        if np.abs(areas(flat)).sum() <= _MOST_LAYERS * size**2:
            self._enter_corners(with_area(flat))
            self._enter_insides(flat)
        if not (self.triangles >= 0).any():
            raise LapsimError(
                f"the UVs of {surface.name} lie on top of each other; "
                "unwrap the mesh so that each face has its own place"
            )

    def look_up(self, pixel: Pixel) -> Spot:
        """Return what lies under a pixel, or raise `LapsimError` saying why nothing does."""
        column, row = pixel
        where = f"pixel {column},{row}"
        if not (0 <= column < self.size and 0 <= row < self.size):
            raise LapsimError(f"{where} is off the map; use 0 to {self.size - 1}")
        triangle = self.triangles[row, column]
        if triangle == GAP:
            raise LapsimError(f"{where} is in a gap, where no face lies; pick a coloured one")
        if triangle == OVERLAP:
            raise LapsimError(f"{where} is on several faces, whose UVs overlap; unwrap them apart")
        positions, normals = self.look_up_many(np.array([column]), np.array([row]))
        face = int(self.surface.faces[triangle])
        return Spot(Point(*positions[0].tolist()), Point(*normals[0].tolist()), face)

    def look_up_many(self, columns: Indices, rows: Indices) -> tuple[Floats, Floats]:
        """Return positions and normals, each of shape (N, 3), for pixels that have a triangle."""
        where = self.triangles[rows, columns], self._weights[rows, columns]
        return blend(self.surface.corners, *where), unit(blend(self.surface.normals, *where))

    def _enter_corners(self, triangles: Indices) -> None:
        """Give each vertex its pixel, whose centre may lie just outside the island."""
        columns, rows = pixel_of(self.surface.uvs[triangles], self.size).transpose(2, 0, 1)
        self.triangles[rows, columns] = triangles[:, None]
        self._weights[rows, columns] = np.eye(3)

    def _enter_insides(self, flat: Floats) -> None:
        layers = np.zeros(self.size**2, np.intp)
        for fragments in scan(flat, self.size):
            pixels = fragments.rows * self.size + fragments.columns
            self.triangles.reshape(-1)[pixels] = fragments.triangles
            self._weights.reshape(-1, 3)[pixels] = fragments.weights
            np.add.at(layers, pixels, 1)
        if not self.surface.layered:
            self.triangles.reshape(-1)[layers > 1] = OVERLAP


def _on_map(uv: Floats, size: int) -> Floats:
    return np.stack([uv[..., 0], 1 - uv[..., 1]], axis=-1) * size
