"""Take many topics as bytes, in batches, each with a QoS that all its publishers match."""

import heapq
import time
from collections.abc import Callable, Iterator, Mapping
from dataclasses import dataclass, field
from typing import Any

from rclpy.event_handler import SubscriptionEventCallbacks
from rclpy.qos import DurabilityPolicy, QoSProfile, ReliabilityPolicy

from lapsim_ros.core import topics
from lapsim_ros.core.conversions.convert import message_type
from lapsim_ros.core.topics import Delivery, Topic
from lapsim_ros.core.types.health import Level
from lapsim_ros.core.types.standard import Image
from lapsim_ros.recording.bags.format import Channel, Message, Qos
from lapsim_ros.runtime.ros.arrival import ArrivalClock
from lapsim_ros.runtime.ros.ports import RosPorts, message_class
from lapsim_ros.runtime.ros.waiting import PolledGroup, knows_arrivals, waiting_messages

_DRAIN_PERIOD = 0.1  # s; waking for every message would take the core from the control path
_SURVEY_PERIOD = 0.5  # s between looks at who publishes
_DEPTH = 2000  # over 15 s of anything that the trainer sends
_PICTURE_DEPTH = 15
_WITH_HISTORY = (topics.SCENE, topics.TASK_EVENTS)  # what a restarted recorder has missed
_UNKNOWN_DEPTH = 10  # discovery does not tell a publisher's depth


@dataclass
class _Reader:
    name: str
    topic: Topic[Any] | None
    type_name: str = ""
    request: Qos | None = None
    subscription: Any = None
    channel: Channel | None = None
    publisher_count: int = 0
    clock: ArrivalClock = field(default_factory=lambda: ArrivalClock(time.time_ns()))


class RawFeed:
    """Receives serialized messages for the recorder, in order of arrival across all topics."""

    def __init__(
        self,
        ports: RosPorts,
        wanted: Mapping[str, Topic[Any] | None],
        stand_ins: Mapping[str, str],
        callback: Callable[[Message], None],
    ) -> None:
        """`wanted` has full names; a topic that is not the trainer's waits for a publisher.

        A topic in `stand_ins` is not taken while the one that it maps to has a publisher.
        """
        self._stand_ins = stand_ins
        self._ports = ports
        self._callback = callback
        self._group = PolledGroup()
        # Cyclone DDS stamps a message as received when it is taken, which here is a batch later.
        self._knows_arrivals = knows_arrivals()
        self._readers = [_Reader(name, topic) for name, topic in wanted.items()]
        self._waiting: list[Message] = []
        for reader in self._readers:
            if reader.topic is not None and reader.topic.signal is not Image:
                reader.type_name = message_type(reader.topic.signal)
                self._subscribe(reader, _request(reader, []))
        ports.every(_DRAIN_PERIOD, self.drain)
        ports.every(_SURVEY_PERIOD, self._survey)

    def drain(self, *, everything: bool = False) -> None:
        """Pass on what has arrived. What comes meanwhile waits, lest an earlier one be missed."""
        began = time.time_ns()
        queues = [self._waiting, *([*self._take(reader)] for reader in self._readers)]
        ended = time.time_ns()
        # What seems to come from the future arrived before the clock was set back. Merging keeps
        # each topic's own order whatever the clock does, or a scene would be taken for a repeat.
        batch = heapq.merge(*queues, key=lambda message: (message.time <= ended, message.time))
        self._waiting = []
        for message in batch:
            if began < message.time <= ended and not everything:
                self._waiting.append(message)
            else:
                self._callback(message)

    def _take(self, reader: _Reader) -> Iterator[Message]:
        reader.clock.begin_batch(time.time_ns())
        if reader.subscription is None:
            return
        for data, info in waiting_messages(reader.subscription, _DEPTH):
            reader.channel = reader.channel or self._describe(reader)
            sent = max(0, info["source_timestamp"])
            arrived = info["received_timestamp"] if self._knows_arrivals else 0
            arrived = arrived or reader.clock.arrival(sent, time.time_ns())
            yield Message(arrived, reader.channel, data, sent)

    def _survey(self) -> None:
        node = self._ports.node
        for reader in self._readers:
            stand_in = self._stand_ins.get(reader.name)
            if stand_in and node.count_publishers(stand_in):
                self._unsubscribe(reader)
                reader.request, reader.publisher_count = None, 0
                continue
            count = reader.publisher_count
            reader.publisher_count = node.count_publishers(reader.name)
            if reader.publisher_count in (0, count):
                continue
            publishers = node.get_publishers_info_by_topic(reader.name)
            if publishers and not reader.type_name:
                reader.type_name = publishers[0].topic_type
            request = _request(reader, [_offer(publisher) for publisher in publishers])
            if reader.type_name and (reader.request is None or _is_weaker(request, reader.request)):
                self._subscribe(reader, request)

    def _subscribe(self, reader: _Reader, request: Qos) -> None:
        node = self._ports.node
        reader.request = request
        try:
            kind = message_class(reader.type_name)
        except (ImportError, AttributeError):
            self._ports.log(
                f"cannot record {reader.name}: its type {reader.type_name} is not installed; "
                "source the workspace that has it",
                Level.ERROR,
            )
            return
        self._unsubscribe(reader)
        reader.subscription = node.create_subscription(
            kind,
            reader.name,
            lambda _: None,
            _profile(request),
            callback_group=self._group,
            event_callbacks=SubscriptionEventCallbacks(use_default_callbacks=False),
            raw=True,
        )

    def _unsubscribe(self, reader: _Reader) -> None:
        if reader.subscription is not None:
            self._waiting += self._take(reader)
            self._ports.node.destroy_subscription(reader.subscription)
            reader.subscription = None

    def _describe(self, reader: _Reader) -> Channel:
        publishers = self._ports.node.get_publishers_info_by_topic(reader.name)
        offers = [_offer(publisher) for publisher in publishers] or [reader.request or Qos()]
        hashes = (str(publisher.topic_type_hash) for publisher in publishers)
        known = next((digest for digest in hashes if digest.startswith("RIHS01_")), "")
        return Channel.of(reader.name, reader.type_name, offers, known)


def _request(reader: _Reader, offers: list[Qos]) -> Qos:
    """Ask for as much as every publisher offers, but for history only where it is of use."""
    topic = reader.topic
    keeps = topic is None or topic.delivery is Delivery.LATCHED or topic in _WITH_HISTORY
    return Qos(
        reliable=all(offer.reliable for offer in offers),
        transient_local=keeps and all(offer.transient_local for offer in offers),
        depth=_PICTURE_DEPTH if reader.type_name.endswith("Image") else _DEPTH,
    )


def _is_weaker(new: Qos, old: Qos) -> bool:
    return new.reliable < old.reliable or new.transient_local < old.transient_local


def _offer(publisher: Any) -> Qos:
    profile = publisher.qos_profile
    return Qos(
        reliable=profile.reliability == ReliabilityPolicy.RELIABLE,
        transient_local=profile.durability == DurabilityPolicy.TRANSIENT_LOCAL,
        depth=profile.depth or _UNKNOWN_DEPTH,
    )


def _profile(request: Qos) -> QoSProfile:
    reliability = ReliabilityPolicy.RELIABLE if request.reliable else ReliabilityPolicy.BEST_EFFORT
    keeps = DurabilityPolicy.TRANSIENT_LOCAL if request.transient_local else None
    return QoSProfile(
        depth=request.depth, reliability=reliability, durability=keeps or DurabilityPolicy.VOLATILE
    )
