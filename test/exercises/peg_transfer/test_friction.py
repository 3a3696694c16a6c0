import math

import pytest

from lapsim_ros.core.geometry.kinematics import along
from lapsim_ros.core.geometry.rotation import upward_axis
from lapsim_ros.core.types.basics import NO_INDEX, Point
from lapsim_ros.core.types.scene import Obstacle
from support.scripted_world import HANDOFF, LEFT, RIGHT, ScriptedWorld, moved


@pytest.fixture
def holding():
    scripted = ScriptedWorld("friction")
    scripted.grip(LEFT, 2)
    return scripted


@pytest.mark.parametrize("ring", [0, 3, 4])
def test_a_handoff_is_two_real_grips(ring):
    scripted = ScriptedWorld("friction")
    seat = scripted.description.seats[6 + ring]
    scripted.aim(RIGHT, moved(HANDOFF, x=25, z=5))
    scripted.grip(LEFT, ring)
    scripted.bring(LEFT, ring, HANDOFF)
    rise = -upward_axis(scripted.ring(ring).orientation).x
    tube = along(scripted.ring(ring).position, Point(1.0, 0.0, rise), 0.0055)
    scripted.jaw(RIGHT, 0.45)
    scripted.aim(RIGHT, moved(tube, x=4, z=9), depth=0.0155)
    scripted.aim(RIGHT, tube, depth=0.0155)
    assert scripted.scene.right.ring_in_reach == ring
    scripted.jaw(RIGHT, 0.0)
    gripping = [c.tool for c in scripted.scene.contacts if c.other is Obstacle.RING and c.force > 2]
    assert gripping == [LEFT, RIGHT]
    scripted.jaw(LEFT, 1.0)
    scripted.shift(LEFT, Point(-0.008, 0.0, 0.012))
    scripted.shift(LEFT, Point(-0.015, 0.0, 0.0))
    for height in (16, 6):
        scripted.bring(RIGHT, ring, moved(seat, z=height))
    assert scripted.ring(ring).seat_below == 6 + ring
    scripted.jaw(RIGHT, 0.8)
    scripted.shift(RIGHT, Point(0.003, 0.0, 0.015))
    assert scripted.history(ring) == ["seated", "left", "left+right", "right", "moving", "seated"]
    assert scripted.ring(ring).seat == 6 + ring


def test_a_ring_held_for_a_minute_creeps_under_a_tenth_of_a_millimetre(holding):
    start = holding.ring(2).position
    for _ in range(240):
        holding.step(240)
    creep = math.dist(holding.ring(2).position, start)
    print(f"creep {creep * 1000:.2g} mm")
    assert creep < 0.0001
    assert holding.history(2) == ["seated", "left"]


def test_the_jaw_command_sets_the_grip_force_until_it_says_open(holding):
    for opening in (0.0, 0.25, 0.6):
        holding.jaw(LEFT, opening)
        assert holding.scene.left.grip_force == pytest.approx(2 * (1 - opening), rel=0.15)
    holding.jaw(LEFT, 1.0)
    holding.wait(0.1)
    assert (holding.scene.left.grip_force, holding.ring(2).holders) == (0, ())


def test_a_grip_survives_the_fastest_moves(holding):
    for x in (0.02, -0.04, 0.02, -0.04):
        holding.aim(LEFT, Point(x, 0.025, -0.085), seconds=1 / 60)
        holding.wait(0.2)
    assert holding.history(2) == ["seated", "left"]


def test_nothing_but_contact_takes_a_ring():
    scripted = ScriptedWorld("friction")
    scripted.aim(LEFT, moved(scripted.ring(2).position, z=25))
    scripted.aim(LEFT, moved(scripted.ring(2).position, y=6, z=10))
    assert scripted.scene.left.ring_in_reach == NO_INDEX
    scripted.jaw(LEFT, 0.0)
    assert scripted.history(2) == ["seated"]


def test_a_ring_held_still_falls_when_the_jaws_spring_open(holding):
    holding.wait(0.5)
    holding.jaw(LEFT, 1.0, seconds=1 / 60)
    holding.wait(0.5)
    assert holding.ring(2).position.z < -0.1
