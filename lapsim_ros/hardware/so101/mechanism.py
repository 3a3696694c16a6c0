"""An SO-101 arm as the mechanism of one tool."""

from collections.abc import Sequence

from lapsim_ros.core.types.basics import Joints
from lapsim_ros.core.types.description import Description
from lapsim_ros.hardware.rig import RigJoint
from lapsim_ros.hardware.so101.follower import ArmFollower
from lapsim_ros.hardware.so101.kinematics import Angles
from lapsim_ros.hardware.so101.placement import Placement
from lapsim_ros.hardware.so101.workspace import check_workspace


class ArmMechanism:
    """The `Mechanism` of an arm whose gripper follows the tool's end, roll and jaw."""

    def __init__(self, joints: Sequence[RigJoint], placement: Placement) -> None:
        self.joints = joints
        self._placement = placement
        self._reached: Description | None = None

    def pose(self, positions: Sequence[float], description: Description | None) -> Joints | None:
        """Return the tool's pose by forward kinematics, once the trainer's geometry is known."""
        if description is None:
            return None
        return self._placement.pose(description, self.joints[0].side, Angles(*positions))

    def check_reach(self, description: Description, real_box: Description | None = None) -> None:  # noqa: ARG002
        """Raise `RigError` unless the arm can work in the whole workspace. Its box is virtual."""
        if description != self._reached:
            check_workspace(self.joints, self._placement, description)
            self._reached = description

    def follower(self, positions: Sequence[float], description: Description) -> ArmFollower:
        """Start to follow from where the arm stands, or raise `RigError` if that is not safe."""
        return ArmFollower(self.joints, self._placement, Angles(*positions), description)
