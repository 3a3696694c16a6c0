"""Publish a camera's pictures as JPEG."""

import array

from sensor_msgs.msg import CompressedImage

from lapsim_ros.core import topics
from lapsim_ros.core.conversions.images import JPEG_FORMAT
from lapsim_ros.runtime.ros.ports import RosPorts, qos


class JpegPublisher:
    """Sends on `camera/image_raw/compressed`, from any thread."""

    def __init__(self, ports: RosPorts) -> None:
        self._converter = ports.converter
        profile = qos(topics.CAMERA_IMAGE.delivery, sending=True)
        self._publisher = ports.node.create_publisher(CompressedImage, topics.CAMERA_JPEG, profile)

    def has_listeners(self) -> bool:
        """Tell whether a picture is worth encoding."""
        return bool(self._publisher.get_subscription_count())

    def publish(self, jpeg: bytes, stamp: float) -> None:
        """Send a picture, stamped at its capture."""
        header, data = self._converter.header(stamp, "camera"), array.array("B", jpeg)
        self._publisher.publish(CompressedImage(header=header, format=JPEG_FORMAT, data=data))
