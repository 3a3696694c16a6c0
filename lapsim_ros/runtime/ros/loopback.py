"""For `lapsim doctor`: pass a camera-sized picture from one process to another."""

import multiprocessing
import os
import time
import uuid

import rclpy
from rclpy.node import Node
from rclpy.qos import qos_profile_sensor_data
from rclpy.utilities import get_rmw_implementation_identifier
from sensor_msgs.msg import Image

from lapsim_ros.core.errors import LapsimError
from lapsim_ros.msg import ToolCommand
from lapsim_ros.runtime.transport import transport_environment

_PICTURE_BYTES = 640 * 480 * 3
_PERIOD_SECONDS = 0.1
_TIMEOUT = 15.0


def exchange_picture(fix: str) -> str:
    """Return the name of the middleware, once it has delivered a picture. Otherwise give `fix`."""
    topic = f"_lapsim_doctor_{uuid.uuid4().hex}"
    os.environ.update(transport_environment(os.environ, pictures=True))
    rclpy.init(args=[])
    node = Node("_lapsim_doctor")
    node.create_publisher(ToolCommand, f"{topic}_command", 1)  # loads our own messages' libraries
    received: list[Image] = []
    node.create_subscription(Image, topic, received.append, qos_profile_sensor_data)
    sender = multiprocessing.get_context("spawn").Process(target=_send, args=(topic,))
    sender.start()
    deadline = time.monotonic() + _TIMEOUT
    while not received and time.monotonic() < deadline:
        rclpy.spin_once(node, timeout_sec=_PERIOD_SECONDS)
    sender.terminate()
    sender.join()
    node.destroy_node()
    rclpy.try_shutdown()
    middleware = get_rmw_implementation_identifier()
    if not received:
        raise LapsimError(f"{middleware} delivered no picture between two processes; {fix}")
    return f"{middleware} passes pictures between processes"


def _send(topic: str) -> None:
    rclpy.init(args=[])
    node = Node("_lapsim_doctor_sender")
    publisher = node.create_publisher(Image, topic, 1)
    picture = Image()
    picture.data.frombytes(bytes(_PICTURE_BYTES))
    deadline = time.monotonic() + _TIMEOUT
    while rclpy.ok() and time.monotonic() < deadline:
        publisher.publish(picture)
        time.sleep(_PERIOD_SECONDS)
    node.destroy_node()
