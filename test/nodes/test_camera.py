import numpy as np
import pytest

from lapsim_ros.core import topics
from lapsim_ros.core.errors import LapsimError
from lapsim_ros.core.types.health import Level
from lapsim_ros.core.types.task import Phase, TaskStatus, Totals, Trial
from lapsim_ros.nodes.camera import CameraNode
from lapsim_ros.runtime.scheduler import Scheduler
from lapsim_ros.vision.camera_settings import CameraSettings
from support.video_nodes import plug_in
from support.videos import red_ramp, write_video, zero_frames

BEGUN = TaskStatus(
    stamp=0.0, trial=Trial(attempt=1, task="fls"), phase=Phase.SETUP, totals=Totals()
)


def test_a_file_waits_for_a_tracker_then_plays_at_its_own_pace_and_ends_the_run(tmp_path):
    clip = write_video(tmp_path / "clip.avi", red_ramp(25), rate=25)
    scheduler = Scheduler()
    camera, probe = scheduler.ports("camera"), scheduler.ports("probe")
    CameraNode(camera, CameraSettings(source=str(clip)))
    received = []
    probe.subscribe(topics.CAMERA_IMAGE, lambda image: received.append((probe.now(), image)))
    scheduler.run(3)
    assert not received
    assert camera.health.message == "waiting for the hand tracker"

    probe.publisher(topics.HANDS)
    scheduler.run(10)
    times = [time for time, _ in received]
    assert np.diff(times) == pytest.approx([0.04] * 24)
    assert [image.stamp for _, image in received] == pytest.approx(times, abs=1e-6)
    assert received[0][1].pixels[0, 0, 0] == pytest.approx(100, abs=4)
    assert dict(camera.health.values) == {"mode": "64x48 at 25 fps", "fps": "25.0"}
    assert scheduler.finished
    assert scheduler.elapsed == pytest.approx(4.2, abs=0.1)


def test_a_damaged_file_plays_on_in_time_and_says_what_was_lost(tmp_path):
    clip = zero_frames(write_video(tmp_path / "clip.mov", red_ramp(30), rate=10), 5, 9)
    scheduler = Scheduler()
    camera, probe = scheduler.ports("camera"), scheduler.ports("probe")
    said, stamps = [], []
    camera.log = lambda message, _level=None: said.append(message)
    CameraNode(camera, CameraSettings(source=str(clip)))
    probe.subscribe(topics.CAMERA_IMAGE, lambda image: stamps.append(image.stamp))
    probe.publisher(topics.HANDS)
    scheduler.run(10)
    scheduler.shut_down()
    assert np.diff(stamps) == pytest.approx([0.1] * 4 + [0.6] + [0.1] * 19)
    assert camera.health.level is Level.WARN
    assert sum("damaged; playing" in message for message in said) == 1
    assert "about 5 frames are missing from 0.50 to 1.00 s" in said[-1]


def test_a_name_opens_that_cameras_device(monkeypatch, tmp_path):
    plug_in(monkeypatch, tmp_path, "Brio", "C920")
    with pytest.raises(LapsimError, match=f"^{tmp_path}/video2 gives no pictures"):
        CameraNode(Scheduler().ports("camera"), CameraSettings(source="c920"))


@pytest.mark.parametrize(("attempt", "ends_at"), [(True, 3.2), (False, 10.2)])
def test_a_short_clip_waits_a_while_for_an_attempt_to_save(tmp_path, attempt, ends_at):
    clip = write_video(tmp_path / "clip.avi", red_ramp(5), rate=25)
    scheduler = Scheduler()
    CameraNode(scheduler.ports("camera"), CameraSettings(source=str(clip)))
    probe = scheduler.ports("probe")
    probe.subscribe(topics.CAMERA_IMAGE, lambda _image: None)
    probe.publisher(topics.HANDS)
    statuses = probe.publisher(topics.TASK_STATUS)
    scheduler.run(3)
    if attempt:
        statuses.publish(BEGUN)
    scheduler.run(20)
    assert scheduler.elapsed == pytest.approx(ends_at, abs=0.1)


def test_no_frame_is_played_before_the_attempt_that_would_record_it(tmp_path):
    clip = write_video(tmp_path / "clip.avi", red_ramp(5), rate=25)
    scheduler = Scheduler()
    camera, probe = scheduler.ports("camera"), scheduler.ports("probe")
    CameraNode(camera, CameraSettings(source=str(clip), wait_for_referee=True))
    frames = []
    probe.subscribe(topics.CAMERA_IMAGE, frames.append)
    probe.publisher(topics.HANDS)
    scheduler.run(30)
    assert (frames, camera.health.message) == ([], "waiting for the referee")
    probe.publisher(topics.TASK_STATUS).publish(BEGUN)
    scheduler.run(1)
    assert len(frames) == 5
    assert scheduler.finished
