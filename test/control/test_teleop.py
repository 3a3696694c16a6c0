import math
from dataclasses import replace

import pytest

from lapsim_ros.control.teleop import INPUT_LIFETIME, Push, Teleop
from lapsim_ros.core.types.basics import ZERO_JOINTS, Joints, Side
from lapsim_ros.core.types.keys import Speed
from lapsim_ros.core.types.scene import Limit
from support.scenes import first_scene, tool_at

STEP = 0.01


class Loop:
    """A teleop whose left tool follows at once, but cannot be inserted past `deepest`."""

    def __init__(self, description, deepest=math.inf):
        self.description, self.deepest = description, deepest
        self.teleop, self.now = Teleop(), 0.0
        self.show(first_scene(description))
        self.teleop.step(description, self.now)

    def show(self, scene):
        self.scene = scene
        self.teleop.observe(scene)

    def run(self, seconds, *, heard=True, follows=True, opening=None, **rates):
        for _ in range(round(seconds / STEP)):
            self.now += STEP
            if heard:
                push = Push(ZERO_JOINTS._replace(**rates), opening)
                self.teleop.push({Side.LEFT: push, Side.RIGHT: Push()}, self.now)
            fractions = self.teleop.step(self.description, self.now)[Side.LEFT]
            asked = self.description.to_joints(fractions)
            if follows:
                pose = asked._replace(insertion=min(asked.insertion, self.deepest))
                limits = (Limit.BOARD,) * (pose != asked)
                left = tool_at(self.description, Side.LEFT, pose, limits=limits)
                self.show(replace(self.scene, left=left))
        return asked


@pytest.mark.parametrize(
    ("speed", "factor"), [(Speed.FINE, 0.35), (Speed.NORMAL, 1), (Speed.FAST, 2)]
)
def test_keys_move_each_joint_at_the_reference_rates(description, speed, factor):
    loop = Loop(description)
    loop.teleop.speed = speed
    pose = loop.run(0.1, **dict.fromkeys(Joints._fields, 1.0))
    rates = (math.radians(22), math.radians(22), 0.035, math.radians(90), 1.5 * math.radians(60))
    moved = [now - before for now, before in zip(pose, description.left_neutral, strict=True)]
    assert moved == pytest.approx([0.1 * factor * rate for rate in rates])


def test_there_is_no_command_before_a_scene(description):
    assert Teleop().step(description, 0.0) == {}


def test_a_target_stops_at_the_end_of_its_range(description):
    loop = Loop(description)
    assert loop.run(5, yaw=-1).yaw == pytest.approx(description.low.yaw)
    assert loop.run(STEP, yaw=1).yaw > description.low.yaw


def test_pressing_into_the_board_winds_nothing_up(description):
    loop = Loop(description, deepest=0.21)
    assert loop.run(2, insertion=1).insertion < 0.216
    assert loop.run(STEP, insertion=-1).insertion < 0.21


def test_a_silent_simulator_is_not_left_far_behind(description):
    pose = Loop(description).run(2, follows=False, insertion=1)
    assert pose.insertion - description.left_neutral.insertion < 0.006


def test_keys_do_nothing_while_paused(description):
    loop = Loop(description)
    loop.show(replace(loop.scene, directive=replace(loop.scene.directive, motion_allowed=False)))
    assert loop.run(1, follows=False, yaw=1) == pytest.approx(description.left_neutral)


@pytest.mark.parametrize("reset", ["attempt", "simulator"])
def test_a_reset_starts_from_the_new_setpoints(description, reset):
    loop = Loop(description)
    loop.run(1, yaw=1)
    fresh = first_scene(description)
    retried = replace(fresh, directive=replace(fresh.directive, attempt=2))
    loop.show(retried if reset == "attempt" else replace(fresh, simulator_id=8))
    assert loop.run(0.1) == pytest.approx(description.left_neutral)


def test_a_device_that_falls_silent_stops_the_tool_and_keeps_its_grip(description):
    loop = Loop(description)
    loop.run(0.1, yaw=1, opening=0.0)
    stopped = loop.run(INPUT_LIFETIME + STEP, heard=False)
    assert loop.run(1, heard=False) == pytest.approx(stopped)
    assert stopped.jaw == 0
