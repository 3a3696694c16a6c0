"""The moves that a demonstration is made of, and where a tool waits between them."""

from typing import NamedTuple

from lapsim_ros.core.types.basics import Point, Side
from lapsim_ros.core.types.description import Description

_PARKING_INSET = 0.014  # m from the side of the workspace
_PARKING_HEIGHT = 0.026  # m over the tallest thing on the usual board


class Move(NamedTuple):
    """Bring the point between one tool's jaws somewhere, and then work the jaws."""

    side: Side
    point: Point  # m
    jaw: float | None = None  # from 0, closed, to 1; None leaves them as they are
    roll: float | None = None  # rad; None keeps it
    speed: float = 0.08  # m/s at most
    within: float = 0.002  # m from the point that count as there
    stop: bool = True  # if not, it goes on without waiting to see the tool there


def outward(side: Side) -> float:
    """Return the sign of x that points to a tool's own side."""
    return -1.0 if side == Side.LEFT else 1.0


def parking_place(box: Description, side: Side) -> Point:
    """Return where a tool is out of the other's way."""
    edge = box.workspace_low.x if side == Side.LEFT else box.workspace_high.x
    x = edge - outward(side) * _PARKING_INSET
    return Point(x, box.board_top.y, box.board_top.z + box.peg_height + _PARKING_HEIGHT)
