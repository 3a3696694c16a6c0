import time

import cv2
import pytest
from rclpy.qos import QoSProfile, qos_profile_sensor_data
from sensor_msgs.msg import CompressedImage, Image

from lapsim_ros.core import topics
from lapsim_ros.core.conversions.images import JPEG_FORMAT, jpeg_of
from lapsim_ros.vision.capture import read_video

pytestmark = pytest.mark.graph

RELIABLE = QoSProfile(depth=1)
FRAME_PERIOD = 0.2


def drive(ros, message, profile, until):
    """Act as a camera driver that sends one unstamped picture again and again."""
    topic = "camera/image_raw" + ("/compressed" if isinstance(message, CompressedImage) else "")
    publisher = ros.ports.node.create_publisher(type(message), topic, profile)
    deadline = time.monotonic() + 90
    while not until():
        assert time.monotonic() < deadline
        publisher.publish(message)
        ros.spin(FRAME_PERIOD)
    ros.ports.node.destroy_publisher(publisher)


def test_it_follows_one_driver_after_another(ros, shared_data):
    pixels = next(read_video(shared_data / "hands" / "two_hands.mp4")).pixels
    tracked, health = ros.collect(topics.HANDS), ros.collect(topics.DIAGNOSTICS)
    tracker = ros.node("hand_tracker")

    def sees_both_at(width):
        return lambda: any(h.image_width == width and len(h.hands) == 2 for h in tracked)

    padded = cv2.copyMakeBorder(pixels[..., ::-1], 0, 0, 0, 8, cv2.BORDER_CONSTANT)
    bgr = Image(width=640, height=480, encoding="bgr8", step=648 * 3, data=padded.tobytes())
    drive(ros, bgr, qos_profile_sensor_data, until=sees_both_at(640))

    jpeg = CompressedImage(format=JPEG_FORMAT, data=jpeg_of(cv2.resize(pixels, (480, 360))))
    drive(ros, jpeg, RELIABLE, until=sees_both_at(480))

    depth = Image(width=2, height=2, encoding="16UC1", step=4, data=bytes(8))
    drive(ros, depth, RELIABLE, until=lambda: "'16UC1'" in health[-1].reports[0].message)

    grey = cv2.cvtColor(cv2.resize(pixels, (320, 240)), cv2.COLOR_RGB2GRAY)
    mono = Image(width=320, height=240, encoding="mono8", step=320, data=grey.tobytes())
    drive(ros, mono, RELIABLE, until=sees_both_at(320))

    assert all(hands.stamp > 0 for hands in tracked)
    tracker.terminate()
    assert ros.exit_code(tracker) == 0
