import logging

import numpy as np
import pytest

from lapsim_ros.core import topics
from lapsim_ros.core.errors import LapsimError
from lapsim_ros.core.types.basics import Point, Side
from lapsim_ros.core.types.commands import RigMeasurement
from lapsim_ros.reach.sequence import PickedPoint, PointSequence, save_sequence
from lapsim_ros.runtime import in_process
from lapsim_ros.runtime.plan import make_plan

LEFT, RIGHT = Side
PEG_TOPS = [(LEFT, (0.033, 0.042, -0.104)), (RIGHT, (-0.033, 0.064, -0.104))]


class Run:
    """The real visitor, simulator and referee on the virtual clock."""

    def __init__(self, folder, points, **simulator):
        picked = (PickedPoint(tool=s, position=Point(*p), normal=Point(0, 0, 1)) for s, p in points)
        save_sequence(folder / "points.yaml", PointSequence(points=tuple(picked)))
        plan = make_plan(
            "run",
            {"points": str(folder / "points.yaml"), "without": "recorder, viewer"},
            overrides={"simulator": simulator, "point_visitor": {"speed": 0.06, "dwell": 0.5}},
        )
        self.scheduler = in_process.start(plan)
        self.probe = self.scheduler.ports("probe")
        self.scenes = []
        self.probe.subscribe(topics.SCENE, self.scenes.append)

    def call(self, service):
        self.probe.call(service, lambda reply: None)

    def moves_within(self, seconds):
        first = len(self.scenes)
        self.scheduler.run(seconds)
        return np.ptp([scene.left.setpoint for scene in self.scenes[first:]], axis=0).max() > 1e-9


class Rig:
    """A left tool that stands 1 mm deeper than it is told, and may jam."""

    def __init__(self, run, description):
        self.following = False
        self.deepest = 1.0
        self.pose = description.left_neutral
        self._run = run
        self._measured = run.probe.publisher(topics.MEASURED[LEFT])
        run.probe.every(0.02, self._report)

    def _report(self):
        if self.following:
            setpoint = self._run.scenes[-1].left.setpoint
            self.pose = setpoint._replace(insertion=min(setpoint.insertion + 0.001, self.deepest))
        self._measured.publish(
            RigMeasurement(valid=True, following=self.following, joints=self.pose)
        )


@pytest.fixture
def said(caplog):
    caplog.set_level(logging.INFO, "lapsim")
    return lambda: [line for line in caplog.messages if line.startswith("[point_visitor]")]


def test_both_tools_cross_the_board_without_touching_anything(tmp_path, said):
    points = [*PEG_TOPS, (RIGHT, (0.1, 0.0, -0.11)), (RIGHT, (0.0, 0.008, -0.112))]
    run = Run(tmp_path, points)
    run.scheduler.run(60)
    assert run.scheduler.finished
    first, second, skipped, _, summary = said()
    assert "commanded (33.00, 42.00, -102.00) mm, measured (33.00, 42.00, -102.00) mm" in first
    assert "2/4, right" in second
    assert "skipped; limited by workspace" in skipped
    assert "reached 3 of 4 points; error 0.00 mm" in summary
    assert not any(scene.contacts for scene in run.scenes)
    assert {limit for s in run.scenes for limit in s.left.limits + s.right.limits} <= {"rate"}


def test_it_holds_while_paused_and_carries_on_after_a_retry(tmp_path, said):
    run = Run(tmp_path, PEG_TOPS[:1], grasp="snap")
    assert run.moves_within(3)
    run.call(topics.PAUSE)
    run.scheduler.run(0.1)
    assert not run.moves_within(4)
    run.call(topics.RESUME)
    assert run.moves_within(0.5)
    run.call(topics.RETRY)
    run.scheduler.run(60)
    assert "reached 1 of 1 points; error 0.00 mm" in said()[-1]


def test_it_waits_for_a_rig_and_shows_its_error(tmp_path, said, description):
    run = Run(tmp_path, PEG_TOPS[:1], grasp="snap", rig_tools=("left",))
    rig = Rig(run, description)
    assert not run.moves_within(4)
    assert "waiting for the servos" in said()[-1]
    rig.following = True
    run.scheduler.run(60)
    assert "error 1.00 mm (yaw +0.00 deg, pitch +0.00 deg, insertion +1.00 mm)" in said()[-2]


def test_a_jammed_rig_is_not_pushed_on(tmp_path, said, description):
    run = Run(tmp_path, PEG_TOPS[:1], grasp="snap", rig_tools=("left",))
    rig = Rig(run, description)
    run.scheduler.run(0.1)
    rig.following, rig.deepest = True, 0.222
    run.scheduler.run(60)
    assert run.scheduler.finished
    assert "limited by" in said()[-2]
    assert "reached 0 of 1" in said()[-1]
    assert max(scene.left.setpoint.insertion for scene in run.scenes) < 0.222 + 0.008


def test_an_empty_file_is_refused(tmp_path):
    with pytest.raises(LapsimError, match="has no points; pick some"):
        Run(tmp_path, [])
