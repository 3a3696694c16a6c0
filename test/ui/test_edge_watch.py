from dataclasses import replace

import numpy as np
import pytest

from lapsim_ros.core import topics
from lapsim_ros.core.types.basics import Side
from lapsim_ros.core.types.commands import ToolCommand
from lapsim_ros.core.types.task import Phase, TaskStatus, Totals, Trial
from lapsim_ros.ui import wording
from lapsim_ros.ui.edge_watch import Way
from lapsim_ros.ui.situation import Situation
from support.demo import Demo
from support.hands import Pose, features, frame
from support.scenes import first_scene

FRAME = 1 / 30
RUNNING = TaskStatus(
    stamp=1.0, trial=Trial(attempt=1, task="fls"), phase=Phase.RUNNING, totals=Totals()
)
OUTWARDS = {Way.LEFT: (1, 0), Way.RIGHT: (-1, 0), Way.UP: (0, 1), Way.DOWN: (0, -1)}


class Watched:
    """An exercise in which the right hand is moved frame by frame."""

    def __init__(self):
        self.situation, self.now = Situation(status=RUNNING), 0.0

    def show(self, pose, frames=1):
        for _ in range(frames):
            self.now += FRAME
            self.situation.see_hands(frame(self.now, right=pose), self.now)
        return [warning.way for warning in self.situation.edge_warnings(self.now)]

    @property
    def banners(self):
        return [notice.text for notice in wording.warnings(self.situation, self.now)]


def at(**margins):
    """Return the pose of a right hand with these margins to edges of the mirrored picture."""
    hand = features()
    flat = hand.points[:, :2] / (hand.aspect, 1)
    pose = {"x": 1 - flat[:, 0].max() - margins["right"]} if "right" in margins else {}
    if "top" in margins:
        pose["y"] = margins["top"] - flat[:, 1].min()
    return Pose(**pose)


@pytest.mark.parametrize("way", OUTWARDS)
@pytest.mark.parametrize(("speed", "notice"), [(0.05, 0.7), (0.15, 0.6), (0.3, 0.33)])
def test_the_way_back_is_shown_in_time(way, speed, notice):
    watched, place, shown = Watched(), np.zeros(2), []
    while features(x=place[0], y=place[1]).margin > 0:
        shown += watched.show(Pose(*place))
        place += speed * FRAME * np.array(OUTWARDS[way])
    assert set(shown) == {way}
    assert len(shown) * FRAME >= notice


def test_a_home_that_calibration_only_just_accepts_is_clear():
    watched, random = Watched(), np.random.default_rng(0)
    assert not any(watched.show(at(right=it)) for it in random.normal(0.06, 0.001, 200))
    assert watched.show(at(right=0.03))
    assert watched.show(at(right=0.06), frames=30) == []


def test_a_hand_that_wavers_in_a_corner_gets_one_steady_warning():
    watched, random = Watched(), np.random.default_rng(0)
    first = watched.show(at(right=0.035, top=0.038))
    for right, top in random.normal(0.04, 0.004, (200, 2)):
        assert watched.show(at(right=right, top=top)) == first == [Way.LEFT]
    assert watched.show(at(right=0.1, top=0.03)) == [Way.DOWN]


def test_a_hand_that_fills_the_picture_is_sent_back():
    assert Watched().show(Pose(scale=0.45, x=-0.2, y=0.15)) == [Way.BACK]


def test_the_banner_says_when_the_tool_holds_and_the_arrow_outlasts_the_hand(description):
    watched, scene = Watched(), first_scene(description)
    watched.show(at(right=0.03))
    assert watched.banners == ["Move your right hand to the left: near the edge"]
    watched.situation.scene = replace(scene, right=replace(scene.right, command=ToolCommand.hold()))
    watched.show(at(right=-0.05))
    assert watched.banners == ["Move your right hand to the left: its tool holds still"]
    assert watched.show(None, frames=30) == [Way.LEFT]
    assert watched.banners == ["Right hand is out of view: its tool holds still"]
    assert watched.show(Pose()) == []


def test_nothing_is_shown_in_a_pause_or_without_frames():
    watched = Watched()
    assert watched.show(at(right=0.0))
    assert watched.situation.edge_warnings(watched.now + 1) == ()
    watched.situation.status = replace(RUNNING, phase=Phase.PAUSED)
    assert watched.show(at(right=0.0)) == []


def test_the_demo_is_never_warned():
    demo, situation, warnings = Demo(), Situation(status=RUNNING), []

    def watch(hands):
        situation.see_hands(hands, hands.stamp)
        warnings.extend(situation.edge_warnings(hands.stamp))

    demo.probe.subscribe(topics.HANDS, watch)
    demo.transfer(6, within=80)
    assert situation.hand_seen[Side.LEFT] > 0
    assert warnings == []
