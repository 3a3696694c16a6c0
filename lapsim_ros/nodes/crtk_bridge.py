"""The `crtk_bridge` node: each tool under the da Vinci Research Kit's topic names."""

import math
from collections.abc import Callable
from functools import partial
from itertools import product
from typing import TYPE_CHECKING, Any

from lapsim_ros.core import topics
from lapsim_ros.core.conversions.convert import FIXED_FRAME
from lapsim_ros.core.geometry.urdf import make_urdf
from lapsim_ros.core.ports import Ports, Publisher
from lapsim_ros.core.topics import Delivery, Topic
from lapsim_ros.core.types.basics import Joints, Point, Quaternion, Side
from lapsim_ros.core.types.commands import ToolCommand
from lapsim_ros.core.types.description import Description
from lapsim_ros.core.types.health import Level
from lapsim_ros.core.types.model import Tool, with_tools
from lapsim_ros.core.types.scene import Plant, Scene
from lapsim_ros.core.types.servos import BridgeState
from lapsim_ros.core.types.standard import JointState, Reply
from lapsim_ros.core.types.task import Phase
from lapsim_ros.hardware.crtk import (
    ARM_JOINTS,
    JAW_JOINTS,
    OperatingState,
    Target,
    grasp_frame,
    joints_for_frame,
    joints_in,
    stamp_of,
)
from lapsim_ros.hardware.crtk_settings import CrtkBridgeSettings

if TYPE_CHECKING:
    from lapsim_ros.runtime.ros.ports import RosPorts

SOURCE = "crtk"
_GROUPS = {"": ARM_JOINTS, "jaw/": JAW_JOINTS}  # by the prefix of their topics
_VERBS = ("servo", "move")
_STATE_COMMANDS = {
    "enable": "ENABLED",
    "resume": "ENABLED",
    "disable": "DISABLED",
    "pause": "PAUSED",
}
_READ_ONLY = "CRTK is read-only; start the trainer with --input external"
_STEERABLE = (Phase.SETUP, Phase.READY, Phase.RUNNING)  # the first command ends the set-up
_STATE_PERIOD = 0.5  # s; the stock client does not ask for a latched state
_REPEAT_PERIOD = 1 / 30  # s
_WARNING_SECONDS = 5.0
_STATES_KEPT = 10


