"""Keep calling `servos/enable` in each namespace given, and print those that have answered."""

import contextlib
import sys

import rclpy
from rclpy.executors import ExternalShutdownException
from std_srvs.srv import Trigger

from lapsim_ros.core import topics


def call():
    for namespace, client in clients.items():
        if client.service_is_ready():
            answer = client.call_async(Trigger.Request())
            answer.add_done_callback(lambda _, name=namespace: print(name, flush=True))


rclpy.init()
node = rclpy.create_node("caller")
clients = {
    namespace: node.create_client(Trigger, f"/{namespace}/{topics.ENABLE_SERVOS}")
    for namespace in sys.argv[1:]
}
node.create_timer(0.1, call)
with contextlib.suppress(ExternalShutdownException):
    rclpy.spin(node)
