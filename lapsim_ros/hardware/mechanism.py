"""How a tool's joints in a rig stand for its pose: directly, or through an arm's kinematics."""

from collections.abc import Mapping, Sequence
from typing import Protocol

from lapsim_ros.core.types.basics import Joints, Side
from lapsim_ros.core.types.description import Description
from lapsim_ros.hardware import driver
from lapsim_ros.hardware.follower import DirectFollower, Follower
from lapsim_ros.hardware.monitor import Monitor
from lapsim_ros.hardware.rig import Rig, RigJoint
from lapsim_ros.hardware.so101.mechanism import ArmMechanism


class Mechanism(Protocol):
    """What moves one tool. Positions are in the order of `joints`."""

    joints: Sequence[RigJoint]

    def pose(self, positions: Sequence[float], description: Description | None) -> Joints | None:
        """Return the tool's pose, or None if that needs a description and there is none."""

    def check_reach(self, description: Description) -> None:
        """Raise `RigError` if it must not be used in this workspace."""

    def follower(self, positions: Sequence[float], description: Description) -> Follower:
        """Start to follow from where it stands, or raise `RigError` if that is not safe."""


class DirectMechanism:
    """The `Mechanism` of a tool that pivots in a trocar, with a servo for each of its joints."""

    def __init__(self, joints: Sequence[RigJoint]) -> None:
        self.joints = joints

    def pose(self, positions: Sequence[float], description: Description | None) -> Joints:  # noqa: ARG002
        """Return the positions themselves."""
        return Joints(*positions)

    def check_reach(self, description: Description) -> None:
        """Accept any workspace: the joints stop at their own ranges."""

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
) -> dict[Side, Follower]:
    """Return followers that start where the tools stand; raise `RigError` if they must not."""
    for mechanism in tools.values():
        mechanism.check_reach(description)
    monitor.check_ready(readings)
    return {
        side: mechanism.follower(driver.positions(mechanism.joints, readings), description)
        for side, mechanism in tools.items()
    }
