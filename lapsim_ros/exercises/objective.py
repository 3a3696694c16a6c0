"""What is being worked towards at one moment, which a learning policy is told and rewarded by."""

import math
from collections.abc import Iterable
from typing import NamedTuple

from lapsim_ros.core.types.basics import Point, Side
from lapsim_ros.core.types.objects import Snapshot
from lapsim_ros.operator.move import Move

GOAL_TOLERANCE = 0.005  # m


class Objective(NamedTuple):
    """Bring `point`, which is of a tool or of an object, to `goal`."""

    point: Point
    goal: Point
    travel: float  # m that the tools have yet to go
    conditions: tuple[bool, ...] = ()  # what else must hold there

    @classmethod
    def of_moves(cls, seen: Snapshot, moves: Iterable[Move]) -> "Objective":
        """Return where some moves end. With no moves, the left tool is where it should be."""
        places = {side: seen.tool(side).contact for side in Side}
        side, travel = Side.LEFT, 0.0
        for move in moves:
            side = move.side
            travel += math.dist(places[side], move.point)
            places[side] = Point(*map(float, move.point))
        return cls(seen.tool(side).contact, places[side], travel)

    @property
    def is_met(self) -> bool:
        """Whether the point is at the goal, and every condition holds."""
        return math.dist(self.point, self.goal) < GOAL_TOLERANCE and all(self.conditions)
