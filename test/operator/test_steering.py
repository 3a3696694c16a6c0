"""Steering against a plain plant: a gain, a lag, and perhaps a wall."""

import numpy as np
import pytest

from lapsim_ros.core.types.basics import Joints
from lapsim_ros.operator.steering import LEVERS, Steering
from lapsim_ros.operator.tool_response import ToolResponse, is_steerable

FRAME, DELAY = 1 / 30, 6  # s; frames until the screen registers
RESPONSE = 0.005 * np.eye(4)
RATES = Joints(1.0, 1.0, 0.1, 3.0, 8.0)


class Plant:
    def __init__(self, gain=1.0, lag=0.1, wall=np.inf):
        self.steering = Steering()
        self.steering.learnt = ToolResponse(RESPONSE, lag=0.1)
        self._gain, self._late, self._wall = gain, DELAY + round(lag / FRAME), wall
        self._hands = [self.steering.hand] * self._late

    def go(self, insertion, seconds):
        """Return the insertion seen at the end."""
        steering = self.steering
        for _ in range(round(seconds / FRAME)):
            now = len(self._hands) * FRAME
            self._hands.append(steering.hand)
            steering.remember_hand(now)
            pose = self._gain * RESPONSE @ self._hands[-1 - self._late] / LEVERS
            blocked = pose[2] > self._wall
            pose[2] = min(pose[2], self._wall)
            steering.watch(Joints(*pose, 0.0), now - DELAY * FRAME, blocked=blocked)
            if not blocked:
                steering.learn()
            steering.steer(Joints(0.0, 0.0, insertion, 0.0, 0.0), 0.1, RATES, FRAME)
        return pose[2]


@pytest.mark.parametrize(("gain", "lag"), [(1, 0.1), (2.5, 0.1), (0.6, 0.1), (1, 0.5)])
def test_a_wrong_first_estimate_is_put_right(gain, lag):
    plant = Plant(gain, lag)
    for target in (0.015, -0.01) * 5:
        reached = plant.go(target, 2.5)
    assert reached == pytest.approx(-0.01, abs=0.001)
    assert plant.steering.lag == pytest.approx(lag, abs=0.06)
    assert plant.steering.learnt.response[2, 2] == pytest.approx(0.005 * gain, rel=0.3)


def test_a_hand_does_not_push_on_for_ever_against_a_wall():
    plant = Plant(wall=0.004)
    plant.go(0.006, 20)
    assert 0.005 * plant.steering.hand[2] < 0.015
    assert plant.go(0.0, 2) == pytest.approx(0.0, abs=0.001)


def test_a_tool_needs_three_directions_but_no_roll():
    no_roll = np.diag([0.005, 0.005, 0.005, 0.0])
    assert is_steerable(no_roll)
    assert not ToolResponse(no_roll, lag=0.1).rolls
    assert not is_steerable(np.diag([0.005, 0.005, 0.0001, 0.005]))
