"""Our executor runs everything that a node has, also while the node changes."""

import pytest
from rclpy.event_handler import SubscriptionEventCallbacks
from rclpy.parameter_client import AsyncParameterClient
from rclpy.qos import qos_profile_sensor_data
from std_msgs.msg import Bool

from lapsim_ros.core.types.standard import Reply
from lapsim_ros.runtime.ros.executor import Executor


@pytest.fixture
def ours(ros):
    """A node that only our executor spins, and a way to wait while it and the probe spin."""
    ports = ros.probe("ours")
    ros._executor.remove_node(ports.node)
    executor = Executor(ports.node)
    yield ports, lambda condition: ros.wait_for(lambda: executor.spin_once(0.01) or condition())
    ports.node.destroy_node()


def test_a_node_that_never_rests_still_answers_for_its_parameters(ros, ours):
    ports, wait_for = ours
    for _ in range(8):
        ports.every(1e-4, lambda: None)
    client = AsyncParameterClient(ros.ports.node, "/ours/probe")
    wait_for(client.services_are_ready)
    answer = client.get_parameters(["use_sim_time"])
    wait_for(answer.done)
    assert [value.bool_value for value in answer.result().values] == [False]


def test_a_call_gets_its_reply(ros, ours):
    ports, wait_for = ours
    ros.ports.serve("/ask", lambda: Reply(success=True, message="yes"))
    ports.prepare_call("/ask")
    wait_for(ports._clients["/ask"].service_is_ready)
    replies = []
    ports.call("/ask", replies.append)
    assert wait_for(lambda: replies) == [Reply(success=True, message="yes")]


def test_a_callback_may_replace_a_subscription_that_is_ready_too(ros, ours):
    ports, wait_for = ours
    node, heard = ports.node, []

    def replace_second(_):
        if node.destroy_subscription(second):
            node.create_subscription(Bool, "/news", lambda _: heard.append("third"), 1)

    node.create_subscription(Bool, "/news", replace_second, 1)
    second = node.create_subscription(Bool, "/news", lambda _: None, 1)
    publisher = ros.ports.node.create_publisher(Bool, "/news", 1)
    assert wait_for(lambda: publisher.publish(Bool()) or heard)[0] == "third"


def test_it_passes_on_the_middlewares_events(ros, ours):
    ports, wait_for = ours
    events = []
    callbacks = SubscriptionEventCallbacks(incompatible_qos=events.append)
    ports.node.create_subscription(Bool, "/news", print, 1, event_callbacks=callbacks)
    ros.ports.node.create_publisher(Bool, "/news", qos_profile_sensor_data)
    assert wait_for(lambda: events)[0].total_count == 1
