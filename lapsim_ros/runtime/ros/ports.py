"""`Ports` on an rclpy node."""

import importlib
import time
from collections.abc import Callable, Mapping
from typing import Any, Generic, TypeVar

from rcl_interfaces.srv import SetParametersAtomically
from rclpy.clock import Clock, ClockType
from rclpy.duration import Duration
from rclpy.event_handler import SubscriptionEventCallbacks
from rclpy.node import Node
from rclpy.parameter import Parameter
from rclpy.qos import DurabilityPolicy, QoSProfile
from std_srvs.srv import Trigger

from lapsim_ros.core.conversions.cdr import Codec
from lapsim_ros.core.conversions.convert import Converter, message_type
from lapsim_ros.core.conversions.message_types import is_own
from lapsim_ros.core.ports import Ports, Publisher
from lapsim_ros.core.topics import SETTINGS, Delivery, Topic
from lapsim_ros.core.types.health import Level
from lapsim_ros.core.types.standard import Reply
from lapsim_ros.runtime.ros.waiting import PolledGroup, waiting_messages

T = TypeVar("T")

_LOSSLESS_DEPTH = 1000  # about 15 s of scenes
_SETTINGS_DEPTH = 64  # one for each node, and to spare
_WARNING_PERIOD = 5.0  # s
_PEER_TIMEOUT = 0.3


def message_class(type_name: str) -> Any:
    """Import the generated class for a type such as `std_msgs/msg/Bool`."""
    module, _, name = type_name.rpartition("/")
    return getattr(importlib.import_module(module.replace("/", ".")), name)


def qos(delivery: Delivery, *, sending: bool = False) -> QoSProfile:
    """Return the reliable QoS for a delivery.

    A lossless sender keeps its history for a recorder that starts late, while a lossless reader
    asks for none, so that a lab's plain publisher matches it too.
    """
    lossless = delivery is Delivery.LOSSLESS
    keeps = delivery is Delivery.LATCHED or (lossless and sending)
    return QoSProfile(
        depth=_LOSSLESS_DEPTH if lossless else 1,
        durability=DurabilityPolicy.TRANSIENT_LOCAL if keeps else DurabilityPolicy.VOLATILE,
    )


def _travels_as_bytes(topic: Topic[Any]) -> bool:
    """Tell whether to skip rclpy's message classes, which take up to seven times as long."""
    return is_own(message_type(topic.signal))


class _Publisher(Generic[T]):
    def __init__(self, publisher: Any, encode: Callable[[T], Any]) -> None:
        self._publisher = publisher
        self._encode = encode

    def publish(self, signal: T) -> None:
        self._publisher.publish(self._encode(signal))

    def has_listeners(self) -> bool:
        return bool(self._publisher.get_subscription_count())


