"""A 3D picture of the surface, coloured by residual, with a tool in it. It needs no OpenGL."""

import math
from dataclasses import dataclass, replace
from functools import cached_property
from typing import NamedTuple

import numpy as np

from lapsim_ros.core import palette
from lapsim_ros.core.geometry.kinematics import tool_points
from lapsim_ros.core.geometry.reach import Floats
from lapsim_ros.core.types.basics import Joints, Side
from lapsim_ros.core.types.description import Description
from lapsim_ros.reach import colours
from lapsim_ros.reach.colours import Picture
from lapsim_ros.reach.raster import Indices, blend, scan
from lapsim_ros.reach.surface import Surface, board_surface, flat_normals, tube, unit

_NOTHING = -1
_AMBIENT = 0.4
_LIGHT = unit(np.array([-0.3, -0.4, 0.87]))
_FRAMING = 1.12  # the picture's width over the surface's diagonal
_SPANS = (0.005, 2.0)  # m across the picture
_STEEPEST = math.radians(89)


@dataclass(frozen=True)
class Viewpoint:
    """A parallel projection. Azimuth 0 looks from the operator's side; `span` is metres across."""

    centre: tuple[float, ...]
    span: float
    azimuth: float = math.radians(20)
    elevation: float = math.radians(35)

    @classmethod
    def framing(cls, surface: Surface) -> "Viewpoint":
        """Look at the whole of a surface."""
        low, high = surface.bounds
        return cls(tuple((low + high) / 2), _FRAMING * math.dist(low, high))

    def turned(self, azimuth: float, elevation: float) -> "Viewpoint":
        """Move around the centre by so many radians."""
        elevation = min(max(self.elevation + elevation, -_STEEPEST), _STEEPEST)
        return replace(self, azimuth=self.azimuth + azimuth, elevation=elevation)

    def zoomed(self, factor: float) -> "Viewpoint":
        """Magnify."""
        return replace(self, span=min(max(self.span / factor, _SPANS[0]), _SPANS[1]))

    def project(self, points: Floats) -> Floats:
        """Return x, y (0..1 rightwards and downwards) and depth for points of shape (..., 3)."""
        return np.asarray((points - self.centre) @ self._axes.T / self.span + 0.5)

    @cached_property
    def _axes(self) -> Floats:
        right = np.array([math.cos(self.azimuth), math.sin(self.azimuth), 0.0])
        level = np.array([-right[1], right[0], 0.0])
        ahead = math.cos(self.elevation) * level - [0.0, 0.0, math.sin(self.elevation)]
        return np.array([right, np.cross(ahead, right), ahead])


class _Seen(NamedTuple):
    rows: Indices
    columns: Indices
    triangles: Indices
    weights: Floats


class Preview:
    """The surface from one viewpoint, drawn once; the tool can then be drawn in any pose."""

    def __init__(
        self,
        description: Description,
        surface: Surface,
        side: Side,
        standoff: float,
        viewpoint: Viewpoint,
        size: int,
    ) -> None:
        self._description, self._side, self._viewpoint = description, side, viewpoint
        self._depths = np.full((size, size), np.inf)
        self._picture = np.full((size, size, 3), palette.PANEL, np.uint8)
        if surface.file:
            self._draw(
                board_surface(description).corners, palette.LINE, self._picture, self._depths
            )
        seen = self._nearest(surface.corners, self._depths)
        normals = unit(blend(surface.normals, seen.triangles, seen.weights))
        targets = blend(surface.corners, seen.triangles, seen.weights) + standoff * normals
        covered = colours.coverage(description, side, targets, normals)
        painted = colours.paint(covered, seen.columns, seen.rows)
        self._picture[seen.rows, seen.columns] = painted * _lighting(normals)

    def with_tool(self, pose: Joints) -> Picture:
        """Return the picture, with the tool in a pose."""
        tool, picture, depths = self._description, self._picture.copy(), self._depths.copy()
        points = tool_points(tool, self._side, pose)
        shaft = tube(np.array(tool.pivot(self._side)), np.array(points.tip), tool.shaft_radius)
        self._draw(shaft, palette.SIDES[self._side], picture, depths)
        for hinge, end in zip(points.hinges, points.jaw_ends, strict=True):
            jaw = tube(np.array(hinge), np.array(end), tool.jaw_radius)
            self._draw(jaw, palette.TEXT, picture, depths)
        return picture

    def _draw(
        self, corners: Floats, colour: palette.Colour, picture: Picture, depths: Floats
    ) -> None:
        seen = self._nearest(corners, depths)
        picture[seen.rows, seen.columns] = colour * _lighting(
            flat_normals(corners)[seen.triangles, 0]
        )

    def _nearest(self, corners: Floats, depths: Floats) -> _Seen:
        """Return the pixels where these triangles are in front, and enter them in `depths`."""
        size, projected = len(depths), self._viewpoint.project(corners)
        triangles, weights = np.full((size, size), _NOTHING), np.zeros((size, size, 3))
        for found in scan(projected[..., :2] * size, size):
            depth = blend(projected[..., 2:], found.triangles, found.weights)[:, 0]
            pixels = found.rows * size + found.columns
            np.minimum.at(depths.reshape(-1), pixels, depth)
            front = depth == depths.reshape(-1)[pixels]
            triangles.reshape(-1)[pixels[front]] = found.triangles[front]
            weights.reshape(-1, 3)[pixels[front]] = found.weights[front]
        rows, columns = np.nonzero(triangles != _NOTHING)
        return _Seen(rows, columns, triangles[rows, columns], weights[rows, columns])


def _lighting(normals: Floats) -> Floats:
    return np.asarray(_AMBIENT + (1 - _AMBIENT) * np.abs(normals @ _LIGHT)[:, None])
