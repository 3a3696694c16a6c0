import json
from itertools import islice

import pytest

from lapsim_ros.core import topics
from lapsim_ros.core.types.task import Phase
from lapsim_ros.vision.capture import read_video
from support.videos import write_video


class Trainer:
    """A `lapsim` process, with the latest word from its graph."""

    def __init__(self, ros, *words, namespace="lapsim", **environment):
        self.ros = ros
        self.out = ros.folder / f"{namespace} séance"
        self.ports = ros.ports if namespace == "lapsim" else ros.probe(namespace)
        self.statuses = ros.collect(topics.TASK_STATUS, self.ports)
        words += ("--headless", "--out", self.out, "--namespace", namespace)
        self.process = ros.lapsim(*words, **environment)

    @property
    def status(self):
        assert self.process.poll() is None, "the run has ended"
        return self.statuses[-1] if self.statuses else None

    def wait_for_phase(self, *phases, attempt=1):
        self.ros.wait_for(
            lambda: (now := self.status) and now.phase in phases and now.trial.attempt == attempt
        )

    def wait_until_live(self, attempt=1):
        self.wait_for_phase(Phase.READY, Phase.RUNNING, attempt=attempt)

    def results(self):
        files = [self.out / "result.json", *sorted(self.out.glob("attempt-*/result.json"))]
        return [json.loads(file.read_text()) for file in files if file.exists()]


@pytest.fixture
def trainer(ros):
    return lambda *words, **options: Trainer(ros, *words, **options)


@pytest.fixture(scope="session")
def brisk_hands(shared_data, tmp_path_factory):
    """two_hands.mp4 without its long wait, and at 15 fps, which leaves a slow machine room."""
    frames = islice(read_video(shared_data / "hands" / "two_hands.mp4"), 0, None, 2)
    kept = [frame.pixels for frame in frames if not 18 < frame.stamp < 35.6]
    return write_video(tmp_path_factory.mktemp("footage") / "brisk.avi", kept, rate=15)
