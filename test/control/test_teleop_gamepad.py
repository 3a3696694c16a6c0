import math

import pytest

from lapsim_ros.control.teleop import Push
from lapsim_ros.control.teleop_gamepad import gamepad_pushes
from lapsim_ros.core.types.basics import ZERO_JOINTS, Side
from lapsim_ros.core.types.keys import PadButton
from lapsim_ros.core.types.standard import Joy

AT_REST = Push(ZERO_JOINTS, jaw=1.0)


def pad(axes=(0, 0, 0, 0, 0, 0), pressed=()):
    return Joy(axes=axes, buttons=tuple(int(button in pressed) for button in range(21)))


def test_drift_inside_the_dead_zone_does_nothing():
    pushes = gamepad_pushes(pad((0.1, -0.1, 0.05, 0.11, -0.1, 0.0)), 0.12)
    assert pushes == dict.fromkeys(Side, AT_REST)


def test_each_half_of_the_pad_works_its_own_tool():
    left = gamepad_pushes(pad((1, -1, 0, 0, -1, 0), {PadButton.DOWN, PadButton.LEFT}), 0.12)
    right = gamepad_pushes(pad((0, 0, 1, -1, 0, -1), {PadButton.A, PadButton.X}), 0.12)
    assert left[Side.LEFT] == right[Side.RIGHT] == ((1, -1, 1, -1, 0), 0)
    assert left[Side.RIGHT] == right[Side.LEFT] == AT_REST


def test_half_a_stick_is_a_quarter_of_the_rate():
    assert gamepad_pushes(pad((-0.5, 0, 0, 0, 0, 0)), 0.0)[Side.LEFT].rates.yaw == -0.25


def test_a_layout_whose_trigger_would_pass_for_a_stick_is_refused():
    with pytest.raises(ValueError, match="game_controller_node"):
        gamepad_pushes(Joy(axes=(0, 0, 1, 0, 0, 1, 0, 0), buttons=(0,) * 11), 0.12)


def test_an_axis_that_is_not_a_number_is_refused():
    with pytest.raises(ValueError, match="not a number"):
        gamepad_pushes(pad((math.nan, 0, 0, 0, 0, 0)), 0.12)
