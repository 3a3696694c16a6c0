"""Whether an SO-101 arm can work everywhere in the trainer's workspace, and if not, why."""

import itertools
import math
from collections.abc import Sequence

import numpy as np

from lapsim_ros.core.types.basics import Point
from lapsim_ros.core.types.description import Description
from lapsim_ros.hardware.driver import RigError
from lapsim_ros.hardware.rig import RigJoint
from lapsim_ros.hardware.so101.clearance import Clearance, clearances
from lapsim_ros.hardware.so101.kinematics import Angles, skeleton
from lapsim_ros.hardware.so101.placement import Placement

# m; these are for sag, backlash and a calibration that is a little off.
LEAST_CLEARANCE = Clearance(table=0.02, base=0.01)
_OVERHANG = 0.003  # m; open jaws let the tool's end pass the workspace's walls
_FROM_THE_STOPS = math.radians(2)
_ROLLS = [math.radians(degrees) for degrees in range(0, 360, 15)]
_SAMPLES = 7  # along each edge; the joints' extremes between them are within that margin


def inside_workspace(description: Description, end: Point) -> Point:
    """Return the nearest point that a fingertip may be sent to."""
    return description.inside_workspace(end, _OVERHANG)


def check_workspace(
    joints: Sequence[RigJoint], placement: Placement, description: Description
) -> None:
    """Raise `RigError` unless an arm is safe at every point that its fingertip may be sent to."""
    walls = zip(description.workspace_low, description.workspace_high, strict=True)
    edges = (np.linspace(low - _OVERHANG, high + _OVERHANG, _SAMPLES) for low, high in walls)
    poses = [
        placement.angles(description, Point(*point), 0.0, description.high.jaw)
        for point in itertools.product(*(edge.tolist() for edge in edges))
    ]
    if cause := _too_near(poses, placement) or _out_of_range(poses, joints):
        raise RigError(f"the {joints[0].side} arm cannot reach the whole workspace: {cause}")


def _too_near(poses: Sequence[Angles], placement: Placement) -> str:
    # The tilt is the same everywhere, so the nearest column of points has the least of both gaps.
    column = sorted(poses, key=lambda pose: skeleton(pose).fingertip.real)[:_SAMPLES]
    gaps = [
        gap
        for pose, roll in itertools.product(column, _ROLLS)
        for gap in clearances(pose._replace(wrist_roll=roll), placement.base_height)
    ]
    table, base = min(gap.table for gap in gaps), min(gap.base for gap in gaps)
    if table < LEAST_CLEARANCE.table:
        return (
            f"its gripper would be {_millimetres(LEAST_CLEARANCE.table - table)} too near the "
            "table; raise 'board' in the rig file, or raise the arm and give its 'base_height'"
        )
    if base < LEAST_CLEARANCE.base:
        return (
            f"its gripper would be {_millimetres(LEAST_CLEARANCE.base - base)} too near its own "
            "base; put 'board' further ahead in the rig file"
        )
    return ""


def _out_of_range(poses: Sequence[Angles], joints: Sequence[RigJoint]) -> str:
    pan, lift, elbow, wrist, _, _ = zip(joints, zip(*poses, strict=True), strict=True)
    if min(elbow[1]) < elbow[0].low + _FROM_THE_STOPS:
        return (
            "its far side would stretch the elbow almost straight, or is too far altogether; "
            "bring 'board' nearer in the rig file, raise 'tilt', or use a smaller box"
        )
    for joint, angles in (pan, lift, elbow, wrist):
        low, high = joint.low + _FROM_THE_STOPS, joint.high - _FROM_THE_STOPS
        if not low <= min(angles) <= max(angles) <= high:
            needed, limit = (min(angles), low) if min(angles) < low else (max(angles), high)
            return (
                f"{joint.axis} would need {math.degrees(needed):.0f} degrees, and may go to "
                f"{math.degrees(limit):.0f}; change 'board' or 'tilt' in the rig file, "
                "or use a smaller box"
            )
    return ""


def _millimetres(metres: float) -> str:
    return f"{math.ceil(metres * 1000)} mm"
