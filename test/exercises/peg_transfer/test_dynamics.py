import itertools
import math

import pytest

from lapsim_ros.core.geometry.rotation import upward_axis
from lapsim_ros.core.types.basics import NO_INDEX, Point, Quaternion
from lapsim_ros.core.types.directive import RingReturn
from lapsim_ros.core.types.scene import Obstacle, RingStatus
from lapsim_ros.sim.bodies import Pose
from support.scripted_world import LEFT, ScriptedWorld, moved


def dropped(point, seats=(0,)):
    scripted = ScriptedWorld("friction", seats)
    scripted.world._mechanics._bodies.put(0, Pose(point, Quaternion()))
    scripted.wait(1.5)
    return scripted


def test_a_ring_that_falls_on_a_peg_off_centre_tilts_and_slides_down_it(description):
    scripted = dropped(moved(description.seats[8], x=3, z=15))
    assert scripted.history(0) == ["seated", "moving", "seated"]
    assert (scripted.ring().seat, scripted.ring().supported) == (8, True)
    assert min(upward_axis(scene.rings[0].orientation).z for scene in scripted.scenes) < 0.99


def test_a_ring_that_misses_its_peg_lies_loose(description):
    ring = dropped(moved(description.seats[8], y=8, z=15)).ring()
    assert (ring.status, ring.seat) == (RingStatus.LOOSE, NO_INDEX)
    assert ring.position.z < description.board_top.z + description.peg_height


def test_a_second_ring_on_a_peg_is_not_seated(description):
    rings = dropped(moved(description.seats[1], z=15), seats=(0, 1)).scene.rings
    assert [ring.status for ring in rings] == [RingStatus.LOOSE, RingStatus.SEATED]


def test_a_ring_off_the_board_is_lost_until_it_is_returned():
    scripted = dropped(Point(0.065, 0.04, -0.09))
    assert scripted.ring().status is RingStatus.LOST
    assert scripted.ring().position.z == pytest.approx(-0.120 + 0.0016, abs=1e-4)
    scripted.direct(ring_returns=(RingReturn(number=1, ring=0, seat=4),))
    scripted.wait(0.3)
    assert scripted.history(0) == ["seated", "moving", "lost", "seated"]


def test_a_return_waits_for_a_tool_to_leave_the_seat(description):
    scripted = ScriptedWorld("assisted", seats=(0,))
    scripted.aim(LEFT, moved(description.seats[4], y=-5, z=5))
    scripted.direct(ring_returns=(RingReturn(number=1, ring=0, seat=4),))
    assert scripted.step().rings[0].seat == 0
    scripted.shift(LEFT, Point(0.0, 0.0, 0.02))
    assert scripted.ring().seat == 4


def test_a_peg_stops_a_tool_with_a_limited_force_and_lets_it_go_gently(description):
    scripted = ScriptedWorld("assisted", seats=())
    scripted.jaw(LEFT, 0.0)
    scripted.aim(LEFT, moved(description.seats[2], y=-10, z=1), depth=0.018)
    scripted.shift(LEFT, Point(0.0, 0.025, 0.0))
    (contact,) = (contact for contact in scripted.scene.contacts if contact.other is Obstacle.PEG)
    assert (contact.tool, contact.index) == (LEFT, 2)
    assert 0.5 < contact.force < 2
    assert scripted.scene.left.contact.y < description.seats[2].y
    first = len(scripted.scenes)
    scripted.shift(LEFT, Point(0.0, 0.0, 0.015))
    tips = [scene.left.tip for scene in scripted.scenes[first:]]
    assert max(itertools.starmap(math.dist, itertools.pairwise(tips))) < 0.009
    assert scripted.scene.left.measured == pytest.approx(scripted.targets[LEFT], abs=1e-5)


def test_a_nudged_ring_stays_seated(description):
    scripted = ScriptedWorld("assisted")
    scripted.jaw(LEFT, 0.0)
    for y, z in ((-10, 15), (-10, -1), (-6.5, -1)):
        scripted.aim(LEFT, moved(description.seats[0], y=y, z=z), depth=0.018)
    assert scripted.ring().position.y > description.seats[0].y + 0.0005
    assert scripted.history(0) == ["seated"]
