"""For `lapsim stop`: ask a bridge to stop, by service and by topic, until it reports FAULT."""

import os
import time
from typing import Any, Self

import rclpy
from rclpy.exceptions import InvalidNamespaceException
from rclpy.executors import SingleThreadedExecutor
from rclpy.signals import SignalHandlerOptions
from std_msgs.msg import Bool
from std_srvs.srv import Trigger

from lapsim_ros.core import topics
from lapsim_ros.core.errors import LapsimError
from lapsim_ros.core.types.servos import BridgeState
from lapsim_ros.msg import ServoState
from lapsim_ros.runtime.ros.deadline import exit_if_stuck
from lapsim_ros.runtime.transport import domain_id

_REPEAT_PERIOD = 0.05  # s
_TEARDOWN_SECONDS = 2


class StopClient:
    """Stops a trainer's servos, as a short-lived node in its namespace."""

    def __init__(self, namespace: str) -> None:
        self._context = rclpy.Context()
        rclpy.init(args=[], context=self._context, signal_handler_options=SignalHandlerOptions.NO)
        try:
            self._node = rclpy.create_node(
                f"_stop_{os.getpid()}",
                namespace=f"/{namespace.strip('/')}",
                context=self._context,
                enable_rosout=False,
                start_parameter_services=False,
            )
        except InvalidNamespaceException:
            raise LapsimError(f"'{namespace}' is no ROS namespace; check --namespace") from None
        self._fault = ""
        self._estop = self._node.create_publisher(Bool, topics.ESTOP.name, 1)
        self._service = self._node.create_client(Trigger, topics.STOP_SERVOS)
        # Not the latched state: only one that is sent from now on shows that the bridge is alive.
        self._node.create_subscription(ServoState, topics.SERVO_STATE.name, self._on_state, 1)
        self._executor = SingleThreadedExecutor(context=self._context)
        self._executor.add_node(self._node)

    def __enter__(self) -> Self:
        return self

    def __exit__(self, *_exception: object) -> None:
        with exit_if_stuck(_TEARDOWN_SECONDS, 0 if self._fault else 1):
            self._node.destroy_node()
            self._context.try_shutdown()

    def request_stop(self, seconds: float) -> str:
        """Keep asking for some time. Return the fault's reason once there is one."""
        end = time.monotonic() + seconds
        while not self._fault and time.monotonic() < end:
            self._estop.publish(Bool(data=True))
            if self._service.service_is_ready():
                self._service.call_async(Trigger.Request())
            repeat = time.monotonic() + _REPEAT_PERIOD
            while (left := repeat - time.monotonic()) > 0:
                self._executor.spin_once(left)
        return self._fault

    def why_unanswered(self) -> str:
        """Say what the graph shows of bridges."""
        ours, ending = self._node.get_namespace(), f"/{topics.SERVO_STATE.name}"
        found = sorted(
            name.removesuffix(ending) or "/"
            for name, _ in self._node.get_topic_names_and_types()
            if name.endswith(ending) and self._node.count_publishers(name)
        )
        if ours in found:
            return f"the servo bridge in {ours} does not answer"
        if found:
            return f"there is no servo bridge in {ours}; try --namespace {found[0]}"
        return (
            f"no servo bridge was found in {ours} on ROS domain {domain_id(os.environ)}; "
            "check ROS_DOMAIN_ID, and add --network if it runs on another host"
        )

    def _on_state(self, state: Any) -> None:
        if state.state == BridgeState.FAULT:
            self._fault = state.reason or "no reason given"
