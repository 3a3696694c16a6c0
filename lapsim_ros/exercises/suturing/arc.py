"""The needle's shape: half a circle, from its point at angle 0 to the thread's end at pi.

An upright needle stands in the x-z plane. Its `turn` is the angle from +x up to its point, seen
from its centre. Sewing turns it clockwise, so it goes in on the right and comes out on the left.
"""

import math

import numpy as np
from numpy.typing import ArrayLike

from lapsim_ros.core import palette
from lapsim_ros.core.geometry import rotation
from lapsim_ros.core.geometry.shapes import Points
from lapsim_ros.core.types.basics import Point, Quaternion
from lapsim_ros.core.types.objects import BodyState
from lapsim_ros.sim.mjcf import numbers, scalar_first

NEEDLE = "needle"
RADIUS = 0.008  # m; so it is 25 mm long
WIRE_RADIUS = 0.0005  # m
DRIVING_HOLD = math.radians(150)  # where the jaws hold it for sewing
_PIECES = 12
_COLOUR = palette.fractions(palette.blend(palette.STEEL, palette.SHAFT, 0.35))


def on_circle(angles: ArrayLike) -> Points:
    """Return points of an upright circle of the needle's radius, from its centre."""
    angles = np.asarray(angles)
    return np.stack([RADIUS * np.cos(angles), 0.0 * angles, RADIUS * np.sin(angles)], axis=-1)


def upright(turn: float) -> Quaternion:
    """Return the orientation of an upright needle."""
    return Quaternion(0.0, -math.sin(turn / 2), 0.0, math.cos(turn / 2))


def turned(orientation: Quaternion, points: Points) -> Points:
    """Return points of the needle's own frame along the trainer's axes."""
    return np.asarray(points @ np.array(rotation.axes(orientation)))


def along_needle(needle: BodyState, angles: ArrayLike) -> Points:
    """Return places on a needle, in the trainer frame."""
    return np.asarray(turned(needle.orientation, on_circle(angles)) + needle.position)


def facing(chord: ArrayLike, bulge: ArrayLike) -> Quaternion:
    """Return a needle's orientation from the way to its point, and the side that it bulges to."""
    x, y, z = np.asarray(chord).tolist()
    heading = math.atan2(y, x) / 2
    level = Quaternion(0.0, 0.0, math.sin(heading), math.cos(heading))
    aimed = rotation.compose(level, upright(math.atan2(z, math.hypot(x, y))))
    _, aside, up = rotation.rotate(rotation.inverse(aimed), Point(*np.asarray(bulge).tolist()))
    roll = math.atan2(-aside, up) / 2
    return rotation.compose(aimed, Quaternion(math.sin(roll), 0.0, 0.0, math.cos(roll)))


def needle_body(centre: Point, orientation: Quaternion) -> str:
    """Return the needle as MJCF."""
    corners = on_circle(np.linspace(0.0, math.pi, _PIECES + 1))
    pieces = "".join(
        f'<geom name="{NEEDLE}_{piece}" type="capsule" rgba="{numbers(_COLOUR)}" '
        f'fromto="{numbers(corners[piece : piece + 2].flat)}" '
        f'size="{WIRE_RADIUS * min(1.0, 0.45 + 0.3 * piece)}"/>'
        for piece in range(_PIECES)
    )
    pose = f'pos="{numbers(centre)}" quat="{numbers(scalar_first(orientation))}"'
    return f'<body name="{NEEDLE}" {pose}><freejoint/>{pieces}</body>'
