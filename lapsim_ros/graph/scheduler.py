"""Run nodes in one process on a virtual clock: as fast as they go, and the same every time."""

import heapq
import itertools
import logging
from collections import defaultdict, deque
from collections.abc import Callable
from dataclasses import dataclass
from functools import partial
from typing import Any, Generic, TypeVar

from lapsim_ros.graph.announce import Announcer
from lapsim_ros.graph.ports import Ports, Publisher
from lapsim_ros.graph.topics import Delivery, Topic
from lapsim_ros.signals.health import Level
from lapsim_ros.signals.standard import Reply

T = TypeVar("T")
SettingsT = TypeVar("SettingsT")

_FIRST_STAMP = 1000.0  # s; any fixed time but zero, which means "no stamp"
_NANOSECONDS = 1_000_000_000
_LOG_LEVELS = {Level.OK: logging.INFO, Level.WARN: logging.WARNING}
_logger = logging.getLogger("lapsim")


class Scheduler:
    """Delivers every signal in order and at once, then moves the clock to the next timer."""

    def __init__(self) -> None:
        """Start with no nodes, at time zero."""
        self._time_ns = 0
        self._order = itertools.count()
        self._timers: list[tuple[int, int, int, Callable[[], object]]] = []
        self._pending: deque[Callable[[], object]] = deque()
        self._taps: list[Callable[[Topic[Any], Any], object]] = []
        self._nodes: list[Ports] = []
        self._subscribers: dict[str, list[Callable[[Any], object]]] = defaultdict(list)
        self._publishers: dict[str, list[_Publisher[Any]]] = defaultdict(list)
        self._services: dict[str, Callable[[], Reply]] = {}

    @property
    def elapsed(self) -> float:
        """Virtual seconds since the start."""
        return self._time_ns / _NANOSECONDS

    @property
    def finished(self) -> bool:
        """Whether a node has ended the run."""
        return any(node.finished for node in self._nodes)

    def ports(self, name: str) -> Ports:
        """Return bare connections, as for a test that watches or feeds the graph."""
        self._nodes.append(_Ports(name, self))
        return self._nodes[-1]

    def add(self, name: str, wiring: Callable[[Ports, SettingsT], T], settings: SettingsT) -> T:
        """Start a node."""
        ports = self.ports(name)
        node = wiring(ports, settings)
        Announcer(ports, settings)
        return node

    def tap(self, callback: Callable[[Topic[Any], Any], object]) -> None:
        """See every signal from now on, with its topic, before its subscribers do."""
        self._taps.append(callback)

    def run(self, seconds: float, until: Callable[[], bool] = lambda: False) -> None:
        """Run for some virtual seconds, or until a node finishes or the condition holds."""
        end_ns = self._time_ns + round(seconds * _NANOSECONDS)
        self._deliver()
        while not (self.finished or until()):
            if not self._timers or self._timers[0][0] > end_ns:
                self._time_ns = end_ns
                return
            self._time_ns, order, period_ns, callback = self._timers[0]
            heapq.heapreplace(self._timers, (self._time_ns + period_ns, order, period_ns, callback))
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
        while self._pending:
            self._pending.popleft()()


@dataclass
class _Publisher(Generic[T]):
    topic: Topic[T]
    scheduler: Scheduler
    last: T | None = None

    def publish(self, signal: T) -> None:
        scheduler = self.scheduler
        self.last = signal
        scheduler._pending.extend(partial(tap, self.topic, signal) for tap in scheduler._taps)
        callbacks = scheduler._subscribers[self.topic.name]
        scheduler._pending.extend(partial(callback, signal) for callback in callbacks)

    def has_listeners(self) -> bool:
        return bool(self.scheduler._subscribers[self.topic.name])


class _Ports(Ports):
    def __init__(self, name: str, scheduler: Scheduler) -> None:
        super().__init__(name)
        self._scheduler = scheduler

    def now(self) -> float:
        return _FIRST_STAMP + self._scheduler.elapsed

    def steady(self) -> float:
        return self._scheduler.elapsed

    def publisher(self, topic: Topic[T]) -> Publisher[T]:
        publisher = _Publisher(topic, self._scheduler)
        self._scheduler._publishers[topic.name].append(publisher)
        return publisher

    def subscribe(
        self, topic: Topic[T], callback: Callable[[T], object], delivery: Delivery | None = None
    ) -> None:
        self._scheduler._subscribers[topic.name].append(callback)
        if (delivery or topic.delivery) is Delivery.LATCHED:
            for publisher in self._scheduler._publishers[topic.name]:
                if publisher.last is not None:
                    self._scheduler._pending.append(partial(callback, publisher.last))

    def count_publishers(self, topic: Topic[Any]) -> int:
        return len(self._scheduler._publishers[topic.name])

    def every(self, period: float, callback: Callable[[], object]) -> None:
        scheduler, period_ns = self._scheduler, round(period * _NANOSECONDS)
        timer = (scheduler._time_ns + period_ns, next(scheduler._order), period_ns, callback)
        heapq.heappush(scheduler._timers, timer)

    def serve(self, service: str, handler: Callable[[], Reply]) -> None:
        self._scheduler._services[service] = handler

    def call(self, service: str, on_reply: Callable[[Reply], object]) -> None:
        handler = self._scheduler._services.get(service, partial(Reply.unavailable, service))
        self._scheduler._pending.append(lambda: on_reply(handler()))

    def log(self, message: str, level: Level = Level.OK) -> None:
        _logger.log(_LOG_LEVELS.get(level, logging.ERROR), "[%s] %s", self.name, message)
