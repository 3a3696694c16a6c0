"""Vary the peg board by a seed."""

import itertools
import math
import random
from dataclasses import replace

from lapsim_ros.core.types.basics import Point, Side
from lapsim_ros.core.types.description import Description

_MOST_SHIFT = 0.002  # m along x and along y


def varied(box: Description, seed: int) -> Description:
    """Return the box with each peg moved a little, and the two sides' pegs paired anew."""
    chance, outer = random.Random(str(seed)), box.ring_radius + box.ring_tube_radius
    spacing = min(itertools.starmap(math.dist, itertools.combinations(box.seats, 2)))
    margin = min(
        box.board_size[axis] / 2 - abs(seat[axis] - box.board_top[axis])
        for seat in box.seats
        for axis in (0, 1)
    )
    # Rings must neither meet nor overhang, however two neighbours are moved.
    most = min(_MOST_SHIFT, (spacing - 2 * outer) / math.sqrt(8), margin - outer)
    seats = [
        Point(x + chance.uniform(-most, most), y + chance.uniform(-most, most), z)
        for side in Side
        for x, y, z in sorted(
            (box.seats[i] for i in box.seats_on(side)), key=lambda _: chance.random()
        )
    ]
    return replace(box, seats=tuple(seats))
