"""Receive pictures from any ROS camera driver, however it sends them."""

from collections.abc import Callable
from typing import Any, NamedTuple

from rclpy.event_handler import SubscriptionEventCallbacks
from rclpy.qos import QoSProfile, ReliabilityPolicy
from sensor_msgs import msg as sensor_msgs

from lapsim_ros.core.conversions import images
from lapsim_ros.core.conversions.convert import seconds
from lapsim_ros.core.topics import CAMERA_IMAGE, CAMERA_JPEG
from lapsim_ros.core.types.standard import Image
from lapsim_ros.runtime.ros.ports import RosPorts

_LOOK_PERIOD = 0.25  # s between looks at who publishes


class _Transport(NamedTuple):
    topic: str
    message_type: Any
    decode: Callable[[Any], Any]


_RAW = _Transport(CAMERA_IMAGE.name, sensor_msgs.Image, images.pixels_of)
_COMPRESSED = _Transport(CAMERA_JPEG, sensor_msgs.CompressedImage, images.pixels_of_compressed)
_TRANSPORTS = {"auto": (_RAW, _COMPRESSED), "raw": (_RAW,), "compressed": (_COMPRESSED,)}


class CameraFeed:
    """Receives the newest picture, by a subscription that matches the present publisher.

    A reliable reader hears nothing from a best-effort driver, while a best-effort reader loses
    most large pictures from a driver with default buffers. So this follows the publisher.
    """

    def __init__(
        self,
        ports: RosPorts,
        on_image: Callable[[Image], object],
        on_unreadable: Callable[[str], object] = lambda _cause: None,
        transport: str = "auto",
    ) -> None:
        """Listen by a `transport`: raw, compressed, or auto for the first that is published."""
        self._node = ports.node
        self._on_image = on_image
        self._on_unreadable = on_unreadable
        self._transports = _TRANSPORTS[transport]
        self._choice = (self._transports[0], ReliabilityPolicy.RELIABLE)
        self._subscription = self._subscribe()
        ports.every(_LOOK_PERIOD, self._follow_publishers)

    def _follow_publishers(self) -> None:
        choice = next(filter(None, map(self._offer_on, self._transports)), self._choice)
        if choice != self._choice:
            self._node.destroy_subscription(self._subscription)
            self._choice = choice
            self._subscription = self._subscribe()

    def _offer_on(self, transport: _Transport) -> tuple[_Transport, Any] | None:
        topic = self._node.resolve_topic_name(transport.topic)
        publishers = self._node.get_publishers_info_by_topic(topic)
        if not publishers:
            return None
        reliable = all(p.qos_profile.reliability == ReliabilityPolicy.RELIABLE for p in publishers)
        return transport, ReliabilityPolicy.RELIABLE if reliable else ReliabilityPolicy.BEST_EFFORT

    def _subscribe(self) -> Any:
        transport, reliability = self._choice

        def on_message(message: Any) -> None:
            try:
                pixels = transport.decode(message)
            except ValueError as error:
                self._on_unreadable(str(error))
            else:
                self._on_image(Image(stamp=seconds(message.header.stamp), pixels=pixels))

        return self._node.create_subscription(
            transport.message_type,
            transport.topic,
            on_message,
            QoSProfile(depth=1, reliability=reliability),
            # No warning of a mismatch that the next look will put right.
            event_callbacks=SubscriptionEventCallbacks(use_default_callbacks=False),
        )
