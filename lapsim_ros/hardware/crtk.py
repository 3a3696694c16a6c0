"""One tool as a CRTK arm: its grasp frame, and the target that its clients have set."""

import math
from collections.abc import Mapping
from typing import NamedTuple

from lapsim_ros.core.geometry import kinematics
from lapsim_ros.core.types.basics import Joints, Point, Quaternion, Side
from lapsim_ros.core.types.description import Description
from lapsim_ros.core.types.scene import Plant, Scene
from lapsim_ros.core.types.standard import JointState

ARM_JOINTS = ("yaw", "pitch", "insertion", "roll")  # the dVRK's order
JAW_JOINTS = ("jaw",)
STALL_TIMEOUT = 2.0  # s for which a tool must have stood still before its target is dropped
_STILL = 1e-4  # of each joint's range
_NO_ROTATION = 1e-6  # the norm of a quaternion that was left empty


class OperatingState(NamedTuple):
    """The fields of `crtk_msgs/OperatingState`."""

    state: str  # DISABLED, ENABLED, PAUSED or FAULT
    is_homed: bool = False
    is_busy: bool = False


def stamp_of(scene: Scene, side: Side) -> float:
    """Return the stamp for a tool's data. Zero says that a real tool's position is not known."""
    tool = scene.tool(side)
    return 0.0 if tool.plant is Plant.RIG and not tool.rig.valid else scene.stamp


def grasp_frame(description: Description, side: Side, pose: Joints) -> tuple[Point, Quaternion]:
    """Return the point between the closed jaws; z runs down the shaft, and they open along x."""
    position = kinematics.contact_point(description, side, pose._replace(jaw=0.0))
    x, y, z, w = kinematics.orientation(pose)
    return position, Quaternion(x=w, y=z, z=-y, w=-x)  # half a turn about its own x


def joints_for_frame(
    description: Description, side: Side, position: Point, rotation: Quaternion, roll_now: float
) -> dict[str, float]:
    """Return the joints that reach a position, with the roll that comes nearest to a rotation."""
    if not all(map(math.isfinite, (*position, *rotation))):
        raise ValueError("the pose is not finite")
    pose = kinematics.pose_for_contact(description, side, position)
    joints = {"yaw": pose.yaw, "pitch": pose.pitch, "insertion": pose.insertion}
    if math.hypot(*rotation) < _NO_ROTATION:
        return joints
    x, y, z, w = rotation
    opening = (w * w + x * x - y * y - z * z, 2 * (x * y + w * z), 2 * (x * z - w * y))
    axes = (kinematics.opening_direction(pose._replace(roll=roll)) for roll in (0.0, math.pi / 2))
    cosine, sine = (sum(a * b for a, b in zip(opening, axis, strict=True)) for axis in axes)
    roll = roll_now + math.remainder(math.atan2(sine, cosine) - roll_now, math.tau)
    return joints | {"roll": roll}


def joints_in(command: JointState, side: Side, names: tuple[str, ...]) -> dict[str, float]:
    """Read a joint command. The stock client sends no names, and then all joints must be there."""
    given = [name.removeprefix(f"{side}_") for name in command.name] or list(names)
    if unknown := [name for name in given if name not in names]:
        raise ValueError(f"it names '{unknown[0]}'; use {', '.join(names)}")
    if len(command.position) != len(given):
        raise ValueError(f"it has {len(command.position)} positions; send {', '.join(given)}")
    if not all(map(math.isfinite, command.position)):
        raise ValueError("a position is not finite")
    return dict(zip(given, command.position, strict=True))


class Target:
    """Where clients have sent one tool. A command expires, so this is repeated until it is done.

    It is done when the tool has arrived or is stuck, which frees the tool for another source.
    """

    def __init__(self, side: Side) -> None:
        self._side = side
        self._joints: dict[str, float] = {}
        self._moving: set[str] = set()  # the joints of a move that has not ended
        self._resting_at: Joints | None = None
        self._resting_since = 0.0

    @property
    def is_busy(self) -> bool:
        """Whether a move is under way."""
        return bool(self._moving)

    def update(self, joints: Mapping[str, float], now: float, *, is_move: bool = False) -> None:
        """Take new values for some joints. A client can wait for a move, but not for a servo."""
        self._joints |= joints
        self._moving = self._moving | joints.keys() if is_move else self._moving - joints.keys()
        self._resting_since = now

    def forget(self) -> None:
        """Drop the target."""
        self._joints, self._moving = {}, set()

    def check_arrival(self, before: Scene, scene: Scene, description: Description) -> None:
        """End a move once its setpoints have arrived and the tool has come to rest."""
        tool, earlier = scene.tool(self._side), before.tool(self._side)
        goal = description.clamp(tool.setpoint._replace(**self._joints))
        for pair in ((tool.setpoint, goal), (tool.measured, earlier.measured)):
            one, other = map(description.to_fractions, pair)
            if any(
                abs(getattr(one, name) - getattr(other, name)) > _STILL for name in self._moving
            ):
                return
        self._moving = set()

    def pursue(self, scene: Scene, description: Description, now: float) -> Joints | None:
        """Return the pose to command, if any. Joints that nobody named stay where they are."""
        tool = scene.tool(self._side)
        setpoint = tool.setpoint
        fractions = description.to_fractions(setpoint)
        moved = self._resting_at is None or math.dist(fractions, self._resting_at) > _STILL
        # A stopped rig must not set off for an old target, whatever noise or a hand did meanwhile.
        stopped = tool.plant is Plant.RIG and not tool.rig.following
        if (moved or not scene.directive.motion_allowed) and not stopped:
            self._resting_at, self._resting_since = fractions, now
        if now - self._resting_since > STALL_TIMEOUT:
            self.forget()
        return setpoint._replace(**self._joints) if self._joints else None
