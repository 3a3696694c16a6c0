"""Subscriptions that are read in batches."""

from lapsim_ros.core import topics
from lapsim_ros.core.types.standard import Bool


def test_a_batch_is_whole_and_comes_just_before_the_work_that_needs_it(ros):
    reader, calls = ros.probe("lapsim"), []
    reader.read_in_batches(0.05, then=lambda: calls.append("work"))
    reader.subscribe(topics.CLUTCH, lambda held: calls.append(held.data))
    publisher = ros.ports.publisher(topics.CLUTCH)
    ros.wait_for(publisher.has_listeners)
    sent = [True, False, False, True]
    for held in sent:
        publisher.publish(Bool(data=held))
    ros.wait_for(lambda: [call for call in calls if call != "work"] == sent)
    assert calls[-1] == "work"
