"""An SO-101 arm's goals on their way to the setpoint, with its fingertip inside the workspace."""

import math
from collections.abc import Sequence

from lapsim_ros.core.geometry.kinematics import towards
from lapsim_ros.core.geometry.reach import tool_end
from lapsim_ros.core.types.basics import Joints, Point
from lapsim_ros.core.types.description import Description
from lapsim_ros.hardware.driver import RigError
from lapsim_ros.hardware.follower import SLOW, Follower
from lapsim_ros.hardware.rig import RigJoint
from lapsim_ros.hardware.so101.approach import plan_approach
from lapsim_ros.hardware.so101.kinematics import Angles
from lapsim_ros.hardware.so101.placement import GRIPPER_SHARE, Placement
from lapsim_ros.hardware.so101.workspace import inside_workspace

_STRIDE = 0.01  # m; over this, a straight move of the joints is one of the fingertip, to 0.2 mm
# An arm that is found this near a working pose has only sagged there, and needs no approach.
_NEAR_DISTANCE, _NEAR_ANGLE = 0.008, 0.08  # m and rad
_ON_THE_WALL = 0.001  # m
_WRIST_ROLL = Angles._fields.index("wrist_roll")


class ArmFollower(Follower):
    """Takes an arm slowly to its first pose, and then leads its fingertip after the tool's end."""

    def __init__(
        self,
        joints: Sequence[RigJoint],
        placement: Placement,
        angles: Angles,
        description: Description,
    ) -> None:
        """Plan the approach, or raise `RigError` if there is no safe one."""
        self._side = joints[0].side
        super().__init__(joints, placement.pose(description, self._side, angles))
        self._placement = placement
        self._angles = angles
        self._way = [] if self._is_at_work(description) else self._approach(description)

    @property
    def positions(self) -> Angles:
        """The goal of each of the arm's joints."""
        return self._angles

    def follow(
        self, setpoint: Joints, measured: Joints, description: Description, seconds: float
    ) -> None:
        """Advance the goals by one cycle."""
        self.approaching = bool(self._way)
        if not self._way:
            super().follow(setpoint, measured, description, seconds)
            return
        self._move(self._way[0], description, SLOW * seconds)
        if self._angles == self._way[0]:
            del self._way[0]

    def _advance(self, target: Joints, description: Description, seconds: float) -> None:
        if target == self.goal:  # An arm that was found a little tilted stays so until it is asked.
            return
        here = self._placement.end(description, self._angles)
        there = inside_workspace(description, tool_end(description, self._side, target))
        wanted = self._angles_at(description, towards(here, there, _STRIDE), target)
        roll = self.joints[_WRIST_ROLL]
        self.at_limit = None if roll.low < wanted.wrist_roll < roll.high else roll
        is_outside = math.dist(here, inside_workspace(description, here)) > _ON_THE_WALL
        self._move(wanted, description, SLOW * seconds if is_outside else seconds)

    def _move(self, wanted: Angles, description: Description, seconds: float) -> None:
        self._angles = self._reached_in(seconds, self._angles, wanted)
        self.goal = self._placement.pose(description, self._side, self._angles)

    def _angles_at(self, description: Description, end: Point, pose: Joints) -> Angles:
        """Solve for a pose, within the joint ranges."""
        angles = self._placement.angles(description, end, pose.roll, pose.jaw)
        return Angles._make(
            joint.clamp_from(now, angle)
            for joint, angle, now in zip(self.joints, angles, self._angles, strict=True)
        )

    def _is_at_work(self, description: Description) -> bool:
        end = self._placement.end(description, self._angles)
        return (
            math.dist(end, inside_workspace(description, end)) <= _NEAR_DISTANCE
            and abs(self._angles.tilt - self._placement.tilt) <= _NEAR_ANGLE
            and self._angles.gripper <= GRIPPER_SHARE * description.high.jaw + _NEAR_ANGLE
        )

    def _approach(self, description: Description) -> list[Angles]:
        neutral = description.neutral(self._side)
        end = inside_workspace(description, tool_end(description, self._side, neutral))
        first = self._angles_at(description, end, neutral)
        way = plan_approach(self.joints, self._angles, first, self._placement.base_height)
        if way is None:
            raise RigError(
                f"the {self._side} arm has no safe way to its first pose from where it lies; "
                "fold it into its rest pose by hand, or lift its gripper clear of table and base"
            )
        return way
