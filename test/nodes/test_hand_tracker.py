import numpy as np

from lapsim_ros.core import topics
from lapsim_ros.core.types.health import Level
from lapsim_ros.core.types.standard import Image
from lapsim_ros.nodes.hand_tracker import HandTrackerNode
from lapsim_ros.runtime.scheduler import Scheduler
from lapsim_ros.vision.tracker_settings import HandTrackerSettings


def test_it_answers_every_picture_and_reports_when_they_stop():
    scheduler = Scheduler()
    tracker, probe = scheduler.ports("hand_tracker"), scheduler.ports("probe")
    node = HandTrackerNode(tracker, HandTrackerSettings())
    camera, answers = probe.publisher(topics.CAMERA_IMAGE), []
    probe.subscribe(topics.HANDS, answers.append)
    for _ in range(6):
        camera.publish(Image(stamp=0.0, pixels=np.zeros((48, 64, 3), np.uint8)))
        scheduler.run(0.1)
    assert [(hands.hands, hands.image_width) for hands in answers] == [((), 64)] * 6
    assert np.allclose(np.diff([hands.stamp for hands in answers]), 0.1)
    values = dict(tracker.health.values)
    assert (tracker.health.level, values["fps"]) == (Level.OK, "10.0")
    assert float(values["frame_ms"]) > 0
    assert values["network_runs_per_frame"] == "0.00"

    scheduler.run(3)
    assert tracker.health.level is Level.ERROR
    assert "no pictures on camera/image_raw" in tracker.health.message
    node.on_unreadable("a strange encoding")
    scheduler.run(1)
    assert "a strange encoding" in tracker.health.message
    scheduler.shut_down()
