"""Several runs on one machine."""

import json
from pathlib import Path

import pytest

from lapsim_ros.core import topics

pytestmark = pytest.mark.graph
RECORDED = Path(__file__).parents[1] / "fixtures" / "v1"


def test_a_second_run_is_refused_only_while_a_node_of_it_is_running(ros):
    announced = ros.collect(topics.SETTINGS)

    def start(participant, nodes):
        return ros.lapsim("demo", "--participant", participant, "--only", nodes)

    def participants():
        return {json.loads(each.values).get("participant") for each in announced}

    first = start("ann", "referee")
    ros.wait_for(lambda: "ann" in participants())
    referee = first.nodes()["referee"]
    second, rest = start("bob", "calibration,referee"), start("ann", "command_mapper")
    assert ros.exit_code(second) == 2
    (line,) = second.output().splitlines()
    assert "/lapsim/referee is already running" in line
    assert "--namespace" in line
    ros.wait_for(lambda: any(each.node == "command_mapper" for each in announced))
    assert {each.node for each in announced} == {"referee", "command_mapper"}
    assert (first.nodes(), rest.poll()) == ({"referee": referee}, None)

    referee.kill()  # which discovery goes on listing
    first.kill()
    first.wait()
    start("eve", "referee")
    ros.wait_for(lambda: "eve" in participants())
    assert "bob" not in participants()


def test_a_node_that_was_started_by_hand_refuses_a_run_too(ros):
    announced = ros.collect(topics.SETTINGS)
    ros.node("referee")
    ros.wait_for(lambda: announced)
    for words in (("run", "--only=referee"), ("replay", RECORDED, "--from=commands", "--headless")):
        run = ros.lapsim(*words)
        assert ros.exit_code(run) == 2
        assert "/lapsim/referee is already running" in run.output()
