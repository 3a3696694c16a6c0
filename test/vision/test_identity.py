import math

import numpy as np
import pytest

from lapsim_ros.core.types.basics import Side
from lapsim_ros.vision.detection import Detection
from lapsim_ros.vision.identity import HandIdentity

LEFT, RIGHT = Side
HOME = {LEFT: 0.7, RIGHT: 0.3}  # the picture is unmirrored
_FAN = [
    (reach * math.sin(angle), -reach * math.cos(angle), 0.0)
    for angle in (-0.9, -0.3, 0.0, 0.25, 0.5)
    for reach in (1.0, 1.3, 1.55, 1.75)
]
SHAPE = np.array([(0.0, 0.0, 0.0), *_FAN])


def hand(side, x=None, y=0.6, *, label=None, palm=0.16):
    """A physical hand of some side, which the detector may mislabel."""
    points = SHAPE * palm * (1 if side is RIGHT else -1, 1, 1) / (4 / 3, 1, 1)
    place = (HOME[side] if x is None else x, y, 0.0)
    return Detection(label=label or side, confidence=0.95, landmarks=points + place, aspect=4 / 3)


class Film:
    def __init__(self, rate):
        self.rate = rate
        self.identity = HandIdentity()
        self.elapsed = math.inf

    def frame(self, *detections):
        sides = self.identity.assign(detections, self.elapsed)
        self.elapsed = 1 / self.rate
        return sides

    def hold(self, seconds, *detections):
        return [self.frame(*detections) for _ in range(round(seconds * self.rate))]


@pytest.fixture(params=[15, 30, 60])
def film(request):
    return Film(request.param)


@pytest.fixture
def both(film):
    hands = {side: hand(side) for side in Side}
    assert all(sides == hands for sides in film.hold(3, *hands.values()))
    return hands


@pytest.mark.parametrize("wrong", [{LEFT}, {RIGHT}, {LEFT, RIGHT}])
def test_a_second_of_flipped_or_duplicate_labels_changes_nothing(film, both, wrong):
    hands = {side: hand(side, label=side.other if side in wrong else side) for side in Side}
    assert all(sides == hands for sides in film.hold(1, *hands.values()))


def test_a_proven_hand_outlasts_a_duplicate_label(film, both):
    hands = both | {LEFT: hand(LEFT, label=RIGHT)}
    assert all(sides == hands for sides in film.hold(10, *hands.values()))


def test_a_lone_hand_keeps_its_side_through_flipped_labels(film):
    film.hold(2, hand(RIGHT))
    flipped = hand(RIGHT, label=LEFT)
    assert all(sides == {RIGHT: flipped} for sides in film.hold(1, flipped))


def test_a_hand_that_shrank_as_it_left_the_picture_has_its_tool_when_it_returns(film, both):
    for done in np.linspace(0, 1, film.rate):
        shrink = 1 - max(0, 2 * done - 1) * 0.5
        film.frame(both[LEFT], hand(RIGHT, y=0.6 + min(0.9 * done, 0.45), palm=0.16 * shrink))
    film.hold(0.7, both[LEFT])
    assert RIGHT in film.hold(0.3, both[LEFT], hand(RIGHT, y=0.95))[-1]


def test_a_phantom_never_gets_a_tool(film):
    real = hand(RIGHT)
    for _ in range(5):
        film.hold(1, real)
        assert [film.frame(real, hand(LEFT)) for _ in range(2)] == [{RIGHT: real}] * 2


def test_one_hand_detected_twice_is_one_hand(film):
    real = hand(RIGHT)
    film.hold(1, real)
    echo = hand(RIGHT, x=0.303, label=LEFT)
    assert all(sides == {RIGHT: real} for sides in film.hold(1, real, echo))


def test_a_third_hand_is_ignored(film, both):
    third = hand(RIGHT, x=0.5, y=0.35)
    assert all(sides == both for sides in film.hold(2, third, *both.values()))


