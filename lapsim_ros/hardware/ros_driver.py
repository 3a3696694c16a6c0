"""A rig behind ros2_control or another ROS driver: positions out, `JointState` back."""

import math
from collections.abc import Callable, Mapping, Sequence
from typing import NamedTuple

from lapsim_ros.core.types.standard import JointState
from lapsim_ros.hardware.driver import Reading, RigError
from lapsim_ros.hardware.rig import Rig, RosTopics

_STATE_LIFETIME = 0.15  # s after its arrival


class Listener(NamedTuple):
    """A node that subscribes to the commands, with those of a controller's parameters it has."""

    node: str
    answered: bool = True
    joints: tuple[str, ...] = ()
    interface_name: str = ""


class RosDriver:
    """The `Driver` for a rig whose torque, homing and alarms belong to another node."""

    def __init__(
        self,
        rig: Rig,
        topics: RosTopics,
        send: Callable[[JointState], object],
        clock: Callable[[], float],
        listeners: Callable[[], Sequence[Listener]] | None = None,
    ) -> None:
        """`send` takes the driver's names and values, in the order that its controller expects.

        Commands that carry no names need `listeners`, to check that order against.
        """
        self.silence_hint = f"check that its driver publishes it on {topics.state_topic}"
        self._topic = topics.command_topic
        self._listeners = listeners
        self._order = topics.command_order
        self._joints = {joint.name: joint for joint in rig.joints}
        self._send = send
        self._clock = clock
        self._heard: dict[str, tuple[float, float]] = {}  # the driver's name: arrival, value
        self._commands: dict[str, float] = {}

    def on_state(self, state: JointState) -> None:
        """Take a message from the driver. It may hold only some joints, and others' too."""
        if len(state.name) == len(state.position):
            for name, value in zip(state.name, state.position, strict=True):
                if name in self._order and math.isfinite(value):
                    self._heard[name] = self._clock(), value

    def read(self) -> dict[str, Reading]:
        """Return the joints that were heard of just now. A controller that differs is a fault."""
        self._checked_listeners()
        readings = {}
        for joint in self._joints.values():
            arrival, value = self._heard.get(joint.ros_name, (-math.inf, 0.0))
            if self._clock() - arrival <= _STATE_LIFETIME:
                readings[joint.name] = Reading(joint.to_position(value))
        return readings

    def objection(self) -> str:
        """Object until every node that would get the commands has been checked."""
        if (listeners := self._checked_listeners()) is None:
            return ""
        if not listeners:
            return f"no controller subscribes to {self._topic}; start it, or correct command_topic"
        waiting = [listener.node for listener in listeners if not listener.answered]
        return f"waiting for {waiting[0]} to give its parameters" if waiting else ""

    def engage(self, positions: Mapping[str, float]) -> None:
        """Command every joint to stay where it is."""
        self.write(positions)

    def write(self, goals: Mapping[str, float]) -> None:
        """Send all joints, since a controller takes no fewer. The others keep their last goals."""
        for name, goal in goals.items():
            joint = self._joints[name]
            self._commands[joint.ros_name] = joint.to_reading(goal)
        values = tuple(self._commands[name] for name in self._order)
        if not self.objection():
            self._send(JointState(name=self._order, position=values))

    def reconnect(self) -> None:
        """Do nothing: the topics reconnect by themselves."""

    def recover(self) -> None:
        """Clear nothing: alarms are the driver's job."""

    def home(self) -> tuple[str, ...]:
        """Home nothing: that is the driver's job."""
        return ()

    def close(self) -> None:
        """Leave the controller with its last command."""

    def _checked_listeners(self) -> Sequence[Listener] | None:
        listeners = self._listeners() if self._listeners else None
        for node, _, joints, interface in listeners or ():
            if interface not in ("", "position"):
                raise RigError(
                    f"{node} would take the positions for its interface '{interface}'; "
                    "give command_topic the topic of a position controller"
                )
            if joints and joints != self._order:
                same = sorted(joints) == sorted(self._order)
                fix = "list them in that order" if same else "describe just those joints"
                raise RigError(
                    f"{node} takes [{', '.join(joints)}], which differs from command_order; "
                    f"{fix} in the rig file, and start again"
                )
        return listeners
