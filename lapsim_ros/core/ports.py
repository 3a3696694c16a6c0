"""What a node's wiring may ask of whatever runs it: rclpy, or the in-process scheduler."""

from abc import ABC, abstractmethod
from collections.abc import Callable, Mapping
from typing import Any, Protocol, TypeVar

from lapsim_ros.core.topics import Delivery, Topic
from lapsim_ros.core.types.health import Level, NodeHealth
from lapsim_ros.core.types.standard import Reply

T = TypeVar("T")
T_contra = TypeVar("T_contra", contravariant=True)


class Publisher(Protocol[T_contra]):
    """The sending end of a topic."""

    def publish(self, signal: T_contra) -> None:
        """Send a signal."""

    def has_listeners(self) -> bool:
        """Tell whether anyone subscribes, so that costly signals are made only on demand."""


class Ports(ABC):
    """One node's connections. All callbacks run on one thread."""

    def __init__(self, name: str) -> None:
        """Start healthy, with nothing to do at shutdown."""
        self.name = name
        self.health = NodeHealth(node=name, level=Level.OK, message="running")
        self.finished = False
        self.settings_checks: list[Callable[[Any], None]] = []
        self.settings_callbacks: list[Callable[[Any], None]] = []
        self.heartbeat_callbacks: list[Callable[[], None]] = []
        self.shutdown_conditions: list[Callable[[], bool]] = []
        self.shutdown_callbacks: list[Callable[[], None]] = []

    @abstractmethod
    def now(self) -> float:
        """Return the time for stamps, in seconds. It may jump, and differs between hosts."""

    @abstractmethod
    def steady(self) -> float:
        """Return the time for ages and durations, in seconds. It never goes back."""

    @abstractmethod
    def publisher(self, topic: Topic[T]) -> Publisher[T]:
        """Open a topic for sending."""

    @abstractmethod
    def subscribe(
        self, topic: Topic[T], callback: Callable[[T], object], delivery: Delivery | None = None
    ) -> None:
        """Listen to a topic. `delivery` overrides the topic's own for this reader."""

    @abstractmethod
    def count_publishers(self, topic: Topic[Any]) -> int:
        """Return how many publishers a topic has. A killed one lingers for some seconds."""

    @abstractmethod
    def every(self, period: float, callback: Callable[[], object]) -> None:
        """Call back each `period` seconds."""

    @abstractmethod
    def serve(self, service: str, handler: Callable[[], Reply]) -> None:
        """Offer a `Trigger` service."""

    @abstractmethod
    def call(self, service: str, on_reply: Callable[[Reply], object]) -> None:
        """Call a `Trigger` service without waiting. One that nobody offers refuses."""

    @abstractmethod
    def set_parameters(
        self,
        node: str,
        values: Mapping[str, object],
        on_reply: Callable[[Reply], object] = lambda _reply: None,
    ) -> None:
        """Change `live` parameters of a node, all or none. This node's own change at once."""

    @abstractmethod
    def log(self, message: str, level: Level = Level.OK) -> None:
        """Tell the person at the terminal."""

    def report(self, level: Level, message: str, **values: object) -> None:
        """Set what `/diagnostics` says of this node. A new warning or error is logged too."""
        if level is not Level.OK and message != self.health.message:
            self.log(message, level)
        details = tuple((key, str(value)) for key, value in values.items())
        self.health = NodeHealth(node=self.name, level=level, message=message, values=details)

    def send_heartbeat(self) -> None:
        """Put the latest report on `/diagnostics` now, ahead of the next regular heartbeat."""
        for callback in self.heartbeat_callbacks:
            callback()

    def on_settings(self, callback: Callable[[Any], None]) -> None:
        """Receive the node's whole settings each time a `live` parameter changes."""
        self.settings_callbacks.append(callback)

    def check_settings(self, check: Callable[[Any], None]) -> None:
        """See the settings that a change would give, and refuse it by raising `LapsimError`."""
        self.settings_checks.append(check)

    def finish(self) -> None:
        """End the whole run in good order, as when a video ends or the window closes."""
        self.finished = True

    def delay_shutdown(self, until: Callable[[], bool]) -> None:
        """At shutdown, keep receiving for a few seconds at most, until the condition holds."""
        self.shutdown_conditions.append(until)

    def on_shutdown(self, callback: Callable[[], None]) -> None:
        """Run a callback last of all, also after a crash. It may still publish."""
        self.shutdown_callbacks.append(callback)
