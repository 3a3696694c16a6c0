"""One tool's goal on its way to the setpoint, inside the rig's own limits."""

import math
from abc import ABC, abstractmethod
from collections.abc import Sequence

from lapsim_ros.core.geometry.kinematics import tip_point
from lapsim_ros.core.types.basics import Joints, Values, between
from lapsim_ros.core.types.description import Description
from lapsim_ros.hardware.rig import RigJoint

SLOW = 0.2  # of the speed limits, while the tool is outside the workspace or the joint ranges
# How near a setpoint must be to the tool before it is followed; rad and m.
MEETING_DISTANCE = Joints(yaw=0.02, pitch=0.02, insertion=0.002, roll=0.05, jaw=0.05)
_STILL = 0.1  # of the meeting distance; a setpoint that moves less is only an encoder's noise
_WORKSPACE_MARGIN = 0.002  # m; the simulator lets a tool touch the workspace's walls
_SHAFT = slice(0, 3)  # the joints that place the tip


class Follower(ABC):
    """Advances one tool's goal towards its setpoint. `goal` is a pose of the tool."""

    def __init__(self, joints: Sequence[RigJoint], pose: Joints) -> None:
        """Start where the tool stands, and wait there until a setpoint meets it."""
        self.joints = joints
        self.goal = pose
        self.following = False
        self.approaching = False  # on its own way to a pose from which it can follow
        self.at_limit: RigJoint | None = None
        self._met_at: dict[str, float] = {}  # by axis, until its setpoint moves on from there

    @property
    @abstractmethod
    def positions(self) -> Sequence[float]:
        """The goal of each of `joints`."""

    def hold(self) -> None:
        """Keep the goal, and so the jaw's grip, until a setpoint meets the tool again."""
        self.following, self.approaching, self.at_limit = False, False, None

    def follow(
        self, setpoint: Joints, measured: Joints, description: Description, seconds: float
    ) -> None:
        """Advance the goal by one cycle."""
        if not self.following:
            self.following = all(_are_near(setpoint, description.clamp(measured)))
            # A joint outside the trainer's range must come in: its setpoint waits there for it.
            met = zip(Joints._fields, setpoint, _are_near(setpoint, measured), strict=True)
            self._met_at = {axis: at for axis, at, near in met if near or axis == "jaw"}
            return
        self._advance(self._keeping_goals(setpoint), description, seconds)

    @abstractmethod
    def _advance(self, target: Joints, description: Description, seconds: float) -> None:
        """Move the goal towards a target, within the joints' speeds and ranges."""

    def _reached_in(self, seconds: float, start: Values, end: Values) -> Values:
        """Return how far the joints get along a straight line, none above its speed limit."""
        ways = zip(self.joints, start, end, strict=True)
        needed = max(abs(to - at) / joint.max_speed for joint, at, to in ways)
        return end if needed <= seconds else between(start, end, seconds / needed)

    def _keeping_goals(self, setpoint: Joints) -> Joints:
        """Leave a joint the goal that it held until its setpoint asks for something new.

        A setpoint meets a loaded joint short of its goal. Taking that for the goal would let the
        tool sink a little, and the jaw slacken, after every hold.
        """
        for axis, met_at in list(self._met_at.items()):
            wanted, goal = getattr(setpoint, axis), getattr(self.goal, axis)
            still = abs(wanted - met_at) <= _STILL * getattr(MEETING_DISTANCE, axis)
            if not (still or (axis == "jaw" and goal < wanted < met_at)):
                del self._met_at[axis]
        return setpoint._replace(**{axis: getattr(self.goal, axis) for axis in self._met_at})


class DirectFollower(Follower):
    """Follows with a servo for each of the tool's joints.

    All joints move along one straight line, since that is the path the simulator checked.
    """

    @property
    def positions(self) -> Joints:
        """The goal of each joint."""
        return self.goal

    def _advance(self, target: Joints, description: Description, seconds: float) -> None:
        target = self._inside_limits(target)
        allowed = seconds * (1.0 if self._is_in_workspace(description) else SLOW)
        self.goal = self._reached_in(allowed, self.goal, target)

    def _inside_limits(self, setpoint: Joints) -> Joints:
        """Clamp a setpoint, but stop the whole shaft where one of its joints meets a limit.

        The shaft's other joints would otherwise take the tip to a place that nobody checked.
        """
        ways = list(zip(self.joints, self.goal, setpoint, strict=True))
        target = [joint.clamp_from(start, end) for joint, start, end in ways]
        share, self.at_limit = 1.0, None
        for (joint, start, end), reachable in zip(ways[_SHAFT], target, strict=False):
            if abs(end - reachable) > joint.slack:
                share, self.at_limit = min(share, (reachable - start) / (end - start)), joint
        if self.at_limit:
            ends = zip(between(self.goal, setpoint, share), self.goal, target, strict=True)
            target[_SHAFT] = [sorted(three)[1] for three in ends][_SHAFT]
        return Joints(*target)

    def _is_in_workspace(self, description: Description) -> bool:
        overshoots = zip(self.joints, self.goal, description.clamp(self.goal), strict=True)
        if any(abs(value - inside) > joint.slack for joint, value, inside in overshoots):
            return False
        tip = tip_point(description, self.joints[0].side, self.goal)
        return math.dist(tip, description.inside_workspace(tip)) <= _WORKSPACE_MARGIN


def _are_near(one: Joints, other: Joints) -> list[bool]:
    return [abs(a - b) <= most for a, b, most in zip(one, other, MEETING_DISTANCE, strict=True)]
