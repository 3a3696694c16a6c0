import itertools
import math

import pytest

from lapsim_ros.api import Side
from lapsim_ros.core.geometry.fit import is_within_reach
from lapsim_ros.exercises.beans.exercise import Beans
from lapsim_ros.sim.mechanics import Setup
from support.playing import Player

LEFT, RIGHT = Side


def test_a_bean_counts_in_the_cup_and_is_a_drop_beside_it():
    player = Player("beans", level="practice")
    player.go(RIGHT, player.exercise.on_board(0.035, 0, 0.035))
    player.pick(LEFT, "bean_0")
    player.go(LEFT, jaw=1.0, seconds=1.0)
    assert (player.metrics["drops"], player.seen.status.totals.drops) == (1, 1)
    player.pick(LEFT, "bean_0")
    player.go(LEFT, player.exercise._cup, up=0.022)
    assert player.seen.status.totals.objects_completed == 0
    player.go(LEFT, jaw=0.8, seconds=1.0)
    assert (player.seen.status.totals.objects_completed, player.metrics["drops"]) == (1, 1)
    assert player.kinds().count("transfer") == 1


@pytest.mark.parametrize("level", Beans.levels)
def test_the_beans_of_many_seeds_lie_apart_and_within_reach(description, level):
    for seed in range(50):
        beans = Beans(Setup(description, level, seed))
        places, sizes = [place for place, _ in beans._beans], beans._sizes
        assert all(is_within_reach(description, place) for place in places)
        assert (
            min(itertools.starmap(math.dist, itertools.combinations(places, 2))) > sizes.bean_length
        )
        assert (
            min(math.dist(place, beans._cup) for place in places)
            > sizes.cup_radius + sizes.bean_length
        )
