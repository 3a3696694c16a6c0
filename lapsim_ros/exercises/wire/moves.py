"""How a competent operator takes the ring, carries it and passes it on."""

import math
from collections.abc import Iterator

from lapsim_ros.core.geometry import rotation
from lapsim_ros.core.geometry.kinematics import along, orientation
from lapsim_ros.core.types.basics import Point, Side
from lapsim_ros.core.types.objects import Snapshot
from lapsim_ros.exercises.wire.course import Course
from lapsim_ros.operator.move import Move, outward

_STRIDE = 0.003  # m along the wire between the places aimed at
_CARRYING_SPEED = 0.015  # m/s
_LIFT = 0.003  # m
_AJAR = 0.4  # of the jaws' range


def take(seen: Snapshot, side: Side, ring_radius: float, roll: float) -> Iterator[Move]:
    """Close on the top of the ring, beside the other tool if that has it."""
    x, y, z = seen.body("ring").position
    aside = 0.003 if seen.holds(side.other) else 0.0
    # Jaws that reach any lower catch on the wire in the bends.
    grip = Point(x + outward(side) * (0.001 + aside), y - aside, z + ring_radius + 0.0045)
    above = Point(grip.x + outward(side) * 0.006, grip.y, grip.z + 0.004)
    jaws = seen.tool(side).contact
    yield Move(side, jaws._replace(z=max(jaws.z, above.z)), jaw=_AJAR, roll=roll, within=0.004)
    yield Move(side, above, within=0.003)
    yield Move(side, grip, jaw=0.0, speed=0.04, within=0.002 + aside / 2)


def carry(seen: Snapshot, side: Side, course: Course, goal: float) -> Iterator[Move]:
    """Centre the ring on the wire and lead it to a distance, turning it with each bend."""
    ring, tool = seen.body("ring"), seen.tool(side)
    axis = rotation.axes(ring.orientation)[2]
    facing = math.atan(axis.y / axis.x) if axis.x else 0.0
    to_tool = rotation.inverse(orientation(tool.measured))
    offset = rotation.rotate(to_tool, along(ring.position, tool.contact, -1.0))
    if seen.touching(side):  # The jaws have caught on the wire, so carry the ring higher.
        offset = offset._replace(z=offset.z - _LIFT)
        yield Move(side, tool.contact._replace(z=tool.contact.z + _LIFT), within=_LIFT)
    start = course.locate(ring.position)[0]
    strides = max(1, math.ceil(abs(goal - start) / _STRIDE))
    for stride in range(strides + 1):
        centre, heading = course.at(start + (goal - start) * stride / strides)
        roll = tool.measured.roll + heading - facing
        hanging = rotation.rotate(orientation(tool.measured._replace(roll=roll)), offset)
        move = Move(side, along(centre, hanging, -1.0), roll=roll, speed=_CARRYING_SPEED)
        yield move if stride in (0, strides) else move._replace(within=_STRIDE, stop=False)


def let_go(seen: Snapshot, side: Side) -> Iterator[Move]:
    """Open the jaws, and lift them away."""
    jaws = seen.tool(side).contact
    yield Move(side, jaws, jaw=0.8, within=0.004)
    yield Move(side, Point(jaws.x + outward(side) * 0.012, jaws.y, jaws.z + 0.008), within=0.004)
