import math

import pytest

from lapsim_ros.core.geometry.kinematics import pose_for_contact
from lapsim_ros.core.types.basics import NO_INDEX, Point, Side
from lapsim_ros.core.types.scene import RingStatus
from lapsim_ros.exercises.peg_transfer.snap import SnapMechanics
from lapsim_ros.sim.inputs import StepInputs
from lapsim_ros.sim.mechanics import Drive
from support.scripted_world import HANDOFF, LEFT, RIGHT, moved


class Table:
    """Puts contact points exactly where a rule needs them, with no constraints."""

    def __init__(self, description):
        self.description = description
        self.seats = description.seats
        self.poses = {side: description.neutral(side) for side in Side}
        self.mechanics = SnapMechanics(description, self.poses, range(6))

    def put(self, **tools):
        for side, (point, opening) in tools.items():
            jaw = opening * self.description.high.jaw
            self.poses[Side(side)] = pose_for_contact(self.description, Side(side), point, jaw=jaw)
        drives = {side: Drive(pose, 0.0) for side, pose in self.poses.items()}
        self.mechanics.step(drives, StepInputs(physics_steps=16))
        self.tools, _, self.rings, *_ = self.mechanics.read()
        return self.rings[0]

    def carry(self, point, ring=0):
        self.put(left=(self.seats[ring], 0.0))
        return self.put(left=(point, 0.0))

    def drop(self, point, ring=0):
        self.carry(point, ring)
        self.put(left=(point, 1.0))
        return self.rings[ring]


@pytest.fixture
def table(description):
    return Table(description)


@pytest.mark.parametrize(
    ("height", "opening", "taken"), [(8.9, 0.249, True), (9.1, 0.0, False), (0, 0.251, False)]
)
def test_capture_needs_9_mm_and_a_quarter_open(table, height, opening, taken):
    point = moved(table.seats[0], z=height)
    table.put(left=(point, 1.0))
    assert table.tools[LEFT].ring_in_reach == (0 if height < 9 else NO_INDEX)
    assert table.put(left=(point, opening)).holders == ((LEFT,) if taken else ())


def test_jaws_that_arrive_closed_take_nothing(table):
    table.put(left=(HANDOFF, 0.0))
    assert table.put(left=(table.seats[0], 0.0)).status is RingStatus.SEATED
    assert table.tools[LEFT].ring_in_reach == NO_INDEX


def test_the_offset_at_capture_is_kept(table):
    table.put(left=(moved(table.seats[0], 3, -2, 5), 0.0))
    ring = table.put(left=(HANDOFF, 0.0))
    assert ring.position == pytest.approx(moved(HANDOFF, -3, 2, -5))
    assert (ring.status, ring.seat, ring.supported) == (RingStatus.HELD, NO_INDEX, False)


@pytest.mark.parametrize(("opening", "held"), [(0.649, True), (0.651, False)])
def test_release_needs_the_jaws_65_percent_open(table, opening, held):
    table.carry(HANDOFF)
    assert bool(table.put(left=(HANDOFF, opening)).holders) is held


def test_a_tool_holds_one_ring(table):
    table.carry(table.seats[1])
    table.put(left=(table.seats[1], 0.5))
    table.put(left=(table.seats[1], 0.0))
    assert [ring.holders for ring in table.rings[:2]] == [(LEFT,), ()]


def test_the_nearer_tool_wins_a_ring(table):
    seat = table.seats[0]
    ring = table.put(left=(moved(seat, z=5), 0.0), right=(moved(seat, z=4), 0.0))
    assert ring.holders == (RIGHT,)


def test_a_handoff_happens_when_the_donor_opens(table):
    beside = moved(HANDOFF, x=7)
    table.carry(HANDOFF)
    assert table.put(right=(beside, 0.0)).holders == (LEFT,)
    assert table.tools[RIGHT].ring_in_reach == 0
    ring = table.put(left=(HANDOFF, 1.0))
    assert ring.holders == (RIGHT,)
    assert ring.position == pytest.approx(HANDOFF)


@pytest.mark.parametrize(("away", "opening"), [(10, 0.0), (7, 0.3)])
def test_a_receiver_that_leaves_or_opens_gets_nothing(table, away, opening):
    table.carry(HANDOFF)
    table.put(right=(moved(HANDOFF, x=7), 0.0))
    table.put(right=(moved(HANDOFF, x=away), opening))
    assert table.put(left=(HANDOFF, 1.0)).status is RingStatus.LOOSE


@pytest.mark.parametrize(
    ("aside", "height", "seated"), [(5.9, 11.9, True), (6.1, 0, False), (0, 12.1, False)]
)
def test_placement_needs_6_mm_across_and_12_mm_up(table, aside, height, seated):
    point = moved(table.seats[8], y=aside, z=height)
    seat = 8 if seated else NO_INDEX
    assert table.carry(point).seat_below == seat
    ring = table.put(left=(point, 1.0))
    assert (ring.seat, ring.position == table.seats[8]) == (seat, seated)


def test_a_seat_takes_one_ring(table):
    assert table.drop(moved(table.seats[1], z=4)).status is RingStatus.LOOSE


def test_dropped_rings_settle_clear_of_pegs_and_of_each_other(table):
    for ring in range(6):
        position = table.drop(moved(table.seats[9], z=20), ring).position
        others = [other.position for other in table.rings[:ring]]
        assert position.z == pytest.approx(-0.110)
        assert min(math.dist(position, seat) for seat in table.seats) >= 0.008
        assert all(math.dist(position, other) >= 0.014 for other in others)
        assert table.rings[ring].status is RingStatus.LOOSE


def test_a_ring_dropped_on_a_clear_spot_lands_straight_below(table):
    assert table.drop(Point(0.001, 0.03, -0.08)).position == pytest.approx((0.001, 0.03, -0.110))


def test_a_ring_that_has_not_cleared_its_peg_is_supported(table):
    assert table.carry(moved(table.seats[0], z=7)).supported
    assert not table.put(left=(moved(table.seats[0], z=8), 0.0)).supported
