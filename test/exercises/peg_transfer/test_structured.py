from lapsim_ros.core.types.basics import Side
from lapsim_ros.core.types.scene import RingStatus
from lapsim_ros.core.types.task import EventKind, Outcome
from support.scenes import ring_returns

LEFT, RIGHT = Side


def test_six_rings_on_their_own_pegs_complete_it_without_a_handoff(play):
    scorer, script = play("structured")
    for ring in range(6):
        assert scorer.result is None
        script.carry(ring, 6 + ring, RIGHT)
    assert scorer.result.outcome is Outcome.COMPLETE
    assert scorer.result.totals.objects_completed == scorer.result.totals.objects_total == 6


def test_another_rings_peg_is_incorrect_and_a_source_peg_is_neither(play):
    scorer, script = play("structured")
    assert script.carry(0, 7, LEFT)[-1].kind is EventKind.INCORRECT_PLACEMENT
    assert script.carry(0, 0, LEFT)[-1].kind is EventKind.PUT_BACK
    totals = scorer.totals()
    assert (totals.incorrect_placements, totals.successful_placements, totals.drops) == (1, 0, 0)


def test_a_ring_lifted_again_stops_counting(play):
    scorer, script = play("structured")
    script.carry(0, 6, LEFT)
    assert scorer.totals().objects_completed == 1
    script.hold(0, LEFT)
    assert scorer.totals().objects_completed == 0


def test_a_lost_ring_is_returned_to_its_own_peg_without_penalty(play):
    scorer, script = play("structured")
    script.hold(3, LEFT)
    script.ring(3, position=script.scene.rings[3].position._replace(x=0.2))
    script.let_go(3, RingStatus.LOST)
    script.wait(1.5)
    assert [(request.ring, request.seat) for request in ring_returns(scorer)] == [(3, 3)]
    assert (scorer.totals().drops, scorer.totals().penalties) == (1, 0)
