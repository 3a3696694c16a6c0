"""Closed-form kinematics of a pivoted tool, in plain floats because small arrays are slower.

The tool's frame is `Ry(yaw) Rx(pitch) Rz(roll)` at the pivot, and the shaft runs along its -z.
"""

import math
from typing import NamedTuple

from lapsim_ros.core.types.basics import Joints, Point, Quaternion, Side
from lapsim_ros.core.types.description import Description


class ToolPoints(NamedTuple):
    """The points of a tool in the trainer frame, in metres. Pairs list the -x jaw first."""

    tip: Point
    hinges: tuple[Point, Point]
    jaw_ends: tuple[Point, Point]
    contact: Point


def along(origin: Point, direction: Point, distance: float) -> Point:
    """Return `origin + distance * direction`."""
    return Point(
        origin.x + distance * direction.x,
        origin.y + distance * direction.y,
        origin.z + distance * direction.z,
    )


def towards(start: Point, goal: Point, most: float) -> Point:
    """Return the point on the straight way to a goal that is no further than `most`."""
    distance = math.dist(start, goal)
    return goal if distance <= most else along(start, along(goal, start, -1.0), most / distance)


def shaft_direction(pose: Joints) -> Point:
    """Return the unit vector from the pivot towards the tip."""
    cos_pitch = math.cos(pose.pitch)
    return Point(
        -math.sin(pose.yaw) * cos_pitch, math.sin(pose.pitch), -math.cos(pose.yaw) * cos_pitch
    )


def opening_direction(pose: Joints) -> Point:
    """Return the tool's x axis, along which the jaws open."""
    sin_yaw, cos_yaw = math.sin(pose.yaw), math.cos(pose.yaw)
    sin_pitch, cos_pitch = math.sin(pose.pitch), math.cos(pose.pitch)
    sin_roll, cos_roll = math.sin(pose.roll), math.cos(pose.roll)
    return Point(
        cos_yaw * cos_roll + sin_yaw * sin_pitch * sin_roll,
        cos_pitch * sin_roll,
        cos_yaw * sin_pitch * sin_roll - sin_yaw * cos_roll,
    )


def orientation(pose: Joints) -> Quaternion:
    """Return the rotation from the tool's frame to the trainer's."""
    sy, cy = math.sin(pose.yaw / 2), math.cos(pose.yaw / 2)
    sp, cp = math.sin(pose.pitch / 2), math.cos(pose.pitch / 2)
    sr, cr = math.sin(pose.roll / 2), math.cos(pose.roll / 2)
    return Quaternion(
        x=cy * sp * cr + sy * cp * sr,
        y=sy * cp * cr - cy * sp * sr,
        z=cy * cp * sr - sy * sp * cr,
        w=cy * cp * cr + sy * sp * sr,
    )


def tip_point(description: Description, side: Side, pose: Joints) -> Point:
    """Return the end of the shaft, where the jaws begin."""
    return along(description.pivot(side), shaft_direction(pose), pose.insertion)


def contact_offset(description: Description, jaw: float) -> float:
    """Return the distance from the tip to the point between jaws `jaw` radians apart."""
    return description.contact_depth * math.cos(jaw / 2)


def contact_point(description: Description, side: Side, pose: Joints) -> Point:
    """Return the point between the jaws, where an object is taken."""
    reach = pose.insertion + contact_offset(description, pose.jaw)
    return along(description.pivot(side), shaft_direction(pose), reach)


def tool_points(description: Description, side: Side, pose: Joints) -> ToolPoints:
    """Return the tip, hinges, jaw ends and contact point of a pose."""
    shaft, opening = shaft_direction(pose), opening_direction(pose)
    tip = along(description.pivot(side), shaft, pose.insertion)
    ahead = along(tip, shaft, description.jaw_length * math.cos(pose.jaw / 2))
    offset = description.hinge_offset
    spread = offset + description.jaw_length * math.sin(pose.jaw / 2)
    return ToolPoints(
        tip=tip,
        hinges=(along(tip, opening, -offset), along(tip, opening, offset)),
        jaw_ends=(along(ahead, opening, -spread), along(ahead, opening, spread)),
        contact=along(tip, shaft, contact_offset(description, pose.jaw)),
    )


def pose_for_tip(
    description: Description, side: Side, tip: Point, *, roll: float = 0.0, jaw: float = 0.0
) -> Joints:
    """Return the pose that puts the shaft's end at `tip`. It may lie outside the joint ranges."""
    pivot = description.pivot(side)
    x, y, z = tip.x - pivot.x, tip.y - pivot.y, tip.z - pivot.z
    return Joints(
        yaw=math.atan2(-x, -z),
        pitch=math.atan2(y, math.hypot(x, z)),
        insertion=math.hypot(x, y, z),
        roll=roll,
        jaw=jaw,
    )


def pose_for_contact(
    description: Description, side: Side, contact: Point, *, roll: float = 0.0, jaw: float = 0.0
) -> Joints:
    """Return the pose that puts the point between the jaws at `contact`, ranges aside."""
    pose = pose_for_tip(description, side, contact, roll=roll, jaw=jaw)
    return pose._replace(insertion=pose.insertion - contact_offset(description, jaw))
