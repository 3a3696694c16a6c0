import itertools
import math
import random

import pytest

from lapsim_ros.core.geometry.kinematics import along, shaft_direction
from lapsim_ros.core.types.basics import NO_INDEX, Point
from lapsim_ros.core.types.scene import Obstacle, RingStatus
from lapsim_ros.sim.rotation import upward_axis
from support.puppet import HANDOFF, LEFT, RIGHT, Puppet, moved


@pytest.fixture
def holding():
    puppet = Puppet("assisted")
    puppet.aim(RIGHT, moved(HANDOFF, x=30))
    puppet.pick(LEFT, 0)
    return puppet


def meet(puppet, ring, error=(0, 0, 0)):
    puppet.bring(LEFT, ring, HANDOFF)
    puppet.jaw(RIGHT, 0.8)
    puppet.aim(RIGHT, moved(moved(puppet.ring(ring).position, x=5, z=3), *error))
    assert puppet.scene.right.ring_in_reach == ring
    puppet.jaw(RIGHT, 0.0)


@pytest.mark.parametrize("ring", range(6))
def test_a_clumsy_transfer_is_clean_and_has_no_jumps(ring):
    puppet, rng = Puppet("assisted"), random.Random(ring)
    errors = [[rng.uniform(-2.5, 2.5) for _ in range(3)] for _ in range(3)]
    seat = puppet.description.seats[6 + ring]
    puppet.aim(RIGHT, moved(HANDOFF, x=30))
    puppet.pick(LEFT, ring, errors[0])
    meet(puppet, ring, errors[1])
    puppet.jaw(LEFT, 1.0)
    puppet.shift(LEFT, Point(-0.02, 0.0, 0.0))
    puppet.bring(RIGHT, ring, moved(seat, z=20))
    puppet.bring(RIGHT, ring, moved(moved(seat, z=11), *errors[2]))
    assert puppet.ring(ring).seat_below == 6 + ring
    puppet.jaw(RIGHT, 1.0)
    puppet.wait(0.5)
    assert puppet.history(ring) == ["seated", "left", "left+right", "right", "moving", "seated"]
    assert math.dist(puppet.ring(ring).position, seat) < 0.001
    path = [scene.rings[ring].position for scene in puppet.scenes]
    assert max(itertools.starmap(math.dist, itertools.pairwise(path))) < 0.0035


@pytest.mark.parametrize(("height", "taken"), [(12, True), (16, False)])
def test_capture_reaches_about_9_mm_beyond_the_jaws(height, taken):
    puppet = Puppet("assisted")
    puppet.aim(LEFT, moved(puppet.ring(2).position, z=25))
    puppet.aim(LEFT, moved(puppet.ring(2).position, x=-2, z=height))
    assert (puppet.scene.left.ring_in_reach == 2) is taken
    puppet.jaw(LEFT, 0.0)
    assert bool(puppet.ring(2).holders) is taken


def test_a_held_ring_ends_up_with_its_tube_between_the_jaws(holding):
    holding.jaw(LEFT, 0.5, seconds=0.4)
    tool = holding.scene.left
    grip = along(tool.tip, shaft_direction(tool.measured), 0.017)
    assert math.dist(grip, holding.ring().position) == pytest.approx(0.0055, abs=1e-4)
    assert tool.measured.jaw == pytest.approx(0.13, abs=0.01)
    assert tool.grip_force == pytest.approx(1.0)


def test_a_ring_on_its_peg_holds_the_tool_back_until_it_is_lifted():
    puppet = Puppet("assisted", seats=(3,))
    seat = puppet.description.seats[3]
    puppet.jaw(LEFT, 1.0)
    puppet.aim(LEFT, moved(seat, z=20))
    puppet.aim(LEFT, moved(seat, x=3, z=5))
    puppet.jaw(LEFT, 0.0)
    puppet.shift(LEFT, Point(0.0, 0.012, 0.0))
    assert abs(puppet.ring().position.y - seat.y) < 0.003
    assert puppet.ring().supported
    puppet.shift(LEFT, Point(0.0, 0.0, 0.02))
    assert puppet.ring().position.y - seat.y > 0.009
    assert puppet.ring().holders == (LEFT,)


