"""The whole product, as a user starts it."""

import json
import signal
import sys
from pathlib import Path

import psutil
import pytest

from lapsim_ros.cli.main import main
from lapsim_ros.core import topics
from lapsim_ros.core.types.basics import Side
from lapsim_ros.core.types.commands import ToolCommand
from lapsim_ros.core.types.task import Phase

EXAMPLES = Path(__file__).parents[2] / "examples"


def command(yaw, source="lab"):
    return ToolCommand(source=source, yaw=yaw, pitch=0.74, insertion=0.5, roll=0.5, jaw=0.5)


@pytest.mark.graph
def test_the_demo_completes_through_the_real_graph_and_a_labs_node(ros, trainer, capsys):
    commands = ros.collect(topics.COMMAND[Side.LEFT])
    ros.start(sys.executable, EXAMPLES / "steady_hand.py", "--ros-args", "-r", "__ns:=/lapsim")
    demo = trainer("demo", "--task", "structured", "--intercept", "--participant", "007")
    assert ros.exit_code(demo.process, 240) == 0

    [result] = demo.results()
    assert (result["outcome"], result["objects_completed"]) == ("COMPLETE", 6)
    assert (result["participant"], result["simulated_operator"]) == ("007", True)
    assert {each.source for each in commands} == {"steady_hand"}
    assert "Simulated operator" in (demo.out / "report.html").read_text()

    again = ros.folder / "again"
    assert main(["replay", str(demo.out), "--from=commands", "--fast", f"--out={again}"]) == 0
    rescored = json.loads((again / "result.json").read_text())
    for key in ("outcome", "active_seconds", "counts", "path_metres", "events", "tip_samples"):
        assert rescored[key] == result[key]


@pytest.mark.graph
def test_a_policys_short_run_is_saved_whole_though_the_recorder_starts_late(ros, trainer, capsys):
    health = ros.collect(topics.DIAGNOSTICS)
    run = trainer("run", "--task", "reach", "--policy", EXAMPLES / "reach_policy.py")
    recorder = ros.wait_for(lambda: run.process.nodes().get("recorder"))
    recorder.suspend()
    try:
        ros.wait_for(
            lambda: any(r.message == "waiting for recorder" for m in health for r in m.reports)
        )
    finally:
        recorder.resume()
    assert not run.statuses
    assert ros.exit_code(run.process, 120) == 0
    [result] = run.results()
    assert (result["outcome"], result["simulated_operator"]) == ("COMPLETE", True)
    assert result["settings"].keys() == {"policy", "simulator", "referee", "recorder", "viewer"}
    assert main(["replay", str(run.out), "--fast", "--without=recorder"]) == 0
    assert "MATCHES" in capsys.readouterr().out


@pytest.mark.slow
@pytest.mark.graph
def test_the_demo_completes_on_two_so101_arms_and_scores_the_same_again(ros, trainer, capsys):
    rig = ("--rig", "config/rigs/so101_emulated.yaml", "--enable-servos")
    demo = trainer("demo", "--task", "structured", *rig)
    assert ros.exit_code(demo.process, 300) == 0
    [result] = demo.results()
    assert (result["outcome"], result["objects_completed"]) == ("COMPLETE", 6)
    assert result["settings"]["simulator"]["rig_tools"] == ["left", "right"]
    assert main(["replay", str(demo.out), "--fast", "--without=recorder"]) == 0
    assert "MATCHES" in capsys.readouterr().out


@pytest.mark.slow
@pytest.mark.graph
def test_a_drill_completes_through_the_real_graph_and_scores_the_same_again(ros, trainer, capsys):
    demo = trainer("demo", "--task", "beans", "--level", "practice", "--seed", "5")
    assert ros.exit_code(demo.process, 240) == 0
    [result] = demo.results()
    assert (result["outcome"], result["objects_completed"]) == ("COMPLETE", 4)
    assert (result["missing_steps"], result["metrics"][0]["name"]) == (0, "drops")
    assert "beans 4 / 4, drops " in demo.process.output()
    assert main(["replay", str(demo.out), "--fast", "--without=recorder"]) == 0
    assert "differ" not in capsys.readouterr().out


