"""Where the gauze hangs, how it is clipped, and what is drawn on it."""

import math
import random

import numpy as np
from numpy.typing import ArrayLike

from lapsim_ros.core.geometry.shapes import Points
from lapsim_ros.core.types.basics import Point
from lapsim_ros.exercises.deformable.cloth import Weave
from lapsim_ros.sim.mjcf import numbers

GAUZE = "gauze"
HEIGHT = 0.014  # m above the board
MAT_THICKNESS = 0.0004  # m
WAY_IN = -math.pi / 2  # rad; the dashes come from the near edge

_COUNT = 22  # particles along a side
_SIZE = 0.063  # m
_RADIUS = 0.02  # m
_FULL_BOARD = (0.106, 0.086)  # m; on a smaller one, everything shrinks
_SHIFT = 0.0015  # m by which a seed moves the gauze, and the circle on it
_CLIP_COLOUR = "0.55 0.58 0.64 1"


class Layout:
    """The gauze of one attempt.

    Attributes:
        middle: The gauze's middle in the box.
        centre, radius: The circle, in flat coordinates.
        entry: The flat ends of the dashed way in, from the edge to the circle.
        clipped: The particles of the far edge and the near corners.
    """

    def __init__(self, board: Point, room: tuple[float, float], chance: random.Random) -> None:
        scale = min(have / full for have, full in zip(room, _FULL_BOARD, strict=True))
        x, y, *centre = (scale * chance.uniform(-_SHIFT, _SHIFT) for _ in range(4))
        self.board = board
        self.middle = np.add(board, (x, y, HEIGHT))
        self.weave = Weave(_COUNT, scale * _SIZE)
        self.centre, self.radius = np.array(centre), scale * _RADIUS
        self.entry = np.array([(centre[0], -self.weave.size / 2), self.on_circle(WAY_IN)])
        grid = self.weave.numbers
        self.clipped = np.concatenate([grid[-1], grid[:2, :2].ravel(), grid[:2, -2:].ravel()])

    def on_circle(self, angles: ArrayLike, outside: float = 0.0) -> Points:
        """Return the flat places on the line at some angles, or so many metres outside it."""
        ways = np.stack([np.cos(angles), np.sin(angles)], axis=-1)
        return np.asarray(self.centre + (self.radius + outside) * ways)

    def polar(self, places: Points) -> tuple[Points, Points]:
        """Return the angles of flat places, from 0 to 2π, and how far outside the line they are."""
        x, y = (places - self.centre).T
        return np.arctan2(y, x) % math.tau, np.hypot(x, y) - self.radius

    def at_rest(self, places: Points) -> Points:
        """Return where flat places are in the box while the gauze is level."""
        return np.asarray(self.middle + places @ np.eye(2, 3))

    def fixtures(self) -> str:
        """Return the clips, and a dark mat that shows through the cuts, as MJCF."""
        half, step, (x, y, z) = self.weave.size / 2, self.weave.spacing, self.middle
        level, tall = z - HEIGHT / 2 + 0.001, HEIGHT / 2 + 0.001
        mat = (half + step, half + step, MAT_THICKNESS / 2)
        boxes = [
            ("mat", (x, y, self.board.z + MAT_THICKNESS / 2), mat, "0.1 0.25 0.27 1"),
            ("far_clip", (x, y + half + step / 2, level), (half + step, step, tall), _CLIP_COLOUR),
        ]
        for name, sign in (("left_clip", -1), ("right_clip", 1)):
            corner = (x + sign * (half - step / 3), y - half + step / 3, level)
            boxes.append((name, corner, (step, step, tall), _CLIP_COLOUR))
        return "".join(
            f'<geom name="{name}" type="box" class="visual" pos="{numbers(place)}" '
            f'size="{numbers(size)}" rgba="{colour}"/>'
            for name, place, size, colour in boxes
        )
