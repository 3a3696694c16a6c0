"""The `crtk_bridge` executable, with the topics of poses, the operating state and the URDF."""

from functools import partial
from itertools import product
from typing import Any

from geometry_msgs.msg import PoseStamped
from rclpy.qos import DurabilityPolicy, QoSProfile
from std_msgs.msg import String

from lapsim_ros.core.conversions.convert import FIXED_FRAME
from lapsim_ros.core.geometry.urdf import make_urdf
from lapsim_ros.core.topics import DISABLE_SERVOS, Delivery
from lapsim_ros.core.types.basics import Joints, Point, Quaternion, Side
from lapsim_ros.core.types.description import Description
from lapsim_ros.core.types.scene import Scene
from lapsim_ros.hardware.crtk import OperatingState, grasp_frame, stamp_of
from lapsim_ros.hardware.crtk_settings import CrtkBridgeSettings
from lapsim_ros.nodes.parts.crtk_bridge import VERBS, CrtkBridgeNode
from lapsim_ros.runtime.ros.ports import RosPorts, qos
from lapsim_ros.runtime.ros.process import run_node

_STATES_KEPT = 10


class _RosCrtkBridge:
    def __init__(self, ports: RosPorts, settings: CrtkBridgeSettings) -> None:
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
        self._described: tuple[Description, Joints] | None = None
        self._namespace = node.get_namespace()
        for side, verb in product(Side, VERBS):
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
                frame = grasp_frame(description, side, getattr(scene.tool(side), kind))
                message = PoseStamped(header=self._converter.header(stamp_of(scene, side)))
                message.pose.position, message.pose.orientation = map(
                    self._converter.to_message, frame
                )
                publisher.publish(message)

    def _publish_urdf(self, scene: Scene, description: Description) -> None:
        if self._described != (description, scene.max_rates):
            self._described = description, scene.max_rates
            self._urdf.publish(String(data=make_urdf(*self._described, self._namespace)))


def _offer_operating_state(ports: RosPorts, bridge: CrtkBridgeNode) -> None:
    """Add the two topics that need `crtk_msgs`, where it is installed."""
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
    ports.prepare_call(DISABLE_SERVOS)


def main() -> int:
    """Run the node."""
    return run_node("crtk_bridge", CrtkBridgeSettings, _RosCrtkBridge)


if __name__ == "__main__":
    raise SystemExit(main())
