"""The launch files under the real `ros2 launch`."""

import json
import shutil
import signal
from pathlib import Path

import psutil
import pytest

from lapsim_ros.core import topics
from lapsim_ros.core.paths import share_dir
from lapsim_ros.runtime.options import options
from support.browser import link_in
from support.hosts import two_hosts
from support.web import Client

pytest.importorskip("launch_ros", reason="launch_ros has no wheel; it comes with a distribution")
pytestmark = pytest.mark.graph

LAB_FILE = """
from launch import LaunchDescription
from launch.actions import DeclareLaunchArgument, IncludeLaunchDescription
from launch_ros.actions import PushRosNamespace, SetParameter

def generate_launch_description():
    passed = [("only", "referee"), ("participnt", "ann"), ("task", "{task}")]
    return LaunchDescription([
        DeclareLaunchArgument("profile", default_value="fast"),
        DeclareLaunchArgument("rviz", default_value="lab.rviz"),
        DeclareLaunchArgument("condition", default_value="dim"),
        DeclareLaunchArgument("enable_servos", default_value="true"),
        DeclareLaunchArgument("web", default_value="true"),
        SetParameter("robot_name", "ur5"),
        SetParameter("hands", "three"),
        SetParameter("trails", 3),
        PushRosNamespace("lab"),
        IncludeLaunchDescription("{file}", launch_arguments=passed),
    ])
"""


def launch(ros, file, *words):
    return ros.start(shutil.which("ros2"), "launch", "lapsim_ros", file, *words, name="launch")


def nodes_of(process):
    """The node processes by name."""
    return {
        word.partition("lapsim_ros.nodes.")[2].split()[0]: child
        for child in psutil.Process(process.pid).children()
        if child.status() != psutil.STATUS_ZOMBIE
        for word in child.cmdline()
        if "lapsim_ros.nodes." in word
    }


def gone(processes):
    return not psutil.wait_procs(processes, timeout=0)[1]


@pytest.mark.parametrize("mode", ["run", "demo", "replay"])
def test_every_option_is_a_documented_argument(ros, mode):
    file = "trainer" if mode == "run" else mode
    process = launch(ros, f"{file}.launch.py", "--show-args")
    assert ros.exit_code(process) == 0
    for name, option in options(mode).items():
        assert f"'{name}':\n        {option.parameter.rule.description}" in process.output()
    assert "'rviz':" in process.output()


@pytest.mark.parametrize(
    ("arguments", "advice"),
    [
        (["tsk:=fls"], "did you mean 'task'"),
        (["task:=structurd"], "did you mean 'structured'"),
        (["rviz:=maybe"], "write true or false"),
        (["camera:=absent.mp4", "only:=camera"], "no video file at absent.mp4"),
    ],
)
def test_bad_input_fails_the_launch_with_its_fix(ros, arguments, advice):
    process = launch(ros, "trainer.launch.py", *arguments)
    assert ros.exit_code(process) != 0
    assert advice in process.output()
    assert "Traceback" not in process.output()


def test_arguments_beat_the_config_file_and_defaults_do_not(ros):
    config = ros.folder / "study.yaml"
    config.write_text("referee: {task: structured, participant: anyone}")
    announced = ros.collect(topics.SETTINGS, ros.probe("bench_2"))
    arguments = (f"config:={config}", "participant:=007", "namespace:=bench_2", "only:=referee")
    process = launch(ros, "trainer.launch.py", *arguments)
    settings = json.loads(ros.wait_for(lambda: announced)[0].values)
    assert (settings["task"], settings["participant"]) == ("structured", "007")
    process.send_signal(signal.SIGINT)
    assert ros.exit_code(process) == 0


