"""Run nodes in one process on a virtual clock: as fast as they go, and the same every time."""

import heapq
import logging
from collections import defaultdict, deque
from collections.abc import Callable, Mapping
from dataclasses import dataclass, field
from functools import partial
from typing import Any, Generic, TypeVar

from lapsim_ros.core.errors import LapsimError
from lapsim_ros.core.parameters import build, flatten
from lapsim_ros.core.ports import Ports, Publisher
from lapsim_ros.core.topics import Delivery, Topic
from lapsim_ros.core.types.health import Level
from lapsim_ros.core.types.standard import Reply
from lapsim_ros.runtime.announce import Announcer

T = TypeVar("T")
SettingsT = TypeVar("SettingsT")

_FIRST_STAMP = 1000.0  # s; any fixed time but zero, which means "no stamp"
_NANOSECONDS = 1_000_000_000
_LOG_LEVELS = {Level.OK: logging.INFO, Level.WARN: logging.WARNING}
_logger = logging.getLogger("lapsim")


def _lists() -> dict[str, list[Any]]:
    return defaultdict(list)


@dataclass
class _Shared:
    """What all nodes of a scheduler have in common."""

    time_ns: int = 0
    timers: list[tuple[int, int, int, Callable[[], object]]] = field(default_factory=list)
    pending: deque[Callable[[], object]] = field(default_factory=deque)
    taps: list[Callable[[Topic[Any], Any], object]] = field(default_factory=list)
    subscribers: dict[str, list[Callable[[Any], object]]] = field(default_factory=_lists)
    publishers: dict[str, list["_Publisher[Any]"]] = field(default_factory=_lists)
    services: dict[str, Callable[[], Reply]] = field(default_factory=dict)
    settings: dict[str, tuple[Ports, Any]] = field(default_factory=dict)  # by node


class Scheduler:
    """Runs nodes on a virtual clock.

    It delivers every signal in order and at once, then moves the clock to the next timer.
    """

    def __init__(self) -> None:
        """Start with no nodes, at time zero."""
        self._shared = _Shared()
        self._nodes: list[Ports] = []

    @property
    def elapsed(self) -> float:
        """Virtual seconds since the start."""
        return self._shared.time_ns / _NANOSECONDS

    @property
    def finished(self) -> bool:
        """Whether a node has ended the run."""
        return any(node.finished for node in self._nodes)

    def ports(self, name: str) -> Ports:
        """Return bare connections, as for a test that watches or feeds the graph."""
        self._nodes.append(_Ports(name, self._shared))
        return self._nodes[-1]

    def add(self, name: str, wiring: Callable[[Ports, SettingsT], T], settings: SettingsT) -> T:
        """Start a node."""
        ports = self.ports(name)
        self._shared.settings[name] = ports, settings
        node = wiring(ports, settings)
        Announcer(ports, settings)
        return node

    def tap(self, callback: Callable[[Topic[Any], Any], object]) -> None:
        """See every signal from now on, with its topic, before its subscribers do."""
        self._shared.taps.append(callback)

    def run(self, seconds: float, until: Callable[[], bool] = lambda: False) -> None:
        """Run for some virtual seconds, or until a node finishes or the condition holds."""
        shared, timers = self._shared, self._shared.timers
        end_ns = shared.time_ns + round(seconds * _NANOSECONDS)
        self._deliver()
        while not (self.finished or until()):
            if not timers or timers[0][0] > end_ns:
                shared.time_ns = end_ns
                return
            shared.time_ns, order, period_ns, callback = timers[0]
            heapq.heapreplace(timers, (shared.time_ns + period_ns, order, period_ns, callback))
            callback()
            self._deliver()

    def shut_down(self) -> None:
        """Stop every node; those that wait for the others' last words go last."""
        self._deliver()
        for node in sorted(self._nodes, key=lambda node: bool(node.shutdown_conditions)):
            while node.shutdown_callbacks:
                node.shutdown_callbacks.pop(0)()
            self._deliver()

    def _deliver(self) -> None:
        while self._shared.pending:
            self._shared.pending.popleft()()


@dataclass
class _Publisher(Generic[T]):
    topic: Topic[T]
    shared: _Shared
    last: T | None = None

    def publish(self, signal: T) -> None:
        shared = self.shared
        self.last = signal
        shared.pending.extend(partial(tap, self.topic, signal) for tap in shared.taps)
        callbacks = shared.subscribers[self.topic.name]
        shared.pending.extend(partial(callback, signal) for callback in callbacks)

    def has_listeners(self) -> bool:
        return bool(self.shared.subscribers[self.topic.name])


class _Ports(Ports):
    def __init__(self, name: str, shared: _Shared) -> None:
        super().__init__(name)
        self._shared = shared

    def now(self) -> float:
        return _FIRST_STAMP + self._shared.time_ns / _NANOSECONDS

    def steady(self) -> float:
        return self._shared.time_ns / _NANOSECONDS

    def publisher(self, topic: Topic[T]) -> Publisher[T]:
        publisher = _Publisher(topic, self._shared)
        self._shared.publishers[topic.name].append(publisher)
        return publisher

    def subscribe(
        self, topic: Topic[T], callback: Callable[[T], object], delivery: Delivery | None = None
    ) -> None:
        self._shared.subscribers[topic.name].append(callback)
        if (delivery or topic.delivery) is Delivery.LATCHED:
            for publisher in self._shared.publishers[topic.name]:
                if publisher.last is not None:
                    self._shared.pending.append(partial(callback, publisher.last))

    def count_publishers(self, topic: Topic[Any]) -> int:
        return len(self._shared.publishers[topic.name])

    def every(self, period: float, callback: Callable[[], object]) -> None:
        shared, period_ns = self._shared, round(period * _NANOSECONDS)
        timer = (shared.time_ns + period_ns, len(shared.timers), period_ns, callback)
        heapq.heappush(shared.timers, timer)

    def serve(self, service: str, handler: Callable[[], Reply]) -> None:
        self._shared.services[service] = handler

    def call(self, service: str, on_reply: Callable[[Reply], object]) -> None:
        handler = self._shared.services.get(service, partial(Reply.unavailable, service))
        self._shared.pending.append(lambda: on_reply(handler()))

    def set_parameters(
        self,
        node: str,
        values: Mapping[str, object],
        on_reply: Callable[[Reply], object] = lambda _reply: None,
    ) -> None:
        if node == self.name:
            on_reply(self._change(node, values))
        else:
            self._shared.pending.append(lambda: on_reply(self._change(node, values)))

    def _change(self, node: str, values: Mapping[str, object]) -> Reply:
        if node not in self._shared.settings:
            return Reply.unavailable(f"the parameters of {node}")
        ports, before = self._shared.settings[node]
        try:
            settings = build(type(before), flatten(before) | dict(values))
            for check in ports.settings_checks:
                check(settings)
        except LapsimError as error:
            return Reply(False, str(error))
        self._shared.settings[node] = ports, settings
        for callback in ports.settings_callbacks:
            callback(settings)
        return Reply(True)

    def log(self, message: str, level: Level = Level.OK) -> None:
        _logger.log(_LOG_LEVELS.get(level, logging.ERROR), "[%s] %s", self.name, message)
