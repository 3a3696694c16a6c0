import math

import pytest

from lapsim_ros.core.geometry.kinematics import along
from lapsim_ros.core.types.basics import NO_INDEX, Point
from lapsim_ros.core.types.scene import Obstacle
from lapsim_ros.sim.rotation import upward_axis
from support.puppet import HANDOFF, LEFT, RIGHT, Puppet, moved


@pytest.fixture
def holding():
    puppet = Puppet("friction")
    puppet.grip(LEFT, 2)
    return puppet


@pytest.mark.parametrize("ring", [0, 3, 4])
def test_a_handoff_is_two_real_grips(ring):
    puppet = Puppet("friction")
    seat = puppet.description.seats[6 + ring]
    puppet.aim(RIGHT, moved(HANDOFF, x=25, z=5))
    puppet.grip(LEFT, ring)
    puppet.bring(LEFT, ring, HANDOFF)
    rise = -upward_axis(puppet.ring(ring).orientation).x
    tube = along(puppet.ring(ring).position, Point(1.0, 0.0, rise), 0.0055)
    puppet.jaw(RIGHT, 0.45)
    puppet.aim(RIGHT, moved(tube, x=4, z=9), depth=0.0155)
    puppet.aim(RIGHT, tube, depth=0.0155)
    assert puppet.scene.right.ring_in_reach == ring
    puppet.jaw(RIGHT, 0.0)
    gripping = [c.tool for c in puppet.scene.contacts if c.other is Obstacle.RING and c.force > 2]
    assert gripping == [LEFT, RIGHT]
    puppet.jaw(LEFT, 1.0)
    puppet.shift(LEFT, Point(-0.008, 0.0, 0.012))
    puppet.shift(LEFT, Point(-0.015, 0.0, 0.0))
    for height in (16, 6):
        puppet.bring(RIGHT, ring, moved(seat, z=height))
    assert puppet.ring(ring).seat_below == 6 + ring
    puppet.jaw(RIGHT, 0.8)
    puppet.shift(RIGHT, Point(0.003, 0.0, 0.015))
    assert puppet.history(ring) == ["seated", "left", "left+right", "right", "moving", "seated"]
    assert puppet.ring(ring).seat == 6 + ring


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
    puppet = Puppet("friction")
    puppet.aim(LEFT, moved(puppet.ring(2).position, z=25))
    puppet.aim(LEFT, moved(puppet.ring(2).position, y=6, z=10))
    assert puppet.scene.left.ring_in_reach == NO_INDEX
    puppet.jaw(LEFT, 0.0)
    assert puppet.history(2) == ["seated"]


def test_a_ring_held_still_falls_when_the_jaws_spring_open(holding):
    holding.wait(0.5)
    holding.jaw(LEFT, 1.0, seconds=1 / 60)
    holding.wait(0.5)
    assert holding.ring(2).position.z < -0.1
