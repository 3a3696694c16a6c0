"""Where on the gauze a pair of scissors would cut, and the guide that shows it."""

import math
from enum import StrEnum
from typing import NamedTuple

import numpy as np

from lapsim_ros.core.geometry.kinematics import opening_direction, shaft_direction
from lapsim_ros.core.geometry.shapes import Points
from lapsim_ros.core.types.basics import Side
from lapsim_ros.core.types.description import Description
from lapsim_ros.core.types.objects import ObjectStates
from lapsim_ros.exercises.deformable.cloth import Cloth
from lapsim_ros.exercises.deformable.instruments import SCISSORS
from lapsim_ros.exercises.deformable.reading import state_of
from lapsim_ros.exercises.deformable.tool_body import ToolBody

GUIDE_POINTS = 6  # for each hand
_BEYOND_TIPS = 0.003  # m by which the blades reach further than they look
_STEEPEST = 0.25  # the cosine between shaft and normal, below which gauze hangs out of the blades
_DEPTH_WEIGHT = 0.02  # so that of two layers on the shaft's axis, the one at the blades is cut


class Bite(StrEnum):
    """What closing the blades would do. Each is the name of a guide, which shows while it holds."""

    CUTS = "guide_cuts"
    TOO_HIGH = "guide_too_high"
    STABS = "guide_stabs"
    SLIPS = "guide_slips"


class Aim(NamedTuple):
    """The flat line between the blades, and whether they are deep enough to cut along it."""

    line: Points
    in_reach: bool


def snip_length(box: Description, jaw: float) -> float:
    """Return how far apart the blades' middles are when they are `jaw` radians open."""
    return 2 * (box.hinge_offset + SCISSORS.contact_depth * math.sin(jaw / 2))


def aim(scissors: ToolBody, length: float, cloth: Cloth) -> Aim | None:
    """Return the line between the blades, as seen along the shaft; None if that misses."""
    shaft, opening = shaft_direction(scissors.pose), opening_direction(scissors.pose)
    offsets = cloth.points - scissors.points.tip
    depths = (offsets * shaft).sum(axis=1)
    aside = (offsets * offsets).sum(axis=1) - depths * depths
    nearest = int((aside + _DEPTH_WEIGHT * (depths - SCISSORS.contact_depth) ** 2).argmin())
    if aside[nearest] > (length / 2) ** 2:
        return None
    along_x, along_y = cloth.drape.axes(cloth.points, nearest)
    frame = np.column_stack([along_x, along_y, shaft])
    if abs(np.linalg.det(frame)) < _STEEPEST:
        return None
    blades = np.outer(opening, (-length / 2, length / 2)) - offsets[nearest, :, None]
    line = cloth.weave.flat[nearest] + np.linalg.solve(frame, blades)[:2].T
    return Aim(line, depths[nearest] <= SCISSORS.jaw_length + _BEYOND_TIPS)


def guide_links(bite: Bite) -> list[tuple[int, int]]:
    """Return a guide's links, the left hand's first. Only one that would cut is a solid line."""
    starts = [side * GUIDE_POINTS + i for side in range(len(Side)) for i in range(GUIDE_POINTS)]
    if bite is Bite.CUTS:
        return [(i, i + 1) for i in starts if (i + 1) % GUIDE_POINTS]
    return [(i, i) for i in starts]


def bite_shown(objects: ObjectStates) -> Bite | None:
    """Return which guide is on the screen."""
    shown = (b for b in Bite if len(state_of(objects, b).cut_links) < len(guide_links(b)))
    return next(shown, None)
