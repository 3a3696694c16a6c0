"""How a tool's joints in a rig stand for its pose: directly, or through an arm's kinematics."""

import math
from collections.abc import Mapping, Sequence
from typing import Protocol

from lapsim_ros.core.types.basics import Joints, Side
from lapsim_ros.core.types.description import Description
from lapsim_ros.hardware import driver
from lapsim_ros.hardware.follower import DirectFollower, Follower
from lapsim_ros.hardware.monitor import Monitor
from lapsim_ros.hardware.rig import Rig, RigJoint
from lapsim_ros.hardware.so101.mechanism import ArmMechanism

_ROUNDING = 1e-9  # m


class Mechanism(Protocol):
    """What moves one tool. Positions are in the order of `joints`."""

    joints: Sequence[RigJoint]

    def pose(self, positions: Sequence[float], description: Description | None) -> Joints | None:
        """Return the tool's pose, or None if that needs a description and there is none."""

    def check_reach(self, description: Description, real_box: Description | None = None) -> None:
        """Raise `RigError` if it must not be used in this geometry. `real_box` is the lab's own."""

    def follower(self, positions: Sequence[float], description: Description) -> Follower:
        """Start to follow from where it stands, or raise `RigError` if that is not safe."""


class DirectMechanism:
    """The `Mechanism` of a tool that pivots in a trocar, with a servo for each of its joints."""

    def __init__(self, joints: Sequence[RigJoint]) -> None:
        self.joints = joints

    def pose(self, positions: Sequence[float], description: Description | None) -> Joints:  # noqa: ARG002
        """Return the positions themselves."""
        return Joints(*positions)

    def check_reach(self, description: Description, real_box: Description | None = None) -> None:
        """Raise `RigError` for a geometry that the real trocar, ranges or walls do not allow."""
        side = self.joints[0].side
        if real_box and (misfit := _misfit(description, real_box, side)):
            raise driver.RigError(
                f"the {side} tool is built into the box of simulator.box, and this task needs "
                f"{misfit}; choose another task, or play it without the rig"
            )

    def follower(self, positions: Sequence[float], description: Description) -> DirectFollower:  # noqa: ARG002
        """Start to follow from where the tool stands."""
        return DirectFollower(self.joints, Joints(*positions))


def mechanisms(rig: Rig) -> dict[Side, Mechanism]:
    """Return the mechanism of each real tool."""
    return {
        side: ArmMechanism(rig.joints_of(side), rig.arms[side])
        if side in rig.arms
        else DirectMechanism(rig.joints_of(side))
        for side in rig.tools
    }


def start_followers(
    tools: Mapping[Side, Mechanism],
    monitor: Monitor,
    readings: Mapping[str, driver.Reading],
    description: Description,
    real_box: Description | None = None,
) -> dict[Side, Follower]:
    """Return followers that start where the tools stand; raise `RigError` if they must not."""
    for mechanism in tools.values():
        mechanism.check_reach(description, real_box)
    monitor.check_ready(readings)
    return {
        side: mechanism.follower(driver.positions(mechanism.joints, readings), description)
        for side, mechanism in tools.items()
    }


def _misfit(wanted: Description, real: Description, side: Side) -> str:
    if wanted.pivot(side) != real.pivot(side):
        return "its trocar in another place"
    if (wanted.low, wanted.high) != (real.low, real.high):
        return "other joint ranges"
    corners = (wanted.workspace_low, wanted.workspace_high)
    if any(math.dist(corner, real.inside_workspace(corner)) > _ROUNDING for corner in corners):
        return "a workspace that goes beyond its board or walls"
    return ""
