"""What crosses a network and what must not, and clocks that disagree."""

import json
import sys
from itertools import islice

import numpy as np
import pytest

from lapsim_ros.api import load_run
from lapsim_ros.vision.capture import read_video
from support.hosts import Onlooker, WallClock, two_hosts
from support.videos import write_video

pytestmark = pytest.mark.graph

LAPSIM = "lapsim_ros.cli.main"
VISION = "camera,hand_tracker"
THE_REST = "calibration,command_mapper,simulator,referee,recorder,viewer"


@pytest.fixture
def hosts():
    with two_hosts() as both:
        yield both


def test_a_run_sends_nothing_off_its_host(hosts, ros, shared_data):
    frames = islice(read_video(shared_data / "hands" / "two_hands.mp4"), 60)
    clip = write_video(ros.folder / "clip.avi", [frame.pixels for frame in frames])
    run = hosts[0].start(ros, LAPSIM, "run", "--camera", clip, "--headless", "--out", "run")
    assert ros.exit_code(run) == 0
    assert json.loads((ros.folder / "run" / "result.json").read_text())["outcome"] == "STOPPED"
    assert hosts[0].packets_sent() == 0


def test_another_host_finds_the_servos_only_of_a_run_that_warned(hosts, ros):
    box, desk = hosts
    words = ("run", "--rig", "config/rigs/ros2_control.yaml", "--only", "servo_bridge,referee")

    def trainer(host, namespace, *more, **environment):
        return host.start(ros, LAPSIM, *words, "--namespace", namespace, *more, **environment)

    def caller(host, **environment):
        names = ("closed", "sourced")
        return host.start(ros, "support.caller", *names, PYTHONPATH=Onlooker.PATH, **environment)

    def answers(process, namespace):
        return process.output().split().count(namespace)

    closed, sourced = trainer(box, "closed"), trainer(box, "sourced", reach="SUBNET")
    near, far = caller(box, reach="LOCALHOST"), caller(desk, reach="SUBNET")
    ros.wait_for(lambda: answers(near, "closed"))
    so_far = answers(far, "sourced")
    ros.wait_for(lambda: answers(far, "sourced") > so_far + 15)
    assert not answers(far, "closed")
    assert "open to" not in closed.output()
    assert "open to the whole subnet" in sourced.output()

    second = trainer(desk, "sourced", "--network")
    assert ros.exit_code(second) == 2
    assert "is already running on the network" in second.output()

    # A range limits whom a host looks for, and not who may ask.
    invited = caller(desk, reach="LOCALHOST", ROS_STATIC_PEERS=box.address)
    ros.wait_for(lambda: answers(invited, "closed"), 20)


@pytest.mark.slow
def test_hands_steer_from_another_host_with_loss_a_partition_and_its_own_clock(
    hosts, ros, brisk_hands
):
    desk, box = hosts
    clock = WallClock(ros.folder)
    clock.set(-10)
    words = ("run", "--network", "--camera", brisk_hands, "--headless")
    trainer = box.start(ros, LAPSIM, *words, "--only", THE_REST, "--out", "run")
    onlooker = Onlooker(ros, box.start(ros, Onlooker.MODULE, PYTHONPATH=Onlooker.PATH))
    for host in hosts:
        host.lose(5)
    onlooker.wait_for(1, "hold")
    desk.start(ros, LAPSIM, *words, "--only", VISION, **clock.environment)

    onlooker.wait_for(60, "10")
    for host in hosts:
        host.lose(100)
    ros.spin(2.0)
    onlooker.wait_for(10, "hold")
    for host in hosts:
        host.lose(5)
    onlooker.wait_for(120, "10")
    trainer.terminate()
    assert ros.exit_code(trainer) == 0

    run = load_run(ros.folder / "run")
    left = run.samples.left
    held = np.isnan(left.command[1:, 0])
    assert not np.diff(left.setpoint, axis=0)[held].any()
    assert np.ptp(left.setpoint[:, 0]) > 0
    assert (run.result["attempt"], run.result["reason"]) == (1, "the run ended")
    assert run.metrics["latency"] is None
    assert desk.packets_sent() > 0


@pytest.mark.slow
def test_a_clock_jump_either_way_leaves_the_attempt_whole(ros):
    clock = WallClock(ros.folder)
    # A host has one clock, so the harness's own probe has to stay out.
    environment = clock.environment | {"ROS_DOMAIN_ID": str(ros.spare_domain())}
    trainer = ros.lapsim("demo", "--task=fls", "--headless", "--out=run", **environment)
    python = (sys.executable, "-m", Onlooker.MODULE)
    onlooker = Onlooker(ros, ros.start(*python, PYTHONPATH=Onlooker.PATH, **environment))
    ros.wait_for(lambda: "RUNNING" in trainer.output())
    for offset in (-3600, 3600):
        clock.set(offset)
        onlooker.wait_for(120, "0")
    trainer.terminate()
    assert ros.exit_code(trainer) == 0

    run = load_run(ros.folder / "run")
    jumps = np.diff(run.samples.stamp)
    assert (jumps.min(), jumps.max()) == pytest.approx((-3600, 7200), abs=60)
    assert (run.result["attempt"], run.result["reason"]) == (1, "the run ended")
    assert run.result["active_seconds"] == pytest.approx(run.samples.active_seconds[-1])
    assert 3 < run.result["active_seconds"] < 300
    assert (np.diff(run.samples.step) == 1).all()
