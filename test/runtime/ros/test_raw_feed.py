import time

from lapsim_ros.core import topics
from lapsim_ros.core.types.directive import Directive
from lapsim_ros.runtime.ros import raw_feed, waiting


def test_messages_that_are_stamped_when_taken_keep_their_own_times(ros, monkeypatch):
    """Cyclone DDS has no wheel, so its way of stamping is laid over Fast DDS's messages."""
    take = raw_feed.waiting_messages

    def as_cyclone(subscription, most):
        for data, info in take(subscription, most):
            yield data, info | {"received_timestamp": time.time_ns()}

    monkeypatch.setattr(raw_feed, "waiting_messages", as_cyclone)
    monkeypatch.setattr(waiting, "get_rmw_implementation_identifier", lambda: "rmw_cyclonedds_cpp")
    heard, name = [], ros.ports.node.resolve_topic_name(topics.DIRECTIVE.name)
    raw_feed.RawFeed(ros.ports, {name: topics.DIRECTIVE}, {}, heard.append)
    publisher = ros.ports.publisher(topics.DIRECTIVE)
    ros.ports.every(0.013, lambda: publisher.publish(Directive()))
    ros.wait_for(lambda: len(heard) > 40)
    lateness = sorted(abs(message.time - message.sent) for message in heard)
    assert lateness[len(heard) // 2] < 5e6
