import pytest

from lapsim_ros.core.types.basics import Point, Side
from lapsim_ros.core.types.scene import Contact, Obstacle, RingStatus
from lapsim_ros.core.types.task import EventKind, Outcome
from support.scenes import ring_returns

LEFT, RIGHT = Side


def cross(script, source, rings=range(6)):
    seats = script.description.seats_on(source.other)
    for ring in rings:
        script.carry(ring, seats[5 - ring], source, source.other)


@pytest.mark.parametrize("dominant", Side)
def test_there_and_back_from_the_non_dominant_side(play, dominant):
    scorer, script = play("fls", dominant_hand=dominant)
    assert {goal.pick_with for goal in scorer.goals()} == {dominant.other}
    cross(script, dominant.other)
    assert scorer.result is None
    assert {goal.pick_with for goal in scorer.goals()} == {dominant}
    cross(script, dominant)
    totals = scorer.result.totals
    assert scorer.result.outcome is Outcome.COMPLETE
    assert (totals.successful_transfers, totals.objects_total, totals.handoffs) == (12, 12, 12)


def test_the_clock_runs_from_the_first_touch_for_300_seconds(play):
    scorer, script = play("fls")
    touch = Contact(tool=LEFT, other=Obstacle.RING, index=0, position=Point(0, 0, 0))
    script.step(contacts=(touch,), physics_steps=240)
    script.wait(301)
    assert (scorer.result.outcome, scorer.result.totals.active_seconds) == (Outcome.TIMEOUT, 300)


@pytest.mark.parametrize(
    ("tools", "reason"),
    [
        ((LEFT,), "Pass it to the right hand"),
        ((RIGHT,), "Lift the ring with the left hand"),
        ((LEFT, RIGHT, LEFT), "Pass it to the right hand"),
    ],
)
def test_a_transfer_that_breaks_a_rule_says_why_and_goes_back(play, tools, reason):
    scorer, script = play("fls")
    event = script.carry(0, 6, *tools)[-1]
    assert event.kind is EventKind.INCORRECT_PLACEMENT
    assert reason in event.text
    script.wait(1.5)
    assert [(request.ring, request.seat) for request in ring_returns(scorer)] == [(0, 0)]
    assert scorer.totals().successful_transfers == 0


def test_a_pass_with_help_from_board_or_peg_is_named_at_once(play):
    scorer, script = play("fls")
    script.hold(0, LEFT)
    script.hold(0, RIGHT, supported=True)
    assert "mid-air" in scorer.exercise.prompt()
    assert scorer.goals()[0].seats == tuple(range(6))
    assert "mid-air" in script.place(0, 6)[-1].text


@pytest.mark.parametrize(("retriever", "transfers"), [(LEFT, 1), (RIGHT, 0)])
def test_a_dropped_ring_is_for_the_hand_that_dropped_it(play, retriever, transfers):
    scorer, script = play("fls")
    script.hold(0, LEFT)
    script.let_go(0, RingStatus.LOOSE)
    assert scorer.goals()[0].pick_with == LEFT
    script.carry(0, 6, retriever, RIGHT)
    totals = scorer.totals()
    assert (totals.successful_transfers, totals.drops, totals.penalties) == (transfers, 1, 0)


def test_a_ring_dropped_after_the_pass_needs_no_second_pass(play):
    scorer, script = play("fls")
    script.hold(0, LEFT)
    script.hold(0, RIGHT)
    script.let_go(0, RingStatus.LOOSE)
    script.carry(0, 6, RIGHT)
    assert scorer.totals().successful_transfers == 1


def test_a_lost_ring_is_a_penalty_and_the_trainee_goes_on(play):
    scorer, script = play("fls")
    script.hold(0, LEFT)
    script.let_go(0, RingStatus.LOST)
    script.wait(2)
    assert ring_returns(scorer) == ()
    cross(script, LEFT, range(1, 6))
    cross(script, RIGHT, range(1, 6))
    assert scorer.result.outcome is Outcome.COMPLETE
    assert (scorer.result.totals.successful_transfers, scorer.result.totals.penalties) == (10, 1)


def test_losing_every_ring_is_no_completion(play):
    scorer, script = play("fls")
    for ring in range(6):
        script.hold(ring, LEFT)
        script.let_go(ring, RingStatus.LOST)
    script.wait(1)
    assert (scorer.result.outcome, scorer.result.reason) == (Outcome.STOPPED, "every ring is lost")


def test_one_ring_cannot_be_counted_twice_on_the_way_there(play):
    scorer, script = play("fls")
    script.carry(0, 6, LEFT, RIGHT)
    script.carry(0, 0, RIGHT, LEFT)
    script.carry(0, 6, LEFT, RIGHT)
    assert scorer.totals().successful_transfers == 1
