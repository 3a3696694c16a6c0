"""A node's settings as real ROS parameters."""

import json

import pytest
from rclpy.parameter import Parameter
from rclpy.parameter_client import AsyncParameterClient

from lapsim_ros.graph import topics

pytestmark = pytest.mark.graph


def test_parameters_are_described_checked_and_announced(ros):
    announced = ros.collect(topics.SETTINGS)
    ros.node("simulator", {"rate": 50, "grasp": "snap"})
    client = AsyncParameterClient(ros.ports.node, "simulator")
    ros.wait_for(lambda: announced and client.services_are_ready())

    def answer(future):
        ros.wait_for(future.done)
        return future.result()

    def change(name, value):
        return answer(client.set_parameters([Parameter(name, value=value)])).results[0]

    assert answer(client.get_parameters(["rate"])).values[0].double_value == 50.0
    [rate] = answer(client.describe_parameters(["rate"])).descriptors
    assert (rate.description[-4:], rate.read_only) == ("[Hz]", True)
    assert not change("rate", 60.0).successful
    assert "out of range" in change("max_rates.roll", 99).reason
    assert change("max_rates.roll", 2).successful
    ros.wait_for(lambda: json.loads(announced[-1].values)["max_rates.roll"] == 2.0)


def test_an_unknown_parameter_ends_the_node_with_the_nearest_name(ros):
    node = ros.node("referee", {"trails": 3})
    assert ros.exit_code(node) == 2
    [line] = node.output().splitlines()
    assert "'trails'" in line
    assert "'trials'" in line
