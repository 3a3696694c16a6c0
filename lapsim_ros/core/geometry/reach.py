"""How near a tool can bring its end to a point, and what keeps it from getting there.

The tool's end is the far end of its closed jaws, on the shaft's axis. A "pose" array holds yaw,
pitch and insertion, of shape (N, 3); roll moves nothing on the axis, and stays neutral.
"""

import math
from dataclasses import dataclass

import numpy as np
from numpy.typing import NDArray

from lapsim_ros.core.geometry.kinematics import along, pose_for_tip, shaft_direction
from lapsim_ros.core.geometry.view import (
    CLEARANCE,
    WORKING_LENGTH,
    board_plane,
    view_planes,
    workspace_planes,
)
from lapsim_ros.core.types.basics import Joints, Point, Side
from lapsim_ros.core.types.description import Description
from lapsim_ros.core.types.scene import Limit

Floats = NDArray[np.float64]

REACHED = 1e-6  # m; a smaller residual is rounding
_SINGULAR = 1e-9  # m from a place where a joint has no effect


@dataclass(frozen=True, kw_only=True)
class Reach:
    """One tool's best attempt at one point.

    Attributes:
        pose: The joints, within their ranges, with the jaws closed.
        command: The same as 0..1 fractions.
        end: Where forward kinematics put the tool's end in that pose.
        residual: The distance from there to the point, in metres.
        angle: Radians between the shaft and the normal, 0 for head-on; None without a normal.
        limits: All that keeps the tool from the point; empty if it gets there.
        singular: Which joints the point leaves undetermined, and why; usually empty.
    """

    pose: Joints
    command: Joints
    end: Point
    residual: float
    angle: float | None
    limits: tuple[str, ...]
    singular: str


def end_length(description: Description) -> float:
    """Return the distance from the shaft's tip to the tool's end, in metres."""
    return description.jaw_length + description.jaw_radius


def tool_end(description: Description, side: Side, pose: Joints) -> Point:
    """Return where the tool ends when its jaws are closed."""
    length = pose.insertion + end_length(description)
    return along(description.pivot(side), shaft_direction(pose), length)


def pose_for_end(
    description: Description, side: Side, end: Point, *, roll: float, jaw: float
) -> Joints:
    """Return the pose whose `tool_end` is a point. It may lie outside the joint ranges."""
    pose = pose_for_tip(description, side, end, roll=roll, jaw=jaw)
    return pose._replace(insertion=pose.insertion - end_length(description))


def best_poses(description: Description, side: Side, targets: Floats) -> Floats:
    """Return the poses within the joint ranges that come nearest to targets of shape (N, 3).

    The optimum is exact. For any insertion, the nearest end belongs to the direction nearest to
    the target's; and since pitch stays below a right angle, the best yaw is the same at any pitch.
    """
    low, high, neutral = description.low, description.high, description.neutral(side)
    x, y, z = (targets - description.pivot(side)).T
    off_axis = np.hypot(x, z)
    yaw = np.where(off_axis < _SINGULAR, neutral.yaw, np.arctan2(-x, -z))
    yaw = _nearest_angle(yaw, low.yaw, high.yaw)
    # Pitch answers the yaw that was allowed, not the one that was wanted.
    ahead = -x * np.sin(yaw) - z * np.cos(yaw)
    pitch = np.where(np.hypot(off_axis, y) < _SINGULAR, neutral.pitch, np.arctan2(y, ahead))
    pitch = _nearest_angle(pitch, low.pitch, high.pitch)
    length = ahead * np.cos(pitch) + y * np.sin(pitch)
    insertion = np.clip(length - end_length(description), low.insertion, high.insertion)
    return np.stack([yaw, pitch, insertion], axis=1)


def best_pose(description: Description, side: Side, target: Point | Floats) -> Joints:
    """Return the pose that comes nearest to one target, with neutral roll and closed jaws."""
    yaw, pitch, insertion = best_poses(description, side, np.array([target]))[0].tolist()
    return Joints(yaw, pitch, insertion, description.neutral(side).roll, description.low.jaw)