class CrtkBridgeNode:
    """Lets CRTK clients read and command the tools.

    It has the joint topics. Those that need ROS's messages attach to its methods and watchers.
    """

    def __init__(self, ports: Ports, settings: CrtkBridgeSettings) -> None:
        self.watchers: list[Callable[[Scene, Description], object]] = []
        self.state_watchers: list[Callable[[Side, OperatingState], object]] = []
        self.tools: tuple[Tool, ...] = ()  # in use, whose jaws place the grasp frames
        self._ports = ports
        self._settings = settings
        self._description: Description | None = None
        self._scene: Scene | None = None
        self._targets = {side: Target(side) for side in Side}
        self._commands: dict[Side, Publisher[ToolCommand]] = {}
        self._asked_states = dict.fromkeys(Side, "ENABLED")
        self._published_states: dict[Side, OperatingState] = {}
        self._phase = Phase.SETUP
        self._servos = BridgeState.DISABLED
        self._warned = -math.inf
        self._states = {
            (side, prefix, kind): ports.publisher(Topic(f"{side}/{prefix}{kind}_js", JointState))
            for side in Side
            for prefix in _GROUPS
            for kind in ("measured", "setpoint")
        }
        for side, prefix, verb in product(Side, _GROUPS, _VERBS):
            # Lossless, because each message may name different joints.
            topic = Topic(f"{side}/{prefix}{verb}_jp", JointState, Delivery.LOSSLESS)
            ports.subscribe(topic, partial(self._on_joints, side, prefix, verb))
        ports.subscribe(topics.TASK_STATUS, lambda new: setattr(self, "_phase", new.phase))
        ports.subscribe(topics.SERVO_STATE, lambda new: setattr(self, "_servos", new.state))
        ports.subscribe(topics.DESCRIPTION, self._on_description)
        ports.subscribe(topics.SCENE_MODEL, lambda new: setattr(self, "tools", new.tools))
        ports.subscribe(topics.SCENE, self._on_scene, Delivery.NEWEST)
        ports.every(_REPEAT_PERIOD, self._repeat)
        ports.every(_STATE_PERIOD, self._published_states.clear)

    def on_pose(self, side: Side, verb: str, position: Point, rotation: Quaternion) -> None:
        """Send a tool's grasp frame to a pose in the trainer frame."""
        try:
            if not (self._scene and self._description):
                raise ValueError("the simulator has not started")
            roll = self._scene.tool(side).setpoint.roll
            box = with_tools(self._description, self.tools)[side]
            joints = joints_for_frame(box, side, position, rotation, roll)
            self._set_target(side, verb, joints)
        except ValueError as error:
            self.warn(f"ignoring {side}/{verb}_cp: {error}")

    def on_state_command(self, side: Side, command: str) -> None:
        """Let clients command a tool, or not. This never enables or homes real servos."""
        if command in _STATE_COMMANDS and self._settings.accept_commands:
            self._asked_states[side] = _STATE_COMMANDS[command]
            if command == "disable" and self._is_real(side):
                self._ports.call(topics.DISABLE_SERVOS, self._on_disabled)
        if self._asked_states[side] != "ENABLED":
            self._targets[side].forget()
            if side in self._commands:
                self._commands[side].publish(ToolCommand.hold(source=SOURCE))
        state = self._operating_state(side)
        if command not in (*_STATE_COMMANDS, "home"):
            self.warn(f"ignoring {side}/state_command '{command}'; use enable, disable or pause")
        elif command in ("disable", "pause") and not self._settings.accept_commands:
            self.warn(f"ignoring {side}/state_command '{command}': {_READ_ONLY}")
        elif command == "home" and self._scene and not state.is_homed:
            self.warn(f"a script cannot home the {side} tool; see to it, and call servos/home")
        elif command == "enable" and self._is_real(side) and state.state != "ENABLED":
            self.warn(f"a script cannot enable the {side} tool; press F5, or call servos/enable")
        self._published_states.pop(side, None)
        self._publish_state(side)

    def warn(self, message: str) -> None:
        """Show a warning for a few seconds, so that a stream of mistakes does not flood the log."""
        if self._ports.steady() - self._warned > _WARNING_SECONDS:
            self._warned = self._ports.steady()
            self._ports.report(Level.WARN, message)

    def _on_joints(self, side: Side, prefix: str, verb: str, command: JointState) -> None:
        try:
            self._set_target(side, verb, joints_in(command, side, _GROUPS[prefix]))
        except ValueError as error:
            self.warn(f"ignoring {side}/{prefix}{verb}_jp: {error}")

    def _set_target(self, side: Side, verb: str, joints: dict[str, float]) -> None:
        if not self._settings.accept_commands:
            raise ValueError(_READ_ONLY)
        if self._asked_states[side] != "ENABLED":
            raise ValueError(f"the arm is {self._asked_states[side]}; enable it")
        self._targets[side].update(joints, self._ports.steady(), is_move=verb == "move")
        self._publish_state(side)
        self._command(side)

    def _on_disabled(self, reply: Reply) -> None:
        if not reply.success:
            self.warn(f"the servos were not disabled: {reply.message}")

    def _is_real(self, side: Side) -> bool:
        return self._scene is not None and self._scene.tool(side).plant is Plant.RIG

    def _operating_state(self, side: Side) -> OperatingState:
        if self._scene is None:
            return OperatingState("DISABLED")
        real, state = self._is_real(side), self._asked_states[side]
        if real and self._servos in (BridgeState.DISABLED, BridgeState.FAULT):
            state = self._servos.value
        else:
            unconfirmed = real and state == "DISABLED"  # until the servo bridge says so
            halted = state == "ENABLED" and self._phase not in _STEERABLE
            state = "PAUSED" if unconfirmed or halted else state
        is_homed = not real or self._scene.tool(side).rig.valid
        return OperatingState(state, is_homed, self._targets[side].is_busy)

    def _publish_state(self, side: Side) -> None:
        if (state := self._operating_state(side)) != self._published_states.get(side):
            self._published_states[side] = state
            for watcher in self.state_watchers:
                watcher(side, state)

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
            self._publish_state(side)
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
            for target in self._targets.values():
                if target.is_busy:
                    target.check_arrival(before, scene, self._description)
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


