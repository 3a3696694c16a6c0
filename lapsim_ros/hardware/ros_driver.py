"""A rig behind ros2_control or another ROS driver: positions out, `JointState` back."""

import math
from collections.abc import Callable, Mapping

from lapsim_ros.hardware.driver import Reading
from lapsim_ros.hardware.rig import Rig, RosTopics
from lapsim_ros.signals.standard import JointState

_STATE_LIFETIME = 0.15  # s after its arrival


class RosDriver:
    """The `Driver` for a rig whose torque, homing and alarms belong to another node."""

    def __init__(
        self,
        rig: Rig,
        topics: RosTopics,
        send: Callable[[JointState], object],
        clock: Callable[[], float],
    ) -> None:
        """`send` takes the driver's names and values, in the order that its controller expects."""
        self.silence_hint = f"check that its driver publishes it on {topics.state_topic}"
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
        """Return the joints that were heard of just now."""
        readings = {}
        for joint in self._joints.values():
            arrival, value = self._heard.get(joint.ros_name, (-math.inf, 0.0))
            if self._clock() - arrival <= _STATE_LIFETIME:
                readings[joint.name] = Reading(joint.to_position(value))
        return readings

    def engage(self, positions: Mapping[str, float]) -> None:
        """Command every joint to stay where it is."""
        self.write(positions)

    def write(self, goals: Mapping[str, float]) -> None:
        """Send all joints, since a controller takes no fewer. The others keep their last goals."""
        for name, goal in goals.items():
            joint = self._joints[name]
            self._commands[joint.ros_name] = joint.to_reading(goal)
        values = tuple(self._commands[name] for name in self._order)
        self._send(JointState(name=self._order, position=values))

    def recover(self) -> None:
        """Do nothing: the topics reconnect by themselves."""

    def home(self) -> tuple[str, ...]:
        """Home nothing: that is the driver's job."""
        return ()

    def close(self) -> None:
        """Leave the controller with its last command."""
