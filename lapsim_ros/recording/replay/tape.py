"""A place in a bag, which moves on or jumps."""

from collections.abc import Iterable, Iterator
from typing import Any

from lapsim_ros.core import topics
from lapsim_ros.core.conversions import images
from lapsim_ros.core.conversions.cdr import decode_message
from lapsim_ros.core.conversions.convert import seconds
from lapsim_ros.core.topics import Topic
from lapsim_ros.core.types.standard import Image
from lapsim_ros.recording.bags.format import NANOSECONDS, Message
from lapsim_ros.recording.bags.reader import Bag
from lapsim_ros.recording.replay.contents import IMAGE_TYPE

Entry = tuple[Topic[Any], Message]


class Tape:
    """Some topics of a bag, with `camera` as the camera's. Times are seconds from its start."""

    def __init__(self, bag: Bag, chosen: Iterable[Topic[Any]], camera: str = "") -> None:
        self.duration = bag.duration
        self._bag = bag
        self._topics = bag.by_name(*chosen) | ({camera: topics.CAMERA_IMAGE} if camera else {})
        self.seek(0.0)

    def seek(self, position: float) -> None:
        """Go to a time; the messages before it are passed over."""
        self._messages = self._bag.messages(self._topics, self._nanoseconds(position))
        self._next = next(self._messages, None)

    def advance(self, position: float) -> Iterator[Entry]:
        """Yield the messages up to a time."""
        until = self._nanoseconds(position)
        while self._next is not None and self._next.time <= until:
            message, self._next = self._next, next(self._messages, None)
            yield self._topics[message.channel.topic], message

    def position_of(self, message: Message) -> float:
        """Return when a message arrived."""
        return (message.time - self._bag.start_ns) / NANOSECONDS

    def decode(self, topic: Topic[Any], message: Message) -> Any:
        """Return a message's signal; raise `ValueError` if it makes no sense."""
        if topic is not topics.CAMERA_IMAGE:
            return self._bag.codec.decode(topic.signal, message.data)
        picture = decode_message(message.channel.type, message.data)
        is_raw = message.channel.type == IMAGE_TYPE
        pixels = images.pixels_of(picture) if is_raw else images.pixels_of_compressed(picture)
        return Image(stamp=seconds(picture.header.stamp), pixels=pixels)

    def _nanoseconds(self, position: float) -> int:
        return self._bag.start_ns + round(position * NANOSECONDS)
