"""What a practised operator knows of the box: where to grip a ring, and where there is room."""

import math
from dataclasses import dataclass
from typing import NamedTuple

from lapsim_ros.core.geometry import rotation
from lapsim_ros.core.geometry.kinematics import along, pose_for_tip
from lapsim_ros.core.types.basics import Joints, Point, Side
from lapsim_ros.core.types.description import Description
from lapsim_ros.core.types.scene import RingState
from lapsim_ros.operator.move import outward

_CLEARANCE = 0.008  # m between the pegs' tops and whatever travels over them
_WAITING_OFFSET = 0.02  # m from the meeting place
_WAITING_RISE = 0.01  # m over it
_MEETING_HEIGHT = 0.016  # m over the pegs' tops


class Grip(NamedTuple):
    """Where the jaws' ends go, in metres from a ring's centre, and how the jaws are held."""

    outward: float  # in the ring's plane, towards the tool's own side
    up: float
    opening: float  # on the approach, 0..1
    roll: float | None = 0.0  # rad, for the right tool; None makes the jaws open level


@dataclass(frozen=True)
class Technique:
    """How to handle rings in one grasp mode."""

    pick: Grip
    receive: Grip
    tolerance: float  # m; how near the aim must look where the operator stops to check it
    dwell: float  # s for which it must look so
    closing_distance: float  # m short of a ring at which the fingers begin to close
    closing_seconds: float  # for which they then close, while the hand goes on
    finger_seconds: float  # to open the hand, or to finish closing it on a ring that is taken
    release_height: float  # m from the seat to the ring
    passes_by_choice: bool  # hand rings over also where the task does not ask for it


_SIDEWAYS = math.radians(80)
TECHNIQUES = {
    # Hover with the tube between the jaws; the ring comes the rest of the way.
    "assisted": Technique(
        pick=Grip(outward=0.002, up=0.003, opening=0.55),
        receive=Grip(outward=0.007, up=0.0, opening=0.55),
        tolerance=0.0025,
        dwell=0.0,
        closing_distance=0.006,
        closing_seconds=0.5,
        finger_seconds=0.25,
        release_height=0.011,
        passes_by_choice=True,
    ),
    # Pick across the whole ring with the jaws' ends on the board; receive by the tube.
    "friction": Technique(
        pick=Grip(outward=0.0, up=-0.001, opening=1.0, roll=None),
        receive=Grip(outward=0.0055, up=-0.002, opening=0.47),
        tolerance=0.0015,
        dwell=0.25,
        closing_distance=0.004,
        closing_seconds=1.0,
        finger_seconds=0.5,
        release_height=0.0105,
        passes_by_choice=False,
    ),
    # The jaws are thick, so two tools fit at one ring only when both open sideways.
    "snap": Technique(
        pick=Grip(outward=0.002, up=0.0005, opening=0.5, roll=_SIDEWAYS),
        receive=Grip(outward=0.005, up=-0.005, opening=0.45, roll=_SIDEWAYS),
        tolerance=0.002,
        dwell=0.1,
        closing_distance=0.004,
        closing_seconds=1.0,
        finger_seconds=0.4,
        release_height=0.0075,
        passes_by_choice=False,
    ),
}


def grip_pose(box: Description, side: Side, ring: RingState, grip: Grip) -> Joints:
    """Return the pose in which a tool is ready to close on a ring."""
    axis = rotation.axes(ring.orientation)[2]
    across = along(Point(1.0, 0.0, 0.0), axis, -axis.x)
    ends = along(ring.position, across, outward(side) * grip.outward)
    pose = pose_for_tip(box, side, ends._replace(z=ends.z + grip.up))
    jaw = grip.opening * box.high.jaw
    level = math.atan2(math.tan(pose.yaw), max(math.sin(pose.pitch), 0.0))
    return pose._replace(
        insertion=pose.insertion - box.jaw_length * math.cos(jaw / 2),
        roll=level if grip.roll is None else outward(side) * grip.roll,
        jaw=jaw,
    )


def peg_top(box: Description) -> float:
    """Return the z of the pegs' tops."""
    return box.board_top.z + box.peg_height


def travel_height(box: Description) -> float:
    """Return the z at which a ring, or the ends of empty jaws, can cross the board."""
    return peg_top(box) + _CLEARANCE


def meeting_place(box: Description) -> Point:
    """Return where a ring changes hands."""
    return box.board_top._replace(z=peg_top(box) + _MEETING_HEIGHT)


def waiting_place(box: Description, side: Side) -> Point:
    """Return where a tool waits for its turn at the meeting place."""
    meeting = meeting_place(box)
    return meeting._replace(
        x=meeting.x + outward(side) * _WAITING_OFFSET, z=meeting.z + _WAITING_RISE
    )