@pytest.mark.parametrize(("aside", "seat"), [(5.5, 9), (9, NO_INDEX)])
def test_seating_reaches_about_6_mm(holding, aside, seat):
    holding.aim(RIGHT, Point(0.04, 0.02, -0.085))
    point = moved(holding.description.seats[9], x=-aside, z=11)
    holding.bring(LEFT, 0, point)
    assert holding.ring().seat_below == seat
    holding.jaw(LEFT, 1.0)
    holding.wait(1)
    assert holding.ring().seat == seat


def test_a_receiver_that_leaves_loses_its_hold(holding):
    meet(holding, 0)
    holding.shift(RIGHT, Point(0.02, 0.0, 0.0))
    assert holding.history(0) == ["seated", "left", "left+right", "left"]


def test_a_dropped_ring_falls_lies_loose_and_can_be_taken_again(holding):
    holding.bring(LEFT, 0, HANDOFF)
    holding.jaw(LEFT, 1.0)
    holding.wait(0.5)
    assert holding.ring().status is RingStatus.LOOSE
    assert holding.ring().position.z == pytest.approx(-0.1104, abs=1e-4)
    holding.pick(LEFT, 0)
    assert holding.history(0)[:4] == ["seated", "left", "moving", "loose"]
    assert holding.ring().holders == (LEFT,)


def test_jaws_with_no_room_to_open_still_let_go():
    puppet = Puppet("assisted", seats=(0,))
    puppet.targets[LEFT] = puppet.targets[LEFT]._replace(roll=math.pi / 2)
    puppet.pick(LEFT, 0, error=(0, -5, 0))
    puppet.aim(LEFT, Point(-0.02, -0.01, -0.1))
    assert puppet.ring().holders == (LEFT,)
    puppet.jaw(LEFT, 1.0)
    assert puppet.scene.left.setpoint.jaw < 0.65 * puppet.description.high.jaw
    assert puppet.ring().holders == ()


def test_a_ring_feels_the_tools_again_after_its_release(holding):
    holding.bring(LEFT, 0, HANDOFF)
    holding.jaw(LEFT, 1.0)
    holding.jaw(LEFT, 0.0)
    holding.aim(LEFT, Point(0.0, 0.028, -0.108))
    holding.shift(LEFT, Point(0.0, 0.02, 0.0))
    assert holding.ring().position.y > 0.048
    assert any(c.other is Obstacle.RING for scene in holding.scenes[-20:] for c in scene.contacts)


def test_a_ring_wedged_over_open_jaws_falls_off_them():
    puppet = Puppet("assisted", seats=(0,))
    puppet.jaw(LEFT, 0.3)
    tool = puppet.scene.left
    puppet.world._mechanics._bodies.put(0, along(tool.tip, shaft_direction(tool.measured), 0.006))
    puppet.jaw(LEFT, 1.0, seconds=0.3)
    assert puppet.ring().position.z > -0.09
    puppet.wait(1.5)
    assert puppet.ring().position.z < -0.1


def test_a_held_ring_that_a_peg_has_tipped_levels_again():
    puppet = Puppet("assisted", seats=(3,))
    puppet.pick(LEFT, 0)
    peg = puppet.description.seats[9]
    puppet.bring(LEFT, 0, moved(peg, x=-5, z=20))
    puppet.shift(LEFT, Point(0.0, 0.0, -0.016), seconds=0.1)
    puppet.shift(LEFT, Point(0.0, 0.0, 0.016), seconds=0.1)
    tilts = [math.acos(upward_axis(scene.rings[0].orientation).z) for scene in puppet.scenes]
    assert max(tilts[-30:]) > 0.1
    assert tilts[-1] < 0.01
