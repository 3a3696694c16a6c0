import json

import pytest

from lapsim_ros.graph import topics
from lapsim_ros.signals.task import Phase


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
