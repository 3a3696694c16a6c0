import itertools
import math
import random

import pytest

from lapsim_ros.core.geometry.kinematics import along, shaft_direction
from lapsim_ros.core.geometry.rotation import upward_axis
from lapsim_ros.core.types.basics import NO_INDEX, Point, Quaternion
from lapsim_ros.core.types.scene import Obstacle, RingStatus
from lapsim_ros.sim.bodies import Pose
from support.scripted_world import HANDOFF, LEFT, RIGHT, ScriptedWorld, moved


@pytest.fixture
def holding():
    scripted = ScriptedWorld("assisted")
    scripted.aim(RIGHT, moved(HANDOFF, x=30))
    scripted.pick(LEFT, 0)
    return scripted


def meet(scripted, ring, error=(0, 0, 0)):
    scripted.bring(LEFT, ring, HANDOFF)
    scripted.jaw(RIGHT, 0.8)
    scripted.aim(RIGHT, moved(moved(scripted.ring(ring).position, x=5, z=3), *error))
    assert scripted.scene.right.ring_in_reach == ring
    scripted.jaw(RIGHT, 0.0)


@pytest.mark.parametrize("ring", range(6))
def test_a_clumsy_transfer_is_clean_and_has_no_jumps(ring):
    scripted, rng = ScriptedWorld("assisted"), random.Random(ring)
    errors = [[rng.uniform(-2.5, 2.5) for _ in range(3)] for _ in range(3)]
    seat = scripted.description.seats[6 + ring]
    scripted.aim(RIGHT, moved(HANDOFF, x=30))
    scripted.pick(LEFT, ring, errors[0])
    meet(scripted, ring, errors[1])
    scripted.jaw(LEFT, 1.0)
    scripted.shift(LEFT, Point(-0.02, 0.0, 0.0))
    scripted.bring(RIGHT, ring, moved(seat, z=20))
    scripted.bring(RIGHT, ring, moved(moved(seat, z=11), *errors[2]))
    assert scripted.ring(ring).seat_below == 6 + ring
    scripted.jaw(RIGHT, 1.0)
    scripted.wait(0.5)
    assert scripted.history(ring) == ["seated", "left", "left+right", "right", "moving", "seated"]
    assert math.dist(scripted.ring(ring).position, seat) < 0.001
    path = [scene.rings[ring].position for scene in scripted.scenes]
    assert max(itertools.starmap(math.dist, itertools.pairwise(path))) < 0.0035


@pytest.mark.parametrize(("height", "taken"), [(12, True), (16, False)])
def test_capture_reaches_about_9_mm_beyond_the_jaws(height, taken):
    scripted = ScriptedWorld("assisted")
    scripted.aim(LEFT, moved(scripted.ring(2).position, z=25))
    scripted.aim(LEFT, moved(scripted.ring(2).position, x=-2, z=height))
    assert (scripted.scene.left.ring_in_reach == 2) is taken
    scripted.jaw(LEFT, 0.0)
    assert bool(scripted.ring(2).holders) is taken


def test_a_held_ring_ends_up_with_its_tube_between_the_jaws(holding):
    holding.jaw(LEFT, 0.5, seconds=0.4)
    tool = holding.scene.left
    grip = along(tool.tip, shaft_direction(tool.measured), 0.017)
    assert math.dist(grip, holding.ring().position) == pytest.approx(0.0055, abs=1e-4)
    assert tool.measured.jaw == pytest.approx(0.13, abs=0.01)
    assert tool.grip_force == pytest.approx(1.0)


def test_a_ring_on_its_peg_holds_the_tool_back_until_it_is_lifted():
    scripted = ScriptedWorld("assisted", seats=(3,))
    seat = scripted.description.seats[3]
    scripted.jaw(LEFT, 1.0)
    scripted.aim(LEFT, moved(seat, z=20))
    scripted.aim(LEFT, moved(seat, x=3, z=5))
    scripted.jaw(LEFT, 0.0)
    scripted.shift(LEFT, Point(0.0, 0.012, 0.0))
    assert abs(scripted.ring().position.y - seat.y) < 0.003
    assert scripted.ring().supported
    scripted.shift(LEFT, Point(0.0, 0.0, 0.02))
    assert scripted.ring().position.y - seat.y > 0.009
    assert scripted.ring().holders == (LEFT,)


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
    scripted = ScriptedWorld("assisted", seats=(0,))
    scripted.targets[LEFT] = scripted.targets[LEFT]._replace(roll=math.pi / 2)
    scripted.pick(LEFT, 0, error=(0, -5, 0))
    scripted.aim(LEFT, Point(-0.02, -0.01, -0.1))
    assert scripted.ring().holders == (LEFT,)
    scripted.jaw(LEFT, 1.0)
    assert scripted.scene.left.setpoint.jaw < 0.65 * scripted.description.high.jaw
    assert scripted.ring().holders == ()


def test_a_ring_feels_the_tools_again_after_its_release(holding):
    holding.bring(LEFT, 0, HANDOFF)
    holding.jaw(LEFT, 1.0)
    holding.jaw(LEFT, 0.0)
    holding.aim(LEFT, Point(0.0, 0.028, -0.108))
    holding.shift(LEFT, Point(0.0, 0.02, 0.0))
    assert holding.ring().position.y > 0.048
    assert any(c.other is Obstacle.RING for scene in holding.scenes[-20:] for c in scene.contacts)


def test_a_ring_wedged_over_open_jaws_falls_off_them():
    scripted = ScriptedWorld("assisted", seats=(0,))
    scripted.jaw(LEFT, 0.3)
    tool = scripted.scene.left
    scripted.world._mechanics._bodies.put(
        0, Pose(along(tool.tip, shaft_direction(tool.measured), 0.006), Quaternion())
    )
    scripted.jaw(LEFT, 1.0, seconds=0.3)
    assert scripted.ring().position.z > -0.09
    scripted.wait(1.5)
    assert scripted.ring().position.z < -0.1


def test_a_held_ring_that_a_peg_has_tipped_levels_again():
    scripted = ScriptedWorld("assisted", seats=(3,))
    scripted.pick(LEFT, 0)
    peg = scripted.description.seats[9]
    scripted.bring(LEFT, 0, moved(peg, x=-5, z=20))
    scripted.shift(LEFT, Point(0.0, 0.0, -0.016), seconds=0.1)
    scripted.shift(LEFT, Point(0.0, 0.0, 0.016), seconds=0.1)
    tilts = [math.acos(upward_axis(scene.rings[0].orientation).z) for scene in scripted.scenes]
    assert max(tilts[-30:]) > 0.1
    assert tilts[-1] < 0.01
