"""The shape in which a throw arrives from outside the box, just ahead of the pusher's two eyes."""

import math

import numpy as np

from lapsim_ros.core.geometry.shapes import Points
from lapsim_ros.exercises.deformable.thread import LINK_LENGTH

ROOM = 0.022  # m that the pusher must be from the stitch for it
LEAD = 0.013  # m of each strand below its eye that are laid anew

_AHEAD = 0.005  # m from the eyes
_HALF_WIDTH, _RADIUS = 0.003, 0.0008  # m of the twist


def twist(eyes: Points, stitch: Points, hand: int) -> tuple[Points, Points]:
    """Return the way of each strand through a single throw: from under its eye to the other's."""
    middle, across = eyes.mean(axis=0), _unit(eyes[1] - eyes[0])
    aside = _unit(np.cross(across, stitch - middle))
    down = np.cross(aside, across)
    shares = np.linspace(0.0, 1.0, 25)[:, None]
    angles = 3 * math.pi * shares  # for three crossings
    upright = middle + (_AHEAD + _RADIUS * np.cos(angles)) * down
    level = _HALF_WIDTH * (2 * shares - 1) * across + hand * _RADIUS * np.sin(angles) * aside
    return upright + level, upright - level


def laid_along(corners: Points, count: int) -> tuple[Points, float]:
    """Return particles along a line from its start, and the links up to its last corner but one."""
    distances = np.cumsum([0.0, *np.linalg.norm(np.diff(corners, axis=0), axis=1)])
    places = LINK_LENGTH * np.arange(count)
    points = np.column_stack([np.interp(places, distances, axis) for axis in corners.T])
    return points, float(distances[-2] / LINK_LENGTH)


def _unit(vector: Points) -> Points:
    return np.asarray(vector / (np.linalg.norm(vector) or 1.0))
