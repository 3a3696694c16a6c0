"""The planes that bound the tools: the workspace's box and the endoscope's frustum."""

import math
from typing import NamedTuple

from lapsim_ros.core.types.basics import Point
from lapsim_ros.core.types.description import Description

VIEW_INSET = 0.92  # the share of the picture's width and height that the tools may use
WORKING_LENGTH = 0.018  # m of shaft behind the tip that, with the jaws, must stay inside
CLEARANCE = 0.0001  # m kept between a tool and whatever bounds it
_UP = Point(0.0, 0.0, 1.0)


class Plane(NamedTuple):
    """A half-space. The unit `normal` points to the allowed side; `offset` is in metres."""

    normal: Point
    offset: float

    def distance(self, point: Point) -> float:
        """Return how far a point is inside, in metres; negative outside."""
        return dot(self.normal, point) - self.offset


def dot(a: Point, b: Point) -> float:
    """Return the scalar product."""
    return a.x * b.x + a.y * b.y + a.z * b.z


def board_plane(description: Description) -> Plane:
    """Return the board's top face, which is also the workspace's floor."""
    return Plane(_UP, description.board_top.z)


def workspace_planes(description: Description) -> tuple[Plane, ...]:
    """Return the workspace's four walls and its ceiling."""
    low, high = description.workspace_low, description.workspace_high
    return (
        Plane(Point(1.0, 0.0, 0.0), low.x),
        Plane(Point(-1.0, 0.0, 0.0), -high.x),
        Plane(Point(0.0, 1.0, 0.0), low.y),
        Plane(Point(0.0, -1.0, 0.0), -high.y),
        Plane(Point(0.0, 0.0, -1.0), -high.z),
    )


def view_planes(description: Description, inset: float = VIEW_INSET) -> tuple[Plane, ...]:
    """Return the left, right, bottom and top of the frustum; `inset` 1 is the picture's edge."""
    eye = description.camera_position
    forward = _unit(_sum(description.camera_target, eye, -1.0))
    right = _unit(_cross(forward, _UP))
    up = _cross(right, forward)
    half_height = inset * math.tan(description.camera_fov / 2)
    normals = (
        _unit(_sum(forward, axis, sign / half_size))
        for axis, half_size in ((right, half_height * description.camera_aspect), (up, half_height))
        for sign in (1.0, -1.0)
    )
    return tuple(Plane(normal, dot(normal, eye)) for normal in normals)


def camera_matrix(description: Description, width: int, height: int) -> tuple[float, ...]:
    """Return the endoscope's 3 x 3 intrinsic matrix by rows, for a picture of that size.

    As in ROS and OpenCV, whole coordinates are the centres of pixels.
    """
    focal = height / 2 / math.tan(description.camera_fov / 2)
    return (focal, 0.0, (width - 1) / 2, 0.0, focal, (height - 1) / 2, 0.0, 0.0, 1.0)


def _sum(a: Point, b: Point, scale: float) -> Point:
    return Point(a.x + scale * b.x, a.y + scale * b.y, a.z + scale * b.z)


def _cross(a: Point, b: Point) -> Point:
    return Point(a.y * b.z - a.z * b.y, a.z * b.x - a.x * b.z, a.x * b.y - a.y * b.x)


def _unit(vector: Point) -> Point:
    length = math.hypot(*vector)
    return Point(vector.x / length, vector.y / length, vector.z / length)