def test_a_killed_node_respawns_and_one_that_ends_ends_the_launch(ros):
    announced = ros.collect(topics.SETTINGS)
    process = launch(ros, "demo.launch.py", "only:=calibration,referee")
    ros.wait_for(lambda: len(announced) >= 2)
    announced.clear()
    nodes_of(process)["referee"].kill()
    ros.wait_for(lambda: announced)
    nodes = nodes_of(process)
    nodes["referee"].terminate()
    assert ros.exit_code(process) == 0
    assert gone(nodes.values())
    assert "[referee-2]: process has died" in process.output()


@pytest.mark.parametrize("stop", [signal.SIGINT, signal.SIGTERM])
def test_a_signal_saves_the_run_and_leaves_no_process(ros, stop):
    statuses = ros.collect(topics.TASK_STATUS)
    process = launch(ros, "demo.launch.py", "headless:=true", "out:=run")
    ros.wait_for(lambda: statuses and statuses[-1].totals.active_seconds > 1, 200)
    nodes = nodes_of(process)
    process.send_signal(stop)
    ros.wait_for(lambda: gone(nodes.values()))
    assert json.loads(Path(ros.folder, "run", "result.json").read_text())["outcome"] == "STOPPED"


def launch_from_a_lab(ros, task):
    text = LAB_FILE.format(task=task, file=share_dir() / "launch" / "demo.launch.py")
    (ros.folder / "lab.launch.py").write_text(text)
    return ros.start(shutil.which("ros2"), "launch", "./lab.launch.py", name="launch")


def test_what_belongs_to_an_including_file_does_not_end_the_launch(ros):
    announced = ros.collect(topics.SETTINGS, ros.probe("lab/lapsim"))
    process = launch_from_a_lab(ros, "fls")
    settings = json.loads(ros.wait_for(lambda: announced or process.poll())[0].values)
    assert (settings["task"], settings["condition"], settings["hands"]) == ("fls", "dim", "both")
    warnings = ("profile:=fast", "'lab.rviz'", "mean 'participant'", "mean 'trials'", "'three'")
    warnings += ("enable_servos; pass it", "web; pass it")
    ros.wait_for(lambda: all(warning in process.output() for warning in warnings))
    assert process.output().count("ignoring") == len(warnings)

    second = ros.lapsim("demo", "--namespace", "lab/lapsim")
    assert ros.exit_code(second) == 2


def test_a_bad_value_that_an_including_file_passes_does(ros):
    process = launch_from_a_lab(ros, "structurd")
    assert ros.exit_code(process) != 0
    assert "did you mean 'structured'" in process.output()


def test_a_second_launch_is_refused_and_the_first_goes_on(ros):
    announced = ros.collect(topics.SETTINGS)
    first = launch(ros, "demo.launch.py", "only:=referee")
    ros.wait_for(lambda: announced)
    second = launch(ros, "demo.launch.py", "headless:=true")
    assert ros.exit_code(second) != 0
    assert "/lapsim/referee is already running" in second.output()
    assert "process started" not in second.output()
    assert first.poll() is None


def test_a_sourced_distributions_open_graph_gets_a_warning(ros):
    with two_hosts() as (host, _):
        command = (shutil.which("ros2"), "launch", "lapsim_ros", "demo.launch.py", "only:=referee")
        process = ros.start(*host.prefix, *command, ROS_AUTOMATIC_DISCOVERY_RANGE="SUBNET")
        ros.wait_for(lambda: "process started" in process.output())
        assert "open to the whole subnet" in process.output()
        assert "export ROS_AUTOMATIC_DISCOVERY_RANGE=LOCALHOST" in process.output()


def test_a_copy_of_a_released_launch_file_finds_what_it_imports():
    from lapsim_ros.launching.description import describe

    assert describe("demo", str(share_dir() / "launch" / "demo.launch.py")).entities


def test_the_page_is_served_and_its_link_outlasts_a_restart(ros):
    process = launch(ros, "trainer.launch.py", "web:=true", "input:=keyboard")
    first = ros.wait_for(lambda: link_in(process.output()))
    nodes_of(process)["web"].kill()
    ros.wait_for(lambda: process.output().count(first) == 2)
    assert Client(first).get("/").status == 200