@pytest.mark.graph
def test_an_exception_in_a_labs_file_ends_the_run_with_its_line(ros, trainer):
    task = ros.folder / "mine.py"
    broken = "    def starts(self, seen):\n        return seen.nothing\n\n    def prompt("
    task.write_text((EXAMPLES / "own_exercise.py").read_text().replace("    def prompt(", broken))
    run = trainer("run", "--input=external", "--task", str(task))
    publisher = run.ports.publisher(topics.COMMAND[Side.LEFT])
    run.ports.every(0.05, lambda: publisher.publish(command(0.3)))
    assert ros.exit_code(run.process, 60) == 2
    assert "mine.py, line 44: AttributeError" in run.process.output()
    assert "Traceback" not in run.process.output()


def test_each_trial_of_a_fast_demo_is_its_own_folder(tmp_path):
    task = str(EXAMPLES / "first_row.py")
    assert main(["demo", "--fast", "--task", task, "--trials=2", f"--out={tmp_path}"]) == 0
    for number, folder in enumerate([tmp_path, tmp_path / "attempt-2"], start=1):
        result = json.loads((folder / "result.json").read_text())
        assert (result["outcome"], result["trial"]) == ("COMPLETE", number)
        assert (folder / "report.html").exists()


@pytest.mark.graph
def test_two_trainers_side_by_side_and_each_way_of_ending(ros, trainer):
    one, two = (trainer("run", "--input=external", namespace=name) for name in ("one", "two"))
    states = {run: ros.collect(topics.JOINT_STATES, run.ports) for run in (one, two)}
    publisher = one.ports.publisher(topics.COMMAND[Side.LEFT])
    one.ports.every(0.05, lambda: publisher.publish(command(0.3)))
    ros.wait_for(lambda: states[one] and states[one][-1].position[0] > -0.25)
    two.wait_for_phase(Phase.SETUP)
    assert ros.call(topics.PAUSE, one.ports).success
    one.wait_for_phase(Phase.PAUSED)
    assert two.status.phase is Phase.SETUP
    assert len({state.position for state in ros.wait_for(lambda: states[two])}) == 1

    nodes = [*one.process.nodes().values(), *two.process.nodes().values()]
    ros.wait_for(lambda: (one.out / "bag").exists() and (two.out / "bag").exists())
    for run, number in ((one, signal.SIGINT), (two, signal.SIGTERM)):
        run.process.send_signal(number)
        run.process.send_signal(number)
        assert ros.exit_code(run.process) == 0
        assert [result["outcome"] for result in run.results()] == ["STOPPED"]
        assert "Traceback" not in run.process.output()
        assert "did not stop" not in run.process.output()
    assert len(nodes) == 10
    assert psutil.wait_procs(nodes, timeout=0)[1] == []


@pytest.mark.graph
def test_no_node_outlives_a_killed_lapsim(ros, trainer):
    run = trainer("run", "--input=external", "--without=crtk_bridge,viewer")
    run.wait_for_phase(Phase.SETUP)
    ros.wait_for((run.out / "bag").exists)
    nodes = run.process.nodes().values()
    run.process.kill()
    ros.wait_for(lambda: all(not n.is_running() or n.status() == "zombie" for n in nodes))
    assert [result["outcome"] for result in run.results()] == ["STOPPED"]


@pytest.mark.parametrize(
    "words",
    [
        ["run", "--camera", "missing.mp4"],
        ["run", "--camera", "97"],
        ["run", "--config", "no_model.yaml", "--camera", "topic"],
        ["run", "--grasp", "magnet"],
        ["run", "--tsk", "fls"],
        ["rnu"],
    ],
    ids=" ".join,
)
@pytest.mark.graph
def test_bad_input_is_one_line_and_leaves_nothing(ros, words):
    (ros.folder / "no_model.yaml").write_text("hand_tracker: {model: missing.task}")
    process = ros.lapsim(*words, "--headless")
    assert ros.exit_code(process) == 2
    [line] = process.output().splitlines()
    assert "; " in line
    assert not (ros.folder / "runs").exists()
