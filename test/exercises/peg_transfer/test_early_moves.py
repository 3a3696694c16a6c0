import math

import pytest

from lapsim_ros.core.types.basics import NO_INDEX
from lapsim_ros.core.types.scene import RingStatus
from lapsim_ros.core.types.task import EventKind, Phase
from support.refereed import Refereed
from support.scenes import ring_returns
from support.scripted_world import LEFT, moved


def push(script, ring, millimetres):
    position = moved(script.description.seats[ring], x=millimetres)
    script.ring(ring, status=RingStatus.LOOSE, seat=NO_INDEX, position=position)


def asked(scorer):
    return [(request.ring, request.seat) for request in ring_returns(scorer)]


@pytest.mark.parametrize(("task", "grasp"), [("structured", "assisted"), ("beginner", "friction")])
def test_a_ring_that_open_jaws_lift_off_its_peg_is_put_back(task, grasp):
    scripted = Refereed(task, grasp)
    start, description = scripted.ring(3).position, scripted.description
    ends = description.jaw_length * math.cos(description.high.jaw / 2)
    scripted.jaw(LEFT, 1.0)
    for x, z in ((-10, 15), (-10, -1), (-3, -1), (-2, 14), (25, 14)):
        scripted.aim(LEFT, moved(start, x=x, z=z), depth=ends)
    assert any(ring.seat == NO_INDEX for scene in scripted.scenes for ring in scene.rings)
    assert [ring.seat for ring in scripted.scene.rings] == list(range(6))
    assert scripted.events(EventKind.RING_RETURNED)
    assert scripted.referee.phase is Phase.READY


@pytest.mark.parametrize("task", ["beginner", "structured", "fls"])
def test_it_is_asked_back_at_once_and_only_once(play, task):
    scorer, script = play(task)
    push(script, 2, 10)
    first = ring_returns(scorer)
    script.wait(3)
    assert asked(scorer) == [(2, 2)]
    assert ring_returns(scorer) == first
    assert not scorer.started


def test_a_ring_that_is_pushed_on_the_clock_stays(play):
    scorer, script = play("structured")
    script.hold(0, LEFT)
    push(script, 2, 48)
    script.wait(3)
    assert asked(scorer) == []


@pytest.mark.parametrize("task", ["beginner", "structured"])
@pytest.mark.parametrize(("millimetres", "transfers"), [(10, 1), (48, 0)])
def test_blocking_its_peg_gains_nothing(play, task, millimetres, transfers):
    scorer, script = play(task)
    push(script, 2, millimetres)
    script.direct(ring_returns=ring_returns(scorer))
    assert ("keep clear" in scorer.exercise.prompt()) == (not transfers)
    script.carry(2, 8, LEFT)
    assert scorer.totals().successful_transfers == transfers
    if not transfers:
        (again,) = ring_returns(scorer)
        assert again not in script.scene.directive.ring_returns
        script.direct(ring_returns=(again,))
        script.ring(2, status=RingStatus.SEATED, seat=2, last_return=again.number)
        script.carry(2, 8, LEFT)
        assert scorer.totals().successful_transfers == 1


def test_a_run_whose_referee_never_asked_keeps_its_count(play):
    scorer, script = play("structured")
    push(script, 2, 48)
    script.wait(1)
    script.carry(2, 8, LEFT)
    assert scorer.totals().successful_transfers == 1
