"""Where a ring can be: on a seat, or among the pegs."""

import math
from collections.abc import Iterable

from lapsim_ros.core.types.basics import NO_INDEX, Point
from lapsim_ros.core.types.description import Description

CAPTURE_RADIUS = 0.009  # m from the contact point to a ring's centre
PLACEMENT_RADIUS = 0.006  # m from a peg, seen from above
PLACEMENT_HEIGHT = 0.012  # m from a seat
ABOVE_PEG = 0.008  # m; a held ring this far over a peg's top is still aimed at it
RESTING_GAP = 0.0005  # m; a held ring this near something rests on it


def across(a: Point, b: Point) -> float:
    """Return the distance between two points seen from above."""
    return math.hypot(a.x - b.x, a.y - b.y)


class Places:
    """Answers questions about the positions of rings' centres."""

    def __init__(self, description: Description) -> None:
        self._description = description
        self.hole_radius = description.ring_radius - description.ring_tube_radius

    def nearest_seat(self, position: Point) -> int:
        """Return the seat nearest to a point, seen from above."""
        distances = [across(position, seat) for seat in self._description.seats]
        return distances.index(min(distances))

    def is_free(self, seat: int, others: Iterable[Point]) -> bool:
        """Tell whether none of these rings lies on a seat."""
        point = self._description.seats[seat]
        return all(math.dist(point, other) >= PLACEMENT_RADIUS for other in others)

    def seat_for(
        self,
        position: Point,
        others: Iterable[Point],
        height: float = PLACEMENT_HEIGHT,
        radius: float = PLACEMENT_RADIUS,
    ) -> int:
        """Return the free seat within `height` metres, and `radius` seen from above, if any."""
        seat = self.nearest_seat(position)
        point = self._description.seats[seat]
        near = across(position, point) <= radius and abs(position.z - point.z) <= height
        return seat if near and self.is_free(seat, others) else NO_INDEX

    def is_among_pegs(self, position: Point) -> bool:
        """Tell whether a level ring here is too low to pass over a peg."""
        description = self._description
        underside = position.z - description.ring_tube_radius
        return underside < description.board_top.z + description.peg_height
