import numpy as np
import pytest

from lapsim_ros.core.types.standard import Image
from lapsim_ros.vision.playback import Playback

PERIOD = 1 / 30


def playback(stamps):
    frames = (Image(stamp=stamp, pixels=np.array(index)) for index, stamp in enumerate(stamps))
    return Playback(frames, PERIOD)


def shown(player, times):
    return [int(image.pixels) if (image := player.take(time)) else None for time in times]


@pytest.mark.parametrize("first_call_late_by", [0.0, 0.3, 0.5, 0.9])
def test_a_jittery_timer_drops_no_frame_and_adds_no_delay(first_call_late_by):
    jitter = np.random.default_rng(0).uniform(0, 0.4, 100)
    jitter[0] = first_call_late_by
    player = playback(np.arange(100) * PERIOD)
    for index, time in enumerate(50 + (np.arange(100) + jitter) * PERIOD):
        image = player.take(time)
        assert image.pixels == index
        assert 0 <= time - image.stamp <= jitter[index] * PERIOD + 1e-9


def test_a_late_caller_gets_the_newest_frame():
    assert shown(playback(np.arange(10) * PERIOD), [0, 3.5 * PERIOD, 4 * PERIOD]) == [0, 3, 4]


def test_a_long_stall_does_not_turn_into_a_rush():
    player = playback(np.arange(100) * PERIOD)
    assert shown(player, [0, 2, 2 + PERIOD, 2 + 2 * PERIOD]) == [0, 5, 6, 7]


def test_a_variable_rate_keeps_its_pauses():
    player = playback(np.array([0, 1, 4, 5]) * PERIOD)
    assert shown(player, np.arange(7) * PERIOD) == [0, 1, None, None, 2, 3, None]
    assert player.ended
