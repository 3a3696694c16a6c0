"""What a practised operator knows of the box: where to grip a ring, and where there is room."""

import math
from dataclasses import dataclass
from typing import NamedTuple

from lapsim_ros.signals.basics import Point, Side
from lapsim_ros.signals.description import Description

_CLEARANCE = 0.008  # m between the pegs' tops and whatever travels over them
_PARKING_INSET = 0.014  # m from the side of the workspace
_PARKING_HEIGHT = 0.026  # m over the pegs' tops
_WAITING_OFFSET = 0.02  # m from the meeting place
_MEETING_HEIGHT = 0.016  # m over the pegs' tops


class Grip(NamedTuple):
    """Where the point between the jaws goes, from a ring's centre, in metres."""

    outward: float  # towards the tool's own side
    up: float
    roll: float = 0.0  # rad, for the right tool; the left one mirrors it


@dataclass(frozen=True)
class Technique:
    """How to handle rings in one grasp mode."""

    pick: Grip
    receive: Grip
    opening: float  # of the jaws on the approach, 0..1
    tolerance: float  # m; how near the aim must look before the jaws close or open
    release_height: float  # m from the seat to the ring
    passes_by_choice: bool  # hand rings over also where the task does not ask for it


_ROLL = math.radians(80)
_TECHNIQUES = {
    "assisted": Technique(
        pick=Grip(outward=0.002, up=0.0055),
        receive=Grip(outward=0.007, up=0.003),
        opening=0.55,
        tolerance=0.0025,
        release_height=0.011,
        passes_by_choice=True,
    ),
    "snap": Technique(
        pick=Grip(outward=0.002, up=0.0066, roll=_ROLL),
        receive=Grip(outward=0.0068, up=-0.001, roll=_ROLL),
        opening=0.55,
        tolerance=0.0025,
        release_height=0.004,
        passes_by_choice=False,
    ),
}


def technique_for(box: Description) -> Technique:
    """Return the technique for a box's grasp mode."""
    return _TECHNIQUES.get(box.grasp, _TECHNIQUES["snap"])


def outward(side: Side) -> float:
    """Return the sign of x that points to a tool's own side."""
    return -1.0 if side is Side.LEFT else 1.0


def peg_top(box: Description) -> float:
    """Return the z of the pegs' tops."""
    return box.board_top.z + box.peg_height


def travel_height(box: Description) -> float:
    """Return the z at which a ring, or the ends of empty jaws, can cross the board."""
    return peg_top(box) + _CLEARANCE


def parking_place(box: Description, side: Side) -> Point:
    """Return where a tool is out of the other's way."""
    edge = box.workspace_low.x if side is Side.LEFT else box.workspace_high.x
    x = edge - outward(side) * _PARKING_INSET
    return Point(x, box.board_top.y, peg_top(box) + _PARKING_HEIGHT)


def meeting_place(box: Description) -> Point:
    """Return where a ring changes hands."""
    return box.board_top._replace(z=peg_top(box) + _MEETING_HEIGHT)


def waiting_place(box: Description, side: Side) -> Point:
    """Return where a tool waits for its turn at the meeting place."""
    meeting = meeting_place(box)
    return meeting._replace(x=meeting.x + outward(side) * _WAITING_OFFSET)
