"""A node that notes when messages arrive, for the benchmark.

The middleware stamps each arrival, so the queues can be read at leisure, and the measurement takes
next to nothing from what it measures.
"""

import struct
from collections import defaultdict
from typing import Any, NamedTuple, Self

import rclpy
from rclpy.qos import QoSProfile
from rclpy.serialization import deserialize_message
from rclpy.signals import SignalHandlerOptions

from lapsim_ros.core import topics
from lapsim_ros.core.conversions.convert import Converter, message_type
from lapsim_ros.core.topics import Topic
from lapsim_ros.runtime.ros.ports import message_class
from lapsim_ros.runtime.ros.waiting import knows_arrivals, waiting_messages

_QUEUE_DEPTH = 2000
_STAMP = struct.Struct("<4xiI")  # what every stamped message begins with


class Arrival(NamedTuple):
    """When a message came, and the stamp in its header, in seconds; and its size in bytes."""

    time: float
    stamp: float
    size: int


class Stopwatch:
    """Times the `timed` topics, and keeps the signals of the `read` ones."""

    def __init__(self, namespace: str, timed: list[Topic[Any]], read: list[Topic[Any]]) -> None:
        self.arrivals: dict[Topic[Any], list[Arrival]] = defaultdict(list)
        self.signals: dict[Topic[Any], list[Any]] = defaultdict(list)
        self._read = read
        self._stamp = "received_timestamp" if knows_arrivals() else "source_timestamp"
        self._converter = Converter(message_class, namespace)
        self._context = rclpy.Context()
        rclpy.init(args=[], context=self._context, signal_handler_options=SignalHandlerOptions.NO)
        self._node = rclpy.create_node("stopwatch", namespace=namespace, context=self._context)
        self._subscriptions = {topic: self._subscribe(topic) for topic in (*timed, *read)}

    def __enter__(self) -> Self:
        return self

    def __exit__(self, *_: object) -> None:
        self._node.destroy_node()
        self._context.try_shutdown()

    def drain(self) -> None:
        """Take all that has come since the last call."""
        for topic, subscription in self._subscriptions.items():
            for data, info in waiting_messages(subscription, _QUEUE_DEPTH):
                whole, nanoseconds = _STAMP.unpack_from(data)
                time, stamp = info[self._stamp] / 1e9, whole + nanoseconds / 1e9
                self.arrivals[topic].append(Arrival(time, stamp, len(data)))
                if topic in self._read:
                    message = deserialize_message(data, subscription.msg_type)
                    self.signals[topic].append(self._converter.to_signal(topic.signal, message))

    def _subscribe(self, topic: Topic[Any]) -> Any:
        depth = 30 if topic is topics.ENDOSCOPE_IMAGE else _QUEUE_DEPTH
        kind = message_class(message_type(topic.signal))
        return self._node.create_subscription(
            kind, topic.name, lambda _: None, QoSProfile(depth=depth), raw=True
        )
