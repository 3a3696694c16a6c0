from dataclasses import replace

import pytest

from lapsim_ros.core.types.basics import Point, Side
from lapsim_ros.core.types.hands import Hand, Hands
from lapsim_ros.core.types.task import Outcome, Phase, TaskResult, TaskStatus, Totals, Trial
from lapsim_ros.ui.gesture import HOLD_SECONDS, RetryGesture
from lapsim_ros.ui.situation import Situation

TRIAL = Trial(attempt=1, task="beginner")
OPEN, PINCHED = (1.2, 1.2), (0.2, 0.2)


def hand(side, gap):
    """A palm about 0.1 across, with thumb and index finger `gap` palms apart."""
    points = [Point(0.5, 0.6, 0.0)] * 21
    for place, knuckle in enumerate((5, 9, 13, 17)):
        points[knuckle] = Point(0.47 + 0.02 * place, 0.5, 0.0)
    points[4], points[8] = Point(0.4, 0.5, 0.0), Point(0.4, 0.5 - 0.1 * gap, 0.0)
    return Hand(side=side, confidence=1.0, landmarks=tuple(points))


def retries(situation, *stretches):
    gesture, now, count = RetryGesture(), 0.0, 0
    for gaps, seconds in stretches:
        for _ in range(round(30 * seconds)):
            now += 1 / 30
            hands = tuple(map(hand, Side, gaps))
            situation.see_hands(Hands(stamp=now, image_width=9, image_height=9, hands=hands), now)
            count += gesture.update(situation, now)
    return count


def in_phase(phase):
    return Situation(
        status=TaskStatus(stamp=1.0, trial=TRIAL, phase=phase, totals=Totals()),
        last_result=TaskResult(stamp=1.0, trial=TRIAL, outcome=Outcome.TIMEOUT, totals=Totals()),
    )


@pytest.mark.parametrize("phase", Phase)
def test_it_retries_once_and_only_after_the_attempt_has_ended(phase):
    assert retries(in_phase(phase), (OPEN, 0.5), (PINCHED, 5)) == (phase is Phase.FINISHED)


@pytest.mark.parametrize(
    "stretches",
    [
        pytest.param([(PINCHED, 5)], id="a grip left from the task"),
        pytest.param([(OPEN, 0.5), ((0.2, 1.2), 3)], id="one hand of two"),
        pytest.param([(OPEN, 0.5), ((0.2,), 3)], id="the other hand gone"),
        pytest.param([(OPEN, 0.5), (PINCHED, HOLD_SECONDS - 0.3)] * 2, id="short pinches"),
    ],
)
def test_these_do_not_retry(stretches):
    assert retries(in_phase(Phase.FINISHED), *stretches) == 0


def test_a_few_lost_frames_are_forgiven():
    stretches = (OPEN, 0.5), (PINCHED, 1.1), ((), 0.1), (PINCHED, 1.1)
    assert retries(in_phase(Phase.FINISHED), *stretches) == 1


def test_a_simulated_operator_never_retries():
    assert retries(replace(in_phase(Phase.FINISHED), simulated=True), (OPEN, 1), (PINCHED, 3)) == 0
