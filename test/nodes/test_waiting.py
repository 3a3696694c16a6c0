"""What is kept out of the executor's wait set still gets its turn."""

from rclpy.parameter_client import AsyncParameterClient

from lapsim_ros.graph import topics
from lapsim_ros.nodes._waiting import Chores
from lapsim_ros.signals.standard import Bool


def test_a_node_that_never_rests_still_answers_for_its_parameters(ros):
    busy = ros.probe("busy").node
    chores = Chores([*busy.services])
    for _ in range(8):
        busy.create_timer(1e-4, lambda: None)
    client = AsyncParameterClient(ros.ports.node, "/busy/probe")
    ros.wait_for(client.services_are_ready)
    answer = client.get_parameters(["use_sim_time"])
    ros.wait_for(lambda: chores.before_spin() or answer.done(), 30)
    assert [value.bool_value for value in answer.result().values] == [False]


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
