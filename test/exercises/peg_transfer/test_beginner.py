from lapsim_ros.core.types.basics import Side
from lapsim_ros.core.types.directive import RingReturn
from lapsim_ros.core.types.scene import RingStatus
from lapsim_ros.core.types.task import EventKind, Outcome
from support.scenes import ring_on, ring_returns

LEFT, RIGHT = Side


def test_any_ring_on_any_right_peg_counts_once_for_each_trip(play):
    scorer, script = play("beginner")
    script.carry(0, 11, RIGHT)
    script.carry(1, 6, LEFT)
    script.carry(1, 7, LEFT)
    script.carry(2, 0, LEFT)
    script.hold(3, LEFT)
    script.let_go(3, RingStatus.LOOSE)
    totals = scorer.totals()
    assert totals.successful_transfers == totals.objects_completed == 2
    assert totals.incorrect_placements == 0


def test_it_ends_at_exactly_120_active_seconds(play):
    scorer, script = play("beginner")
    script.step(physics_steps=47)
    script.hold(0, LEFT)
    script.wait(119.9)
    assert scorer.result is None
    script.wait(0.2)
    assert scorer.result.outcome is Outcome.TIMEOUT
    assert scorer.result.totals.active_seconds == 120.0


def test_a_placed_ring_is_recycled_to_the_first_free_source_after_its_confirmation(play):
    scorer, script = play("beginner")
    script.carry(4, 6, LEFT)
    script.carry(2, 4, LEFT)
    script.wait(1.0)
    assert ring_returns(scorer) == ()
    script.wait(0.2)
    assert ring_returns(scorer) == (RingReturn(number=1, ring=4, seat=2),)

    script.direct(ring_returns=ring_returns(scorer))
    events = script.ring(4, ring_on(script.description, 2, last_return=1))
    assert [event.kind for event in events] == [EventKind.RING_RETURNED]
    script.carry(4, 6, LEFT)
    assert scorer.totals().successful_transfers == 2


def test_two_rings_are_never_sent_to_one_seat(play):
    scorer, script = play("beginner")
    script.carry(0, 6, LEFT)
    script.carry(1, 7, LEFT)
    script.wait(1.5)
    assert sorted(request.seat for request in ring_returns(scorer)) == [0, 1]


def test_recycling_waits_for_the_tools_to_leave_both_ends(play, description):
    scorer, script = play("beginner")
    away = script.scene.left.contact
    script.carry(0, 6, LEFT)
    for seat in (6, 0):
        near = description.seats[seat]
        script.tool(LEFT, contact=near._replace(z=near.z + 0.017))
        script.wait(2)
        assert ring_returns(scorer) == ()
    script.tool(LEFT, contact=away)
    assert len(ring_returns(scorer)) == 1


def test_a_regrasp_cancels_recycling_and_a_stall_does_not_hurry_it(play):
    scorer, script = play("beginner")
    script.carry(0, 6, LEFT)
    script.wait(1.0)
    script.carry(0, 6, LEFT)
    script.step(physics_steps=240)
    script.wait(4)
    assert ring_returns(scorer) == ()
