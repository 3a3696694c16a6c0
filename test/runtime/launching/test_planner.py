import contextlib
import json
import subprocess
import sys

import pytest
import yaml

from lapsim_ros.core.errors import LapsimError
from lapsim_ros.runtime.claims import reserve
from lapsim_ros.runtime.launching import planner
from lapsim_ros.runtime.plan import make_plan
from support.ros import claim_domain

# All that `ros2 launch` may count on: the system's Python has no mujoco, mediapipe, scipy or cv2.
IMPORTS_OF_THE_ARGUMENTS = """
import sys
before = set(sys.modules)
from lapsim_ros.runtime import claims
from lapsim_ros.runtime import options
from lapsim_ros.runtime import restarts
from lapsim_ros.core import paths
for mode in options.MODES:
    for option in options.options(mode).values():
        option.default(mode)
from importlib.metadata import packages_distributions
imported = {name.partition(".")[0] for name in sys.modules.keys() - before}
print(*imported & packages_distributions().keys())
"""


@pytest.fixture(autouse=True)
def _own_domain(monkeypatch):
    """The planner looks for running nodes, and must not meet the user's."""
    with contextlib.ExitStack() as stack:
        monkeypatch.setenv("ROS_DOMAIN_ID", str(claim_domain(stack)))
        monkeypatch.setenv("ROS_AUTOMATIC_DISCOVERY_RANGE", "LOCALHOST")
        yield


def run_planner(monkeypatch, mode, **given):
    monkeypatch.setattr(sys, "argv", ["planner", mode, json.dumps(given)])
    return planner.main()


@pytest.mark.parametrize("mode", ["run", "demo"])
def test_launch_starts_the_nodes_that_lapsim_does(monkeypatch, capsys, mode):
    given = {"participant": "007", "namespace": "/bench_2", "without": "viewer"}
    assert run_planner(monkeypatch, mode, **given) == 0
    plan = json.loads(capsys.readouterr().out)
    assert [*plan["nodes"]] == [*make_plan(mode, given).nodes]
    assert plan["namespace"] == "bench_2"
    referee = yaml.safe_load(plan["nodes"]["referee"]["parameters"])["/**"]["ros__parameters"]
    assert referee["participant"] == "007"


def test_intercept_renames_the_mappers_commands_alone():
    nodes = planner.plan_launch("demo", {"intercept": "true"})["nodes"]
    assert nodes["command_mapper"]["remappings"]["left/command"] == "left/raw_command"
    assert nodes["simulator"]["remappings"] == {}


def test_each_node_gets_the_variables_that_lapsim_gives_it():
    nodes, plan = planner.plan_launch("demo", {})["nodes"], make_plan("demo", {})
    assert nodes["simulator"]["environment"] == {"MUJOCO_GL": "disable"}
    assert nodes["viewer"]["environment"] == plan.environment("viewer") != {}


def test_a_replay_must_name_its_run(monkeypatch, capsys):
    assert run_planner(monkeypatch, "replay") == 2
    assert "no run is named" in capsys.readouterr().err


def test_a_bad_argument_gets_one_line(monkeypatch, capsys):
    assert run_planner(monkeypatch, "run", task="structurd") == 2
    output, errors = capsys.readouterr()
    assert (output, errors.count("\n")) == ("", 1)
    assert "did you mean 'structured'" in errors


def test_declaring_the_arguments_needs_only_what_ros_installs():
    imported = subprocess.check_output([sys.executable, "-c", IMPORTS_OF_THE_ARGUMENTS], text=True)
    assert set(imported.split()) <= {"lapsim_ros", "numpy", "yaml"}


def test_an_inherited_argument_applies_only_if_the_trainer_can_take_it():
    theirs = {"profile": "fast", "task": "pick", "camera": "realsense", "config": "absent.yaml"}
    given = {**theirs, "participant": "ann"}
    plan = planner.plan_launch("run", given, inherited=[*given])
    assert plan["nodes"] == planner.plan_launch("run", {"participant": "ann"})["nodes"]
    assert len(plan["warnings"]) == len(theirs)
    for name, text in theirs.items():
        assert any(f"file's {name}:={text}: " in warning for warning in plan["warnings"])
    with pytest.raises(LapsimError, match="'profile' cannot be 'fast'"):
        planner.plan_launch("run", given, inherited=given.keys() - {"profile"})


def test_a_pushed_namespace_is_part_of_the_trainers(tmp_path):
    (tmp_path / "lab.yaml").write_text(
        "/lapsim/referee: {ros__parameters: {trials: 1}}\n"
        "/lab/lapsim/referee: {ros__parameters: {trials: 2}}"
    )
    plan = planner.plan_launch("demo", {"config": str(tmp_path / "lab.yaml")}, (), "/lab")
    assert plan["namespace"] == "lab/lapsim"
    assert '"trials": 2' in plan["nodes"]["referee"]["parameters"]


def test_a_launch_is_refused_while_one_of_its_nodes_runs():
    with reserve("lapsim", ["referee"]):
        with pytest.raises(LapsimError, match="--namespace"):
            planner.plan_launch("demo", {})
        assert planner.plan_launch("demo", {"without": "referee"})["nodes"]
