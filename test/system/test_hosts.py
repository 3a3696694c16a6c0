"""What crosses a network, and what must not."""

import json
from itertools import islice
from pathlib import Path

import numpy as np
import pytest

from lapsim_ros.api import load_run
from lapsim_ros.vision.capture import read_video
from support.hosts import WallClock, two_hosts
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


def test_hands_steer_from_another_host_with_loss_a_partition_and_its_own_clock(
    hosts, ros, shared_data
):
    desk, box = hosts
    clock = WallClock(ros.folder)
    clock.set(-10)
    words = ("run", "--network", "--camera", shared_data / "hands" / "two_hands.mp4", "--headless")
    trainer = box.start(ros, LAPSIM, *words, "--only", THE_REST, "--out", "run")
    onlooker = box.start(ros, "support.onlooker", PYTHONPATH=str(Path(__file__).parents[1]))
    for host in hosts:
        host.lose(5)
    ros.wait_for(onlooker.output)
    desk.start(ros, LAPSIM, *words, "--only", VISION, **clock.environment)

    def wait_for_scenes(count, word):
        seen = len(onlooker.output())
        ros.wait_for(lambda: onlooker.output()[seen:].split().count(word) >= count)

    wait_for_scenes(60, "10")
    for host in hosts:
        host.lose(100)
    ros.spin(2.0)
    wait_for_scenes(10, "hold")
    for host in hosts:
        host.lose(5)
    wait_for_scenes(120, "10")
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
