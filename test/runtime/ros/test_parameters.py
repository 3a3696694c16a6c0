"""A node's settings as real ROS parameters."""

import json

import pytest
from rclpy.parameter import Parameter
from rclpy.parameter_client import AsyncParameterClient

from lapsim_ros.core import topics
from lapsim_ros.runtime.environment import CHECKED_PARAMETERS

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


def test_parameters_of_other_nodes_are_ignored_and_a_near_miss_is_named(ros):
    announced = ros.collect(topics.SETTINGS)
    as_dumped = {"wait_for": [], "start_type_description_service": True, "condition": "dim"}
    node = ros.node("referee", {"trails": 3, "robot_name": "ur5", **as_dumped})
    settings = json.loads(ros.wait_for(lambda: announced or node.poll())[0].values)
    assert (settings["trials"], settings["condition"], settings["wait_for"]) == (0, "dim", [])
    assert "ignoring the parameter 'trails'; did you mean 'trials'?" in node.output()
    assert "robot_name" not in node.output()


def test_a_bad_value_ends_a_node_unless_a_launch_has_checked_its_own(ros):
    announced = ros.collect(topics.SETTINGS)
    alone = ros.node("referee", {"hands": "three"}, namespace="alone")
    launched = ros.node("referee", {"hands": "three"}, **{CHECKED_PARAMETERS: "1"})
    assert ros.exit_code(alone) == 2
    assert json.loads(ros.wait_for(lambda: announced)[0].values)["hands"] == "both"
    assert "ignoring a global parameter of the launch: 'hands'" in launched.output()
