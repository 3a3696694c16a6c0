"""Fixtures that tests of every package use, and how tests share the cores."""

import logging
import os
from pathlib import Path

import pytest

from lapsim_ros.core.types.basics import Side
from lapsim_ros.core.types.objects import Snapshot
from lapsim_ros.core.types.task import Trial
from lapsim_ros.exercises.catalogue import find_exercise
from lapsim_ros.referee.scorer import Scorer
from lapsim_ros.sim.box import BoxSettings
from lapsim_ros.sim.mechanics import Setup
from support.scenes import Script

SHARED_DATA = Path(__file__).resolve().parents[2] / "shared" / "data"


@pytest.hookimpl(tryfirst=True)
def pytest_collection_modifyitems(items):
    """Keep the tests that run in real time on one worker."""
    for item in items:
        if {"ros", "wait_for_replies", "webcam"} & {*item.fixturenames}:
            item.add_marker(pytest.mark.graph)
        group = "graph" if item.get_closest_marker("graph") else item.path.stem
        if item.config.pluginmanager.hasplugin("xdist"):
            item.add_marker(pytest.mark.xdist_group(group))
    items.sort(key=lambda item: item.get_closest_marker("graph") is None)


def pytest_runtest_setup(item):
    """Let the other tests take only what the real-time ones leave."""
    if "PYTEST_XDIST_WORKER" in os.environ and not item.get_closest_marker("graph"):
        os.sched_setscheduler(0, os.SCHED_IDLE, os.sched_param(0))


@pytest.fixture(autouse=True)
def _keep_logging():
    """The command binds its logger to a stderr that pytest closes after the test."""
    logger = logging.getLogger("lapsim")
    before = logger.handlers, logger.level, logger.propagate
    yield
    logger.handlers, level, logger.propagate = before
    logger.setLevel(level)


@pytest.fixture(autouse=True)
def _own_state(tmp_path_factory, monkeypatch):
    """An emergency stop outlasts its test, and must not reach the user's rigs or another test's."""
    monkeypatch.setenv("XDG_STATE_HOME", str(tmp_path_factory.mktemp("state")))


@pytest.fixture(scope="session")
def shared_data():
    if not SHARED_DATA.is_dir():
        pytest.skip("the public test data is not in ../shared/data")
    return SHARED_DATA


@pytest.fixture(scope="session")
def description():
    return BoxSettings().describe("snap")


@pytest.fixture
def play(description):
    """Start an attempt at a task; give its scorer, and a script that feeds it."""

    def start(task, dominant_hand="right"):
        exercise = find_exercise(task)(Setup(description, dominant_hand=Side(dominant_hand)))
        scorer = Scorer(exercise, Trial(attempt=1, task=task))
        script = Script(
            description, lambda scene: scorer.observe(Snapshot(scene)), exercise.task.start_seats
        )
        script.step()
        return scorer, script

    return start


@pytest.fixture
def ros(tmp_path):
    """Real processes and a probe, in a ROS domain of this test's own."""
    from support.ros import RosHarness

    with RosHarness(tmp_path) as harness:
        yield harness
