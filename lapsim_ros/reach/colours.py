"""Colour a surface by how well a tool reaches it, the same way on the map and in the preview."""

from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from lapsim_ros.core import palette
from lapsim_ros.core.geometry import reach
from lapsim_ros.core.geometry.reach import Floats
from lapsim_ros.core.types.basics import Side
from lapsim_ros.core.types.description import Description
from lapsim_ros.reach.raster import Indices
from lapsim_ros.reach.uv_table import OVERLAP, UvTable

Picture = NDArray[np.uint8]

REACHED = (50, 170, 160)
OVERLAPPING = (150, 110, 200)
# From light to dark, so that it reads without colour vision too.
RAMP = ((255, 235, 130), (245, 140, 50), (170, 30, 50))
RAMP_END = 0.02  # m of residual
STRIPE_SHADE = 0.45
_STRIPE_WIDTH = 4  # px
_DARKEST = 0.72


class Coverage(NamedTuple):
    """For each of N points: the residual in metres, and whether anything else stops the tool."""

    residuals: Floats
    stopped: NDArray[np.bool_]

    @property
    def reached(self) -> NDArray[np.bool_]:
        """Whether the tool gets there."""
        return (self.residuals <= reach.REACHED) & ~self.stopped


def coverage(description: Description, side: Side, targets: Floats, normals: Floats) -> Coverage:
    """Solve for many targets at once. Only `Routes.assess` looks for the surface in the way."""
    poses = reach.best_poses(description, side, targets)
    past = np.max(list(reach.overshoots(description, side, poses).values()), axis=0)
    from_behind = (reach.shaft_directions(poses) * normals).sum(axis=1) > 0
    return Coverage(reach.residuals(description, side, poses, targets), (past > 0) | from_behind)


def paint(covered: Coverage, columns: Indices, rows: Indices) -> Floats:
    """Return 0..255 RGB of shape (N, 3) for points that are drawn at these pixels."""
    stops = np.linspace(0, RAMP_END, len(RAMP))
    missed = np.stack([np.interp(covered.residuals, stops, ramp) for ramp in np.array(RAMP).T], 1)
    colours = np.where((covered.residuals <= reach.REACHED)[:, None], REACHED, missed)
    colours[covered.stopped & ((columns + rows) // _STRIPE_WIDTH % 2 == 0)] *= STRIPE_SHADE
    return colours


class FlatMap(NamedTuple):
    """One tool's map, and the share of the surface's pixels that it reaches."""

    picture: Picture
    share: float


def flat_map(
    table: UvTable, description: Description, side: Side, standoff: float, stride: int
) -> FlatMap:
    """Draw every `stride`th pixel of a table, lighter where the surface is higher."""
    triangles = table.triangles[::stride, ::stride]
    rows, columns = np.nonzero(triangles >= 0)
    positions, normals = table.look_up_many(columns * stride, rows * stride)
    covered = coverage(description, side, positions + standoff * normals, normals)
    low, high = table.surface.bounds[:, 2]
    light = np.interp(positions[:, 2], (low - reach.REACHED, high), (_DARKEST, 1.0))
    picture = np.full((*triangles.shape, 3), palette.PANEL, np.uint8)
    picture[rows, columns] = paint(covered, columns, rows) * light[:, None]
    picture[triangles == OVERLAP] = OVERLAPPING
    return FlatMap(picture, float(covered.reached.sum()) / max(len(rows), 1))
