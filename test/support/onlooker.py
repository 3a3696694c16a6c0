"""Print, for each scene, how old the left tool's command looks; `hold` if it has none."""

import contextlib

import rclpy
from rclpy.executors import ExternalShutdownException

from lapsim_ros.core import topics
from lapsim_ros.runtime.ros.ports import RosPorts


def say(scene):
    command = scene.left.command
    steering = command.valid and scene.directive.motion_allowed
    print(round(scene.stamp - command.stamp) if steering else "hold", flush=True)


rclpy.init()
node = rclpy.create_node("onlooker", namespace="lapsim")
RosPorts(node, "onlooker").subscribe(topics.SCENE, say)
with contextlib.suppress(ExternalShutdownException):
    rclpy.spin(node)
