import math

import pytest

from lapsim_ros.api import Point, Side
from lapsim_ros.core.geometry.fit import is_within_reach
from lapsim_ros.exercises.targets.exercise import Targets
from lapsim_ros.exercises.targets.reaches import Reach
from lapsim_ros.sim.mechanics import Setup
from support.playing import Player

LEFT, RIGHT = Side


def test_throughput_is_bits_over_the_time_to_the_last_entry():
    reach = Reach(Point(0, 0, 0), Point(0.042, 0, 0), radius=0.003)
    for x, seconds in ((0.02, 0.5), (0.042, 0.1), (0.05, 0.9), (0.043, 0.3)):
        reach.follow(Point(x, 0, 0), seconds)
    assert reach.throughput() == pytest.approx(3 / 1.5)
    assert reach.overshoot == pytest.approx(0.005)


def test_a_tool_that_is_already_there_gives_no_throughput():
    reach = Reach(Point(0, 0, 0), Point(0, 0, 0), radius=0.003)
    reach.follow(Point(0, 0, 0), 0.3)
    assert (reach.throughput(), reach.overshoot) == (None, 0)


def test_the_clock_starts_at_the_first_target_and_the_tools_take_turns():
    player = Player("targets")
    first, second = player.exercise._centres[:2]
    player.go(RIGHT, second)
    assert player.seen.status.phase == "READY"
    player.go(RIGHT, second, up=0.006)
    player.go(LEFT, first, seconds=1.0)
    assert player.seen.status.totals.objects_completed == 1
    assert math.isnan(player.metrics["throughput"])
    assert "right jaws" in player.seen.status.prompt
    assert player.seen.status.prompt.endswith("go down")
    player.go(RIGHT, second, seconds=1.0)
    assert [(e.side, e.text) for e in player.events if e.kind == "transfer"] == [
        ("left", "Target 1"),
        ("right", "Target 2"),
    ]
    assert player.metrics["throughput"] > 0
    assert player.metrics["time"] == player.seen.status.totals.active_seconds


def test_passing_through_a_target_is_no_touch():
    player = Player("targets")
    first = player.exercise._centres[0]
    player.go(LEFT, first, up=0.012)
    player.go(LEFT, first, up=-0.008)
    assert player.seen.status.phase == "RUNNING"
    assert player.seen.status.totals.objects_completed == 0


@pytest.mark.parametrize("level", Targets.levels)
def test_every_target_of_many_seeds_is_within_reach(description, level):
    for seed in range(50):
        centres = Targets(Setup(description, level, seed))._centres
        assert all(is_within_reach(description, centre) for centre in centres)
