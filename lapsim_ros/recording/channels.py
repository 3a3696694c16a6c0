"""How a bag describes one of the trainer's topics, where no publisher can be asked."""

from typing import Any

from lapsim_ros.core.conversions.convert import message_type
from lapsim_ros.core.topics import Delivery, Topic
from lapsim_ros.recording.bags.format import Channel, Qos

_LOSSLESS_DEPTH = 1000


def channel_of(name: str, topic: Topic[Any]) -> Channel:
    """Return the channel of a topic under its full name, with the offer that a node would make."""
    depth = _LOSSLESS_DEPTH if topic.delivery is Delivery.LOSSLESS else 1
    offer = Qos(transient_local=topic.delivery is not Delivery.NEWEST, depth=depth)
    return Channel.of(name, message_type(topic.signal), [offer])
