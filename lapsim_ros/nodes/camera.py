"""The `camera` process."""

import cv2
from sensor_msgs.msg import CompressedImage

from lapsim_ros.core import topics
from lapsim_ros.core.conversions.images import compressed_fields_of
from lapsim_ros.core.types.standard import Image
from lapsim_ros.nodes.parts.camera import CameraNode
from lapsim_ros.runtime.priority import keep_off_the_trackers_core
from lapsim_ros.runtime.ros.camera_feed import COMPRESSED_TOPIC
from lapsim_ros.runtime.ros.ports import RosPorts, qos
from lapsim_ros.runtime.ros.process import run_node
from lapsim_ros.vision.camera_settings import CameraSettings


class _RosCamera(CameraNode):
    """Also sends JPEG to whoever asks, as for another host, and knows its listeners by name."""

    _ports: RosPorts

    def __init__(self, ports: RosPorts, settings: CameraSettings) -> None:
        profile = qos(topics.CAMERA_IMAGE.delivery, sending=True)
        self._jpegs = ports.node.create_publisher(CompressedImage, COMPRESSED_TOPIC, profile)
        super().__init__(ports, settings)
        keep_off_the_trackers_core()

    def send(self, image: Image) -> None:
        if self._images.has_listeners():
            super().send(image)
        if self._jpegs.get_subscription_count():
            header = self._ports.converter.header(image.stamp, "camera")
            self._jpegs.publish(
                CompressedImage(header=header, **compressed_fields_of(image.pixels))
            )

    def tracker_listens(self) -> bool:
        """Look for a node that reads pictures and publishes hands; the viewer only reads them."""
        node = self._ports.node
        writers = node.get_publishers_info_by_topic(node.resolve_topic_name(topics.HANDS.name))
        trackers = {(writer.node_namespace, writer.node_name) for writer in writers}
        return any(
            (reader.node_namespace, reader.node_name) in trackers
            for topic in (topics.CAMERA_IMAGE.name, COMPRESSED_TOPIC)
            for reader in node.get_subscriptions_info_by_topic(node.resolve_topic_name(topic))
        )


def main() -> int:
    """Run the node."""
    cv2.setNumThreads(1)  # its workers would take the core that hand tracking needs
    return run_node("camera", CameraSettings, _RosCamera)


if __name__ == "__main__":
    raise SystemExit(main())
