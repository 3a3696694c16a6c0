import json
from dataclasses import replace

import pytest

from lapsim_ros.core import topics
from lapsim_ros.core.errors import LapsimError
from lapsim_ros.recording.bags.reader import Bag
from lapsim_ros.recording.bags.writer import write_bag
from lapsim_ros.recording.run_folder import open_run
from lapsim_ros.runtime.replay_plan import plan_replay, repeats_exactly
from support.runs import demo_run, message

RIG = "config/rigs/dynamixel_emulated.yaml"
SCORING = {"player", "simulator", "referee", "recorder", "viewer"}


@pytest.fixture
def run(tmp_path_factory):
    return demo_run(tmp_path_factory)


def plan(run, **given):
    return plan_replay({"run": str(run), **{k.rstrip("_"): v for k, v in given.items()}})


def bag_with_settings(run, folder, **settings):
    bag = Bag(run / "bag")
    signals = [(topic, bag.first(topic)) for topic in (topics.DESCRIPTION, topics.SCENE)]
    for node, values in settings.items():
        announced = replace(bag.first(topics.SETTINGS), node=node, values=json.dumps(values))
        signals.append((topics.SETTINGS, announced))
    write_bag(folder, [message(topic, signal) for topic, signal in signals])
    return folder


@pytest.mark.parametrize(
    ("given", "source", "nodes"),
    [
        ({}, "scene", {"player", "viewer"}),
        ({"out": "x"}, "commands", SCORING),
        ({"task": "fls"}, "commands", SCORING),
        ({"profile": "reference"}, "hands", SCORING | {"command_mapper"}),
        ({"from_": "hands"}, "hands", SCORING | {"command_mapper"}),
    ],
)
def test_the_options_choose_the_stage(run, given, source, nodes):
    planned = plan(run, **given)
    assert planned.nodes["player"].source == source
    assert planned.nodes.keys() == nodes
    assert {*planned.nodes["player"].wait_for} == nodes - {"player"}


@pytest.mark.parametrize(
    ("given", "cause"),
    [
        ({"from_": "commands", "profile": "reference"}, "use --from hands"),
        ({"from_": "scene", "out": "x"}, "use --from commands"),
        ({"from_": "hands", "speed": 2}, "speed and loop are for watching"),
        ({"from_": "camera"}, "no messages on a camera's image topic"),
        ({"without": "player"}, "needs the player"),
        ({"enable_servos": True, "rig": RIG}, "unknown option"),
    ],
)
def test_options_that_cannot_work_are_refused(run, given, cause):
    with pytest.raises(LapsimError, match=cause):
        plan(run, **given)


def test_the_referee_does_not_wait_for_the_nodes_of_the_recorded_graph(run, tmp_path):
    bag = bag_with_settings(run, tmp_path / "bag", referee={"wait_for": ["camera", "viewer"]})
    assert {*plan(bag, from_="commands").nodes["referee"].wait_for} == SCORING - {"referee"}


def test_neither_a_config_nor_the_bag_enables_servos(run, tmp_path):
    config = tmp_path / "lab.yaml"
    config.write_text("servo_bridge:\n  enable_at_start: true\n")
    bag = bag_with_settings(
        run, tmp_path / "bag", servo_bridge={"rig": RIG, "enable_at_start": True}
    )
    assert "servo_bridge" not in plan(bag, from_="commands").nodes
    assert not plan(bag, rig=RIG).nodes["servo_bridge"].enable_at_start
    with pytest.raises(LapsimError, match="may not set servos moving"):
        plan(bag, rig=RIG, config=str(config))


def test_recorded_settings_apply_unless_they_name_a_file(run, tmp_path):
    simulator = {"grasp": "friction", "max_rates.yaw": 0.5, "from_a_later_release": 1}
    bag = bag_with_settings(run, tmp_path / "a", simulator=simulator, recorder={"out": "there"})
    nodes = plan(bag, from_="commands").nodes
    assert (nodes["simulator"].grasp, nodes["simulator"].max_rates.yaw) == ("friction", 0.5)
    assert nodes["recorder"].out == ""
    assert plan(bag, grasp="snap").nodes["simulator"].grasp == "snap"
    bag = bag_with_settings(run, tmp_path / "b", referee={"task": "theirs.py"})
    assert plan(bag).nodes["player"].source == "scene"
    with pytest.raises(LapsimError, match="a bag may not run code"):
        plan(bag, from_="commands")


@pytest.mark.parametrize(
    ("given", "exact"),
    [({}, True), ({"condition": "b"}, True), ({"grasp": "snap"}, False), ({"task": "fls"}, False)],
)
def test_only_the_recorded_physics_and_rules_repeat_exactly(run, given, exact):
    with open_run(run) as opened:
        assert bool(repeats_exactly(plan(run, from_="commands", **given), opened)) is exact
