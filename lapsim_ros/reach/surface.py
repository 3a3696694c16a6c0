"""A surface to pick points on, and the one that every box has: its board."""

import math
from dataclasses import dataclass
from functools import cached_property
from pathlib import Path

import numpy as np
from numpy.typing import NDArray

from lapsim_ros.core.geometry.reach import Floats
from lapsim_ros.core.types.description import Description

BOARD = "board"
_TUBE_SIDES = 16
_MAP_SHARE = 0.96  # of the map's width that the board's longer side takes


@dataclass(frozen=True, kw_only=True, eq=False)
class Surface:
    """Triangles in the trainer frame, each with its place on a flat map.

    Attributes:
        file: Where its pose is written down; None for the board.
        corners: Metres, of shape (triangles, 3, 3).
        normals: The outward unit normal at each corner, of the same shape.
        uvs: 0..1 rightwards and upwards on the map, of shape (triangles, 3, 2).
        faces: The number of the face that each triangle is part of, from 1.
        layered: Whether later triangles lie on top of earlier ones where they share the map.
    """

    file: Path | None
    corners: Floats
    normals: Floats
    uvs: Floats
    faces: NDArray[np.intp]
    layered: bool = False

    @property
    def name(self) -> str:
        """What to call it."""
        return self.file.stem if self.file else BOARD

    @cached_property
    def bounds(self) -> Floats:
        """The lowest and the highest x, y and z, of shape (2, 3)."""
        points = self.corners.reshape(-1, 3)
        return np.array([points.min(axis=0), points.max(axis=0)])


def unit(vectors: Floats) -> Floats:
    """Scale vectors along the last axis to length 1. Those of length 0 stay so."""
    lengths = np.linalg.norm(vectors, axis=-1, keepdims=True)
    return np.asarray(vectors / np.where(lengths > 0, lengths, 1.0))


def flat_normals(corners: Floats) -> Floats:
    """Return each triangle's own normal at its three corners; anticlockwise faces outwards."""
    normals = unit(np.cross(corners[:, 1] - corners[:, 0], corners[:, 2] - corners[:, 0]))
    return np.repeat(normals[:, None], 3, axis=1)


def circle_about(axis: Floats, count: int) -> Floats:
    """Return unit vectors spaced anticlockwise around a unit axis, of shape (count, 3)."""
    first = unit(np.cross(axis, np.eye(3)[np.argmin(np.abs(axis))]))
    angles = np.arange(count)[:, None] * math.tau / count
    return np.asarray(np.cos(angles) * first + np.sin(angles) * np.cross(axis, first))


def tube(start: Floats, end: Floats, radius: float) -> Floats:
    """Return the triangles of a cylinder that is closed at its `end`; the cap comes last."""
    rim = radius * circle_about(unit(end - start), _TUBE_SIDES)
    following = np.roll(rim, -1, axis=0)
    triangles = (
        (start + rim, start + following, end + following),
        (start + rim, end + following, end + rim),
        (end + rim, end + following, end + 0 * rim),
    )
    return np.concatenate([np.stack(corners, axis=1) for corners in triangles])


def board_surface(description: Description) -> Surface:
    """Return the board and its pegs, mapped as seen from above. Face 1 is the board itself."""
    top, size = np.array(description.board_top), np.array(description.board_size)
    square = np.array([(-1, -1, 0), (1, -1, 0), (1, 1, 0), (-1, 1, 0)]) / 2
    parts = [top + (square * size)[[(0, 1, 2), (0, 2, 3)],]]
    for seat in description.seats:
        foot = np.array([seat.x, seat.y, top[2]])
        parts.append(
            tube(foot, foot + np.array([0, 0, description.peg_height]), description.peg_radius)
        )
    corners = np.concatenate(parts)
    return Surface(
        file=None,
        corners=corners,
        normals=flat_normals(corners),
        uvs=0.5 + (corners - top)[..., :2] * _MAP_SHARE / size[:2].max(),
        faces=np.repeat(np.arange(len(parts)) + 1, [len(part) for part in parts]),
        layered=True,
    )