class RosPorts(Ports):
    """Real topics, timers and services. `node` is there for what only ROS can do."""

    def __init__(self, node: Node, name: str) -> None:
        """Wrap a node. `name` is its role in the graph, whatever ROS calls it."""
        super().__init__(name)
        self.node = node
        self.converter = Converter(message_class, node.get_namespace())
        self._codec = Codec(node.get_namespace())
        self._steady_clock = Clock(clock_type=ClockType.STEADY_TIME)
        self._simulated = bool(node.get_parameter("use_sim_time").value)
        self._simulated_last = 0.0
        self._simulated_elapsed = 0.0
        self._clients: dict[str, Any] = {}
        self._latched: list[Any] = []
        self._batch_group: PolledGroup | None = None
        self._batched: list[Any] = []

    def now(self) -> float:
        """Return ROS time."""
        return float(self.node.get_clock().now().nanoseconds) / 1e9

    def steady(self) -> float:
        """Return monotonic time; under `use_sim_time`, the sum of `/clock`'s forward steps."""
        if not self._simulated:
            return time.monotonic()
        now = self.now()
        if self._simulated_last:
            self._simulated_elapsed += max(0.0, now - self._simulated_last)
        self._simulated_last = now
        return self._simulated_elapsed

    def publisher(self, topic: Topic[T]) -> Publisher[T]:
        """Create a publisher."""
        kind = message_class(message_type(topic.signal))
        publisher = self.node.create_publisher(kind, topic.name, qos(topic.delivery, sending=True))
        if topic.delivery is Delivery.LATCHED and topic is not SETTINGS:
            self._latched.append(publisher)
        encode = self._codec.encode if _travels_as_bytes(topic) else self.converter.to_message
        return _Publisher(publisher, encode)

    def subscribe(
        self, topic: Topic[T], callback: Callable[[T], object], delivery: Delivery | None = None
    ) -> None:
        """Create a subscription that drops, with a warning, messages that make no sense."""
        profile = qos(delivery or topic.delivery)
        if topic is SETTINGS:
            profile.depth = _SETTINGS_DEPTH
        kind = message_class(message_type(topic.signal))
        subscription = self.node.create_subscription(
            kind,
            topic.name,
            self.decoding(topic, callback),
            profile,
            raw=_travels_as_bytes(topic),
            callback_group=self._batch_group,
            # Its event handlers would wake the executor for each message all the same.
            event_callbacks=SubscriptionEventCallbacks(use_default_callbacks=not self._batch_group),
        )
        if self._batch_group:
            self._batched.append(subscription)

    def read_in_batches(self, period: float, then: Callable[[], object] = lambda: None) -> None:
        """Read later subscriptions each `period` seconds, instead of waking for every message.

        `then` follows each batch. On a timer of its own it would see messages up to a period old.
        """

        def read() -> None:
            self._read_batch()
            then()

        self._batch_group = PolledGroup()
        self.every(period, read)

    def _read_batch(self) -> None:
        for subscription in self._batched:
            for message, _ in waiting_messages(subscription, subscription.qos_profile.depth):
                subscription.callback(message)

    def decoding(self, topic: Topic[T], callback: Callable[[T], object]) -> Callable[[Any], None]:
        """Turn a callback for signals into one for what a subscription to the topic receives."""
        decode = self._codec.decode if _travels_as_bytes(topic) else self.converter.to_signal

        def on_message(message: Any) -> None:
            try:
                signal = decode(topic.signal, message)
            except ValueError as error:
                self.node.get_logger().warning(
                    f"ignoring a message on {topic.name}: {error}",
                    throttle_duration_sec=_WARNING_PERIOD,
                )
            else:
                callback(signal)

        return on_message

    def count_publishers(self, topic: Topic[Any]) -> int:
        """Ask the middleware."""
        return int(self.node.count_publishers(self.node.resolve_topic_name(topic.name)))

    def every(self, period: float, callback: Callable[[], object]) -> None:
        """Create a timer on the steady clock, which no clock jump or paused bag can stall."""
        self.node.create_timer(period, callback, clock=self._steady_clock)

    def serve(self, service: str, handler: Callable[[], Reply]) -> None:
        """Create a service."""

        def on_request(_request: Any, response: Any) -> Any:
            self._read_batch()
            reply = handler()
            response.success, response.message = reply.success, reply.message
            return response

        self.node.create_service(Trigger, service, on_request)

    def prepare_call(self, service: str) -> None:
        """Create a service's client early, so that it has found its server by the first call."""
        if service not in self._clients:
            self._clients[service] = self.node.create_client(Trigger, service)

    def call(self, service: str, on_reply: Callable[[Reply], object]) -> None:
        """Call a service."""
        self.prepare_call(service)
        client = self._clients[service]
        if not client.wait_for_service(timeout_sec=_PEER_TIMEOUT):
            on_reply(Reply.unavailable(service))
            return
        client.call_async(Trigger.Request()).add_done_callback(
            lambda done: on_reply(Reply(done.result().success, done.result().message))
        )

    def prepare_to_set(self, node: str) -> Any:
        """Create the client for another node's parameters early, and return it."""
        service = f"{node}/set_parameters_atomically"
        if service not in self._clients:
            self._clients[service] = self.node.create_client(SetParametersAtomically, service)
        return self._clients[service]

    def set_parameters(
        self,
        node: str,
        values: Mapping[str, object],
        on_reply: Callable[[Reply], object] = lambda _reply: None,
    ) -> None:
        """Set parameters, as `ros2 param set` does."""
        changes = [Parameter(name, value=value) for name, value in values.items()]

        def answer(result: Any) -> None:
            on_reply(Reply(result.successful, result.reason))

        if node == self.name:
            answer(self.node.set_parameters_atomically(changes))
        elif (client := self.prepare_to_set(node)).wait_for_service(timeout_sec=_PEER_TIMEOUT):
            request = SetParametersAtomically.Request(
                parameters=[change.to_parameter_msg() for change in changes]
            )
            client.call_async(request).add_done_callback(lambda done: answer(done.result().result))
        else:
            on_reply(Reply.unavailable(f"the parameters of {node}"))

    def log(self, message: str, level: Level = Level.OK) -> None:
        """Write to the node's logger."""
        logger = self.node.get_logger()
        # rclpy ties a severity to each call site, so these cannot share one.
        if level is Level.OK:
            logger.info(message)
        elif level is Level.WARN:
            logger.warning(message)
        else:
            logger.error(message)

    def flush(self) -> None:
        """Give the last latched messages, such as a result, a moment to arrive."""
        for publisher in self._latched:
            publisher.wait_for_all_acked(Duration(seconds=_PEER_TIMEOUT))
