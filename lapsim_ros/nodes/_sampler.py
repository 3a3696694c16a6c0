"""Read fast topics once a frame, instead of waking for every message."""

from collections.abc import Callable
from typing import Any, TypeVar

from rclpy.callback_groups import CallbackGroup

from lapsim_ros.graph.topics import Delivery, Topic
from lapsim_ros.nodes._ports import RosPorts, message_class, qos
from lapsim_ros.wire.convert import message_type

T = TypeVar("T")


class Sampler(CallbackGroup):
    """A callback group whose subscriptions each run once for every call of `sample`."""

    def __init__(self, ports: RosPorts) -> None:
        super().__init__()
        self._ports = ports
        self._taken: set[Any] = set()
        self._then: Callable[[], object] = lambda: None
        # The executor serves ready subscriptions before guard conditions.
        self._sampled = ports.node.create_guard_condition(lambda: self._then())  # noqa: PLW0108

    def subscribe(self, topic: Topic[T], callback: Callable[[T], object]) -> None:
        """Listen to the newest of a topic."""
        self._ports.node.create_subscription(
            message_class(message_type(topic.signal)),
            topic.name,
            self._ports.decoding(topic, callback),
            qos(Delivery.NEWEST),
            callback_group=self,
        )

    def sample(self, then: Callable[[], object]) -> None:
        """Take the newest of each topic, and then call back."""
        self._taken.clear()
        self._then = then
        self._sampled.trigger()

    def can_execute(self, entity: Any) -> bool:
        """Admit a subscription that has not run since the last `sample`."""
        return entity not in self._taken

    def beginning_execution(self, entity: Any) -> bool:
        """Let a subscription run, and count that as its turn."""
        admitted = self.can_execute(entity)
        self._taken.add(entity)
        return admitted

    def ending_execution(self, entity: Any) -> None:
        """Do nothing, since a turn is given back only by `sample`."""
