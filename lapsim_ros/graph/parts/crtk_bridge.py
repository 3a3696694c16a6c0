"""The `crtk_bridge` node: each tool under the da Vinci Research Kit's topic names."""

import math
from collections.abc import Callable
from functools import partial

from lapsim_ros.graph import topics
from lapsim_ros.graph.ports import Ports, Publisher
from lapsim_ros.graph.topics import Delivery, Topic
from lapsim_ros.hardware.crtk import (
    ARM_JOINTS,
    JAW_JOINTS,
    Target,
    joints_for_frame,
    joints_in,
    stamp_of,
)
from lapsim_ros.settings.crtk_bridge import CrtkBridgeSettings
from lapsim_ros.signals.basics import Joints, Point, Quaternion, Side
from lapsim_ros.signals.commands import ToolCommand
from lapsim_ros.signals.description import Description
from lapsim_ros.signals.health import Level
from lapsim_ros.signals.scene import Scene
from lapsim_ros.signals.standard import JointState

SOURCE = "crtk"
_GROUPS = {"": ARM_JOINTS, "jaw/": JAW_JOINTS}  # by the prefix of their topics
_REPEAT_PERIOD = 1 / 30  # s
_WARNING_SECONDS = 5.0


class CrtkBridgeNode:
    """The joint topics. Those of poses need ROS's messages, and use `servo_cp` and `watchers`."""

    def __init__(self, ports: Ports, settings: CrtkBridgeSettings) -> None:
        self.watchers: list[Callable[[Scene, Description], object]] = []
        self._ports = ports
        self._settings = settings
        self._description: Description | None = None
        self._scene: Scene | None = None
        self._targets = {side: Target(side) for side in Side}
        self._commands: dict[Side, Publisher[ToolCommand]] = {}
        self._warned = -math.inf
        self._states = {
            (side, prefix, kind): ports.publisher(Topic(f"{side}/{prefix}{kind}_js", JointState))
            for side in Side
            for prefix in _GROUPS
            for kind in ("measured", "setpoint")
        }
        for side in Side:
            for prefix, names in _GROUPS.items():
                # Lossless, because each message may name different joints.
                topic = Topic(f"{side}/{prefix}servo_jp", JointState, Delivery.LOSSLESS)
                ports.subscribe(topic, partial(self._on_servo_jp, side, topic.name, names))
        ports.subscribe(topics.DESCRIPTION, self._on_description)
        ports.subscribe(topics.SCENE, self._on_scene, Delivery.NEWEST)
        ports.every(_REPEAT_PERIOD, self._repeat)

    def servo_cp(self, side: Side, position: Point, rotation: Quaternion) -> None:
        """Send a tool's grasp frame to a pose in the trainer frame."""
        try:
            if not (self._scene and self._description):
                raise ValueError("the simulator has not started")
            roll = self._scene.tool(side).setpoint.roll
            self._aim(side, joints_for_frame(self._description, side, position, rotation, roll))
        except ValueError as error:
            self.warn(f"ignoring {side}/servo_cp: {error}")

    def warn(self, message: str) -> None:
        """Show a warning for a few seconds, so that a stream of mistakes does not flood the log."""
        if self._ports.steady() - self._warned > _WARNING_SECONDS:
            self._warned = self._ports.steady()
            self._ports.report(Level.WARN, message)

    def _on_servo_jp(
        self, side: Side, topic: str, names: tuple[str, ...], command: JointState
    ) -> None:
        try:
            self._aim(side, joints_in(command, side, names))
        except ValueError as error:
            self.warn(f"ignoring {topic}: {error}")

    def _aim(self, side: Side, joints: dict[str, float]) -> None:
        if not self._settings.accept_commands:
            raise ValueError("CRTK is read-only; start the trainer with --input external")
        self._targets[side].update(joints, self._ports.steady())
        self._command(side)

    def _command(self, side: Side) -> None:
        if not (self._scene and self._description):
            return
        if pose := self._targets[side].pursue(self._scene, self._description, self._ports.steady()):
            if side not in self._commands:  # until now, the topic was left to other nodes
                self._commands[side] = self._ports.publisher(topics.COMMAND[side])
            fractions = self._description.to_fractions(pose)
            self._commands[side].publish(ToolCommand.of(fractions, source=SOURCE))

    def _repeat(self) -> None:
        for side in Side:
            self._command(side)
        if self._ports.steady() - self._warned > _WARNING_SECONDS:
            self._ports.report(Level.OK, "running")

    def _on_description(self, description: Description) -> None:
        self._description = description

    def _on_scene(self, scene: Scene) -> None:
        before, self._scene = self._scene or scene, scene
        retried = before.directive.attempt not in (0, scene.directive.attempt)
        if retried or before.simulator_id != scene.simulator_id:
            for target in self._targets.values():
                target.forget()
        for (side, prefix, kind), publisher in self._states.items():
            if publisher.has_listeners():
                publisher.publish(_joint_state(before, scene, side, _GROUPS[prefix], kind))
        if self._description:
            for watcher in self.watchers:
                watcher(scene, self._description)


def _joint_state(
    before: Scene, scene: Scene, side: Side, names: tuple[str, ...], kind: str
) -> JointState:
    old: Joints = getattr(before.tool(side), kind)
    new: Joints = getattr(scene.tool(side), kind)
    # Scenes may have been skipped; the latest one's length stands for each of them.
    seconds = max(1, scene.step - before.step) * scene.duration or math.inf
    return JointState(
        stamp=stamp_of(scene, side),
        name=tuple(f"{side}_{name}" for name in names),
        position=tuple(getattr(new, name) for name in names),
        velocity=tuple((getattr(new, name) - getattr(old, name)) / seconds for name in names),
    )
