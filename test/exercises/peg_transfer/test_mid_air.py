import math

import pytest

from lapsim_ros.core.types.basics import Quaternion
from lapsim_ros.core.types.task import EventKind
from support.refereed import Refereed, pass_and_place
from support.scripted_world import LEFT, RIGHT, moved

LEVEL = Quaternion()
ON_EDGE = Quaternion(math.sqrt(0.5), 0.0, 0.0, math.sqrt(0.5))


@pytest.mark.parametrize(("lift", "transfers"), [(1.5, 0), (18, 1)])
def test_a_simulated_ring_passed_around_its_peg_does_not_count(lift, transfers):
    scripted = Refereed("fls", "assisted")
    pass_and_place(scripted, 3, lift)
    assert len(scripted.events(EventKind.HANDOFF)) == 1
    assert len(scripted.events(EventKind.TRANSFER)) == transfers
    assert len(scripted.events(EventKind.INCORRECT_PLACEMENT)) == 1 - transfers


@pytest.mark.parametrize("task", ["fls", "beginner", "structured"])
@pytest.mark.parametrize(
    ("seat", "offset", "orientation", "in_mid_air"),
    [
        pytest.param(6, (0, 0, 1.5), LEVEL, False, id="around a peg"),
        pytest.param(6, (0, 0, 7), LEVEL, False, id="around a peg's top"),
        pytest.param(6, (0, 0, 8.5), LEVEL, True, id="just over a peg"),
        pytest.param(6, (5.5, 0, 7.8), LEVEL, False, id="on a peg's top"),
        pytest.param(6, (0, 0, 13.3), ON_EDGE, False, id="on edge on a peg"),
        pytest.param(6, (0, -11, -0.2), LEVEL, False, id="on the board"),
        pytest.param(6, (0, -11, 5.3), ON_EDGE, False, id="on edge on the board"),
        pytest.param(6, (0, -11, 3.3), LEVEL, True, id="over the board"),
        pytest.param(1, (0, -11, 3.3), LEVEL, False, id="on another ring"),
        pytest.param(1, (0, -11, 5), LEVEL, True, id="over another ring"),
    ],
)
def test_a_task_is_told_where_a_ring_was_passed(play, task, seat, offset, orientation, in_mid_air):
    scorer, script = play(task)
    position = moved(script.description.seats[seat], *offset)
    for side in (LEFT, RIGHT):
        script.hold(0, side, position=position, orientation=orientation)
    assert scorer.exercise.task.journeys[0].handoffs == ((RIGHT, in_mid_air),)


def test_a_ring_that_both_tools_lift_off_its_peg_is_not_passed_in_mid_air(play):
    scorer, script = play("fls")
    script.hold(0, LEFT, RIGHT, position=moved(script.description.seats[0], z=1.5))
    script.hold(0, LEFT, RIGHT)
    script.hold(0, RIGHT)
    assert "mid-air" in script.place(0, 6)[-1].text
    assert scorer.totals().successful_transfers == 0