def test_a_third_hand_does_not_inherit_the_tool_of_a_hand_that_leaves(film, both):
    third = hand(RIGHT, x=0.5, y=0.35)
    film.hold(1, third, *both.values())
    assert all(RIGHT not in sides for sides in film.hold(4, third, both[LEFT]))
    assert film.hold(0.3, third, *both.values())[-1] == both


def test_a_distant_bystander_does_not_stand_in_for_a_lost_hand(film, both):
    bystander = hand(LEFT, x=0.72, y=0.5, palm=0.07)
    assert all(LEFT not in sides for sides in film.hold(4, bystander, both[RIGHT]))


def test_a_hand_cannot_leap_across_the_picture(film, both):
    elsewhere = hand(RIGHT, x=0.95, y=0.3)
    frames = film.hold(1.5, elsewhere, both[LEFT])
    assert all(RIGHT not in sides for sides in frames[: int(0.9 * film.rate)])
    assert frames[-1][RIGHT] is elsewhere


def test_the_nearer_of_two_right_hands_is_the_operators(film):
    near, far = hand(RIGHT), hand(RIGHT, x=0.8, palm=0.1)
    assert all(sides == {RIGHT: near} for sides in film.hold(2, far, near))


@pytest.mark.parametrize("absence", [0.1, 0.4, 3.0])
def test_a_hand_that_leaves_and_returns_gets_its_tool_back(film, both, absence):
    assert all(sides == {LEFT: both[LEFT]} for sides in film.hold(absence, both[LEFT]))
    back = both | {RIGHT: hand(RIGHT, x=0.25)}
    assert film.hold(0.2, *back.values())[-1] == back


def test_a_returning_hand_that_is_mislabelled_at_first_takes_no_wrong_tool(film, both):
    film.hold(2, both[LEFT])
    frames = film.hold(0.3, both[LEFT], hand(RIGHT, label=LEFT)) + film.hold(0.6, *both.values())
    assert all(sides[LEFT] is both[LEFT] for sides in frames)
    assert frames[-1] == both


@pytest.mark.parametrize("present", [[LEFT], [LEFT, RIGHT]])
def test_wrong_first_labels_heal(film, present):
    film.hold(0.1, *(hand(side, label=side.other) for side in present))
    hands = {side: hand(side) for side in present}
    assert film.hold(0.6, *hands.values())[-1] == hands


@pytest.mark.parametrize("seconds", [0.5, 1.0, 3.0])
@pytest.mark.parametrize("seed", range(8))
def test_crossing_hands_never_swap(film, both, seconds, seed):
    random = np.random.default_rng(seed)
    hidden = (LEFT, RIGHT)[seed % 2]
    for progress in np.linspace(0, 1, round(seconds * film.rate)):
        gap = 0.2 * math.cos(math.pi * progress)
        hands = {
            side: hand(
                side,
                x=0.5 + (gap if side is LEFT else -gap) + random.normal(0, 0.002),
                label=side.other if random.random() < 0.05 else side,
            )
            for side in Side
        }
        visible = [hands[side] for side in Side if side is not hidden or abs(gap) > 0.05]
        sides = film.frame(*visible)
        # One hand exactly over the other, under the other's label, cannot be told from it.
        assert all(found is hands[side] or abs(gap) <= 0.05 for side, found in sides.items())
    crossed = {side: hand(side, x=HOME[side.other]) for side in Side}
    assert film.hold(0.3, *crossed.values())[-1] == crossed


def test_fast_motion_is_followed(film, both):
    for frame in range(2 * film.rate):
        # A peak of about 0.9 m/s.
        moved = hand(RIGHT, y=0.6 + 0.12 * math.sin(4 * math.pi * frame / film.rate))
        assert film.frame(moved, both[LEFT])[RIGHT] is moved


def test_landmarks_that_are_not_finite_are_dropped(film, both):
    assert film.frame(hand(RIGHT, x=math.nan), both[LEFT]) == {LEFT: both[LEFT]}
    assert film.frame(*both.values()) == both


def test_a_long_gap_in_the_pictures_starts_afresh(film, both):
    crossed = {side: hand(side, x=HOME[side.other]) for side in Side}
    assert film.identity.assign(list(crossed.values()), 10.0) == crossed
