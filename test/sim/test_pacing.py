import random

import pytest

from lapsim_ros.sim.inputs import TIMESTEP
from lapsim_ros.sim.pacing import LONGEST_STEP, Pacer


def test_a_command_borrows_the_coming_period():
    pacer = Pacer(60, now=5.0)
    assert pacer.take(5.0, urgent=True) == 16
    assert pacer.take(5.001, urgent=True) == 0
    assert pacer.take(5 + 1 / 60, urgent=False) == 0
    assert pacer.take(5 + 2 / 60, urgent=False) == 16


@pytest.mark.parametrize("rate", [20, 50, 60, 240])
def test_scene_time_keeps_to_the_clock(rate):
    rng, pacer = random.Random(rate), Pacer(rate, now=0.0)
    now = scene_time = 0.0
    for _ in range(5000):
        now += rng.expovariate(100)
        scene_time += TIMESTEP * pacer.take(now, urgent=rng.random() < 0.5)
        assert abs(scene_time - now) <= 1.5 / rate + TIMESTEP


def test_a_stall_is_not_caught_up_with():
    pacer = Pacer(60, now=0.0)
    assert pacer.take(10.0, urgent=False) * TIMESTEP == pytest.approx(LONGEST_STEP)
    assert pacer.take(10 + 1 / 60, urgent=False) == 16