def shaft_directions(poses: Floats) -> Floats:
    """Return the unit vector from pivot to tip for each pose, of shape (N, 3)."""
    yaw, pitch = poses[:, 0], poses[:, 1]
    level = np.cos(pitch)
    return np.stack([-np.sin(yaw) * level, np.sin(pitch), -np.cos(yaw) * level], axis=1)


def residuals(description: Description, side: Side, poses: Floats, targets: Floats) -> Floats:
    """Return the distance from each pose's end to its target, in metres."""
    ends = description.pivot(side) + shaft_directions(poses) * (
        poses[:, 2:] + end_length(description)
    )
    return np.asarray(np.linalg.norm(ends - targets, axis=1))


def overshoots(description: Description, side: Side, poses: Floats) -> dict[Limit, Floats]:
    """Return how far past each of the simulator's bounds the poses are; negative metres inside."""
    shafts = shaft_directions(poses)
    tips = description.pivot(side) + shafts * poses[:, 2:]
    roll, yaw = description.neutral(side).roll, poses[:, 0]
    sideways = np.stack([np.cos(yaw), np.zeros_like(yaw), -np.sin(yaw)], axis=1)
    openings = math.cos(roll) * sideways + math.sin(roll) * np.cross(sideways, shafts)

    def past(normal: Point, offset: float) -> Floats:
        descent = -(shafts @ normal)
        spread = description.hinge_offset * np.abs(openings @ normal)
        jaws = description.jaw_radius + spread + np.maximum(description.jaw_length * descent, 0)
        shaft = description.shaft_radius + np.maximum(-WORKING_LENGTH * descent, 0)
        return np.asarray(np.maximum(jaws, shaft) + CLEARANCE - (tips @ normal - offset))

    bounds = {
        Limit.BOARD: (board_plane(description),),
        Limit.WORKSPACE: workspace_planes(description),
        Limit.VIEW: view_planes(description),
    }
    return {
        limit: np.max([past(*plane) for plane in planes], 0) for limit, planes in bounds.items()
    }


def solve(description: Description, side: Side, target: Point, normal: Point) -> Reach:
    """Return a tool's best attempt at a target, on a surface with this outward normal."""
    pose = best_pose(description, side, target)
    # Measured afresh by the graph's own kinematics, so a wrong solution shows as a number.
    end, shaft = tool_end(description, side, pose), np.array(shaft_direction(pose))
    residual = math.dist(end, target)
    angle = math.atan2(float(np.linalg.norm(np.cross(shaft, normal))), -float(shaft @ normal))
    past = overshoots(description, side, np.array([pose[:3]]))
    return Reach(
        pose=pose,
        command=description.to_fractions(pose),
        end=end,
        residual=residual,
        angle=angle if any(normal) else None,
        limits=(
            *(_joints_at_their_ends(description, pose) if residual > REACHED else ()),
            *(str(limit) for limit, distance in past.items() if distance[0] > 0),
        ),
        singular=_singularity(description.pivot(side), target),
    )


def _nearest_angle(angles: Floats, low: float, high: float) -> Floats:
    """Clip angles to a range, going round the circle by the shorter way."""
    middle = (low + high) / 2
    return np.clip(angles - math.tau * np.round((angles - middle) / math.tau), low, high)


def _joints_at_their_ends(description: Description, pose: Joints) -> list[str]:
    return [
        f"{joint} {word}"
        for joint in ("yaw", "pitch", "insertion")
        for word, bound in (("low", description.low), ("high", description.high))
        if getattr(pose, joint) == getattr(bound, joint)
    ]


def _singularity(pivot: Point, target: Point) -> str:
    if math.dist(pivot, target) < _SINGULAR:
        return "the point is the pivot, so any yaw and pitch do as well"
    if math.hypot(target.x - pivot.x, target.z - pivot.z) < _SINGULAR:
        return "the point is on the yaw axis, so any yaw does as well"
    return ""
