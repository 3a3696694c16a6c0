import itertools
import sys
from pathlib import Path

import pytest

from lapsim_ros.core import topics
from lapsim_ros.core.types.task import Phase, TaskStatus, Totals, Trial
from lapsim_ros.vision.capture import read_video
from support.videos import write_video

pytestmark = pytest.mark.graph

SCRIPTED_WEBCAM = Path(__file__).parents[1] / "support" / "scripted_webcam.py"


@pytest.mark.parametrize("transport", ["raw", "compressed"])
def test_a_file_waits_for_the_tracker_and_ends_the_run(ros, shared_data, tmp_path, transport):
    frames = itertools.islice(read_video(shared_data / "hands" / "two_hands.mp4"), 20)
    clip = write_video(tmp_path / "deux mains é.avi", [frame.pixels for frame in frames], rate=10)
    pictures, tracked = ros.collect(topics.CAMERA_IMAGE), ros.collect(topics.HANDS)
    health = ros.collect(topics.DIAGNOSTICS)
    camera = ros.node("camera", {"source": str(clip), "wait_for_referee": True})

    def said():
        return {report.node: report.message for message in health for report in message.reports}

    ros.wait_for(lambda: said().get("camera") == "waiting for the hand tracker")
    tracker = ros.node("hand_tracker", {"image_transport": transport})
    # The clip is short, so it must not begin before we have found the tracker.
    ros.wait_for(lambda: said()["camera"] == "waiting for the referee" and "hand_tracker" in said())
    assert not pictures
    begun = TaskStatus(
        stamp=0.0, trial=Trial(attempt=1, task="fls"), phase=Phase.SETUP, totals=Totals()
    )
    ros.ports.publisher(topics.TASK_STATUS).publish(begun)
    assert ros.exit_code(camera) == 0
    ros.wait_for(lambda: tracked and tracked[-1].stamp == pictures[-1].stamp)
    assert len(tracked[-1].hands) == 2
    assert "640x480 at 10 fps" in camera.output()
    assert all("lapsim.hand_tracker" in line for line in tracker.output().splitlines())


@pytest.mark.parametrize(
    ("source", "cause"), [("99", "no camera at /dev/video99"), ("cut.mp4", "is not a video")]
)
def test_a_bad_source_gives_one_line(ros, tmp_path, source, cause):
    (tmp_path / "cut.mp4").write_bytes(b"\0\0\0\x18ftypmp42" + bytes(100))
    camera = ros.node("camera", {"source": source})
    assert ros.exit_code(camera) == 2
    (line,) = camera.output().splitlines()
    assert cause in line


def test_an_unplugged_or_frozen_webcam_is_named_and_comes_back(ros, tmp_path):
    state = tmp_path / "state"
    state.write_text("live")
    tracked, health = ros.collect(topics.HANDS), ros.collect(topics.DIAGNOSTICS)
    camera = ros.start(
        sys.executable, "-P", SCRIPTED_WEBCAM, state, "--ros-args", "-r", "__ns:=/lapsim"
    )
    ros.node("hand_tracker")

    def wait_until_said(words):
        health.clear()
        ros.wait_for(lambda: any(words in r.message for each in health for r in each.reports))

    ros.wait_for(lambda: tracked)
    for fault, words in (("unplugged", "plug it in again"), ("frozen", "is frozen")):
        state.write_text(fault)
        wait_until_said(words)
        wait_until_said("no pictures on")
        tracked.clear()
        state.write_text("live")
        ros.wait_for(lambda: len(tracked) > 3)
        wait_until_said("capturing")
    assert camera.poll() is None