class _RosCrtkBridge:
    """Adds the topics of poses and the URDF, which exist only as ROS messages."""

    def __init__(self, ports: "RosPorts", settings: CrtkBridgeSettings) -> None:
        from geometry_msgs.msg import PoseStamped
        from std_msgs.msg import String

        from lapsim_ros.runtime.ros.ports import qos

        node, newest = ports.node, qos(Delivery.NEWEST)
        self._converter = ports.converter
        self._bridge = CrtkBridgeNode(ports, settings)
        self._bridge.watchers += [self._publish_poses, self._publish_urdf]
        self._poses = {
            (side, kind): node.create_publisher(PoseStamped, f"{side}/{kind}_cp", newest)
            for side in Side
            for kind in ("measured", "setpoint")
        }
        self._urdf = node.create_publisher(String, "robot_description", qos(Delivery.LATCHED))
        self._described: tuple[Description, Joints, tuple[Tool, ...]] | None = None
        self._namespace = node.get_namespace()
        for side, verb in product(Side, _VERBS):
            on_pose = partial(self._on_pose, side, verb)
            node.create_subscription(PoseStamped, f"{side}/{verb}_cp", on_pose, newest)
        _offer_operating_state(ports, self._bridge)

    def _on_pose(self, side: Side, verb: str, message: Any) -> None:
        frame, fixed = message.header.frame_id, self._converter.frame()
        if frame.lstrip("/") not in {"", FIXED_FRAME, fixed}:
            self._bridge.warn(f"ignoring {side}/{verb}_cp: its frame is '{frame}'; use '{fixed}'")
            return
        position = self._converter.to_signal(Point, message.pose.position)
        rotation = self._converter.to_signal(Quaternion, message.pose.orientation)
        self._bridge.on_pose(side, verb, position, rotation)

    def _publish_poses(self, scene: Scene, description: Description) -> None:
        for (side, kind), publisher in self._poses.items():
            if publisher.get_subscription_count():
                box = with_tools(description, self._bridge.tools)[side]
                frame = grasp_frame(box, side, getattr(scene.tool(side), kind))
                message = publisher.msg_type(header=self._converter.header(stamp_of(scene, side)))
                message.pose.position, message.pose.orientation = map(
                    self._converter.to_message, frame
                )
                publisher.publish(message)

    def _publish_urdf(self, scene: Scene, description: Description) -> None:
        if (described := (description, scene.max_rates, self._bridge.tools)) != self._described:
            self._described = described
            urdf = make_urdf(description, scene.max_rates, self._namespace, self._bridge.tools)
            self._urdf.publish(self._urdf.msg_type(data=urdf))


def _offer_operating_state(ports: "RosPorts", bridge: CrtkBridgeNode) -> None:
    """Add the two topics that need `crtk_msgs`, where it is installed."""
    from rclpy.qos import DurabilityPolicy, QoSProfile

    try:
        from crtk_msgs import msg
    except ImportError:
        return
    # A client that waits for a move must see it begin as well as end, so none may be skipped.
    kept = QoSProfile(depth=_STATES_KEPT, durability=DurabilityPolicy.TRANSIENT_LOCAL)
    node = ports.node
    publishers: dict[Side, Any] = {}

    def publish(side: Side, state: OperatingState) -> None:
        header = ports.converter.header(ports.now())
        publishers[side].publish(msg.OperatingState(header=header, **state._asdict()))

    def on_command(side: Side, command: Any) -> None:
        bridge.on_state_command(side, command.string)

    for side in Side:
        publishers[side] = node.create_publisher(
            msg.OperatingState, f"{side}/operating_state", kept
        )
        node.create_subscription(
            msg.StringStamped, f"{side}/state_command", partial(on_command, side), _STATES_KEPT
        )
    bridge.state_watchers.append(publish)
    ports.prepare_call(topics.DISABLE_SERVOS)


def main() -> int:
    """Run the node."""
    from lapsim_ros.runtime.ros.process import run_node

    return run_node("crtk_bridge", CrtkBridgeSettings, _RosCrtkBridge)


if __name__ == "__main__":
    raise SystemExit(main())
