"""A bag as one trainer's topics: signals one by one, or arrays of chosen fields."""

import math
from collections import Counter, deque
from collections.abc import Collection, Iterable, Iterator, Mapping
from pathlib import Path
from typing import Any, TypeVar

import numpy as np

from lapsim_ros.core import topics
from lapsim_ros.core.conversions.cdr import Codec
from lapsim_ros.core.conversions.convert import message_type
from lapsim_ros.core.conversions.message_types import type_hash
from lapsim_ros.core.errors import LapsimError, suggest
from lapsim_ros.core.paths import PACKAGE
from lapsim_ros.core.topics import Topic, full_name
from lapsim_ros.recording.bags.columns import Columns, join_columns, read_columns
from lapsim_ros.recording.bags.format import NANOSECONDS, Message
from lapsim_ros.recording.bags.storage import BagStorage

T = TypeVar("T")

COLUMN_BATCH = 10_000  # messages in memory at once; an hour has 200 000 scenes
_IDENTIFYING_TOPICS: tuple[Topic[Any], ...] = (
    topics.SCENE,
    topics.HANDS,
    topics.DESCRIPTION,
    *topics.COMMAND.values(),
)


class Bag(BagStorage):
    """A bag from any recorder. The trainer's namespace is found unless it is given."""

    def __init__(self, path: Path, namespace: str = "") -> None:
        super().__init__(path)
        self.namespace = self._choose_namespace(namespace)
        self.codec = Codec(self.namespace)

    def name(self, topic: Topic[Any]) -> str:
        """Return a topic's full name in this bag."""
        return full_name(self.namespace, topic.name)

    def has(self, topic: Topic[Any]) -> bool:
        """Tell whether a topic has messages, of its usual type."""
        name = self.name(topic)
        expected = message_type(topic.signal)
        return bool(self.counts.get(name)) and self.channels[name].type == expected

    def require(self, *needed: Topic[Any]) -> None:
        """Raise `LapsimError`, listing what the bag has, unless it has all of these."""
        if missing := [topic.name for topic in needed if not self.has(topic)]:
            raise self.lacks(" or ".join(missing))

    def lacks(self, what: str) -> LapsimError:
        """Return the error for a bag without `what`."""
        held = ", ".join(f"{name} ({count})" for name, count in self.counts.items())
        return LapsimError(
            f"{self.path} has no messages on {what}; use a bag that has. "
            f"Its {sum(self.counts.values())} messages are on: {held or 'no topic'}"
        )

    def by_name(self, *chosen: Topic[Any]) -> dict[str, Topic[Any]]:
        """Return those of some topics that have messages, by full name."""
        found = {self.name(topic): topic for topic in chosen if self.has(topic)}
        for name in found:
            self._check_version(name)
        return found

    def serialized(
        self, *chosen: Topic[Any], start: int = 0, end: float = math.inf
    ) -> Iterator[tuple[Topic[Any], Message]]:
        """Yield messages with their topics in order of arrival, between times in nanoseconds."""
        by_name = self.by_name(*chosen)
        for message in self.messages(by_name, start):
            if message.time > end:
                return
            yield by_name[message.channel.topic], message

    def signals(self, *chosen: Topic[Any]) -> Iterator[tuple[float, Topic[Any], Any]]:
        """Yield the time of arrival in seconds, the topic and the signal, in order of arrival.

        A message that makes no sense is left out, as a node would have left it.
        """
        for topic, message in self.serialized(*chosen):
            try:
                signal = self.codec.decode(topic.signal, message.data)
            except ValueError:
                continue
            yield message.time / NANOSECONDS, topic, signal

    def first(self, topic: Topic[T]) -> T | None:
        """Return a topic's first signal, if it has any."""
        return next((signal for _, _, signal in self.signals(topic)), None)

    def last(self, topic: Topic[T]) -> T | None:
        """Return a topic's last signal, if it has any."""
        newest = deque(self.serialized(topic), maxlen=1)
        try:
            return self.codec.decode(topic.signal, newest[0][1].data) if newest else None
        except ValueError as error:
            raise self._damaged(topic, error) from error

    def columns(
        self, wanted: Mapping[Topic[Any], Collection[str]], start: int = 0, end: float = math.inf
    ) -> dict[Topic[Any], Columns]:
        """Return fields as `read_columns` does, in one pass, with the arrival `time` in seconds."""
        waiting: dict[str, list[Message]] = {topic.name: [] for topic in wanted}
        done: dict[str, list[Columns]] = {topic.name: [] for topic in wanted}
        for topic, message in self.serialized(*wanted, start=start, end=end):
            batch = waiting[topic.name]
            batch.append(message)
            if len(batch) == COLUMN_BATCH:
                done[topic.name].append(self._columns(topic, batch, wanted[topic]))
                batch.clear()
        return {
            topic: join_columns(
                [*done[topic.name], self._columns(topic, waiting[topic.name], paths)]
            )
            for topic, paths in wanted.items()
        }

    def _columns(self, topic: Topic[Any], messages: list[Message], paths: Iterable[str]) -> Columns:
        data = [message.data for message in messages]
        try:
            columns = read_columns(message_type(topic.signal), data, paths)
        except ValueError as error:
            raise self._damaged(topic, error) from error
        return {"time": np.array([message.time for message in messages]) / NANOSECONDS, **columns}

    def _damaged(self, topic: Topic[Any], error: ValueError) -> LapsimError:
        return LapsimError(f"{self.path} is damaged on {topic.name}: {error}; use another copy")

    def _check_version(self, name: str) -> None:
        channel = self.channels[name]
        if channel.type.startswith(f"{PACKAGE}/") and (
            channel.type_hash not in ("", type_hash(channel.type))
        ):
            raise LapsimError(
                f"{self.path} holds another version of {channel.type}; "
                f"open it with the {PACKAGE} that recorded it"
            )

    def _choose_namespace(self, asked: str) -> str:
        found = Counter(
            name.removesuffix(topic.name).strip("/")
            for name, channel in self.channels.items()
            for topic in _IDENTIFYING_TOPICS
            if name.endswith(f"/{topic.name}") and channel.type == message_type(topic.signal)
        )
        names = [f"/{namespace}" for namespace in sorted(found)]
        if asked:
            if found and asked.strip("/") not in found:
                raise LapsimError(f"{self.path} has no trainer {asked}; {suggest(asked, names)}")
            return asked.strip("/")
        best = [namespace for namespace in found if found[namespace] == max(found.values())]
        if len(best) > 1:
            raise LapsimError(
                f"{self.path} holds several trainers ({', '.join(names)}); "
                "choose one with `lapsim replay --bag-namespace`"
            )
        return best[0] if best else ""
