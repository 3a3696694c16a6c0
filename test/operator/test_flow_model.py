"""The simulated flow is as wrong as documented, measured as the mapper receives it."""

import math

import numpy as np
import pytest

from lapsim_ros.core.types.basics import Side
from lapsim_ros.operator.hand_model import Posture
from lapsim_ros.operator.webcam import Webcam
from lapsim_ros.vision.features import features_by_side

OPEN, PINCHED = Posture(), Posture(pinch=1.0)


def film(postures, seed=0, side=Side.RIGHT):
    webcam = Webcam(np.random.default_rng(seed))
    return [features_by_side(webcam.capture({side: it}, 1.0, 1 / 30))[side] for it in postures]


def flows(postures, seed=0):
    """Return each frame's flow since the first, with x and y in palm sizes."""
    hands = film(postures, seed)
    sums = np.array([(hand.flow.x, hand.flow.y, hand.flow.log_scale) for hand in hands])
    return (sums - sums[0]) / (hands[0].scale, hands[0].scale, 1)


def rms(values):
    return np.sqrt(np.mean(np.square(values), axis=0))


@pytest.mark.parametrize("side", Side)
def test_it_agrees_with_the_landmarks_on_plain_motion(side):
    start, end = film([OPEN, Posture(0.08, 0.06, 0.15)], side=side)
    assert start.flow.track == end.flow.track != 0
    shift = (end.flow.x - start.flow.x, end.flow.y - start.flow.y)
    assert shift == pytest.approx((end.center - start.center) * (end.aspect, 1), rel=0.06)
    zoom = end.flow.log_scale - start.flow.log_scale
    assert zoom == pytest.approx(math.log(end.scale / start.scale), rel=0.1)


def test_a_move_is_measured_to_one_and_a_half_percent():
    zooms = np.array([flows([OPEN, Posture(back=0.67)], seed)[1, 2] for seed in range(100)])
    assert rms(zooms / math.log(0.5) - 1) == pytest.approx(0.015, rel=0.2)


def test_a_still_hands_flow_jitters_and_does_not_drift():
    assert flows([OPEN] * 400).std(axis=0) == pytest.approx([0.002, 0.002, 0.001], rel=0.15)


def test_a_pinchs_error_mostly_repeats_and_is_mostly_undone():
    runs = np.array([flows([OPEN, PINCHED, OPEN, PINCHED], seed) for seed in range(150)])
    first, released, second = runs[:, 1], runs[:, 2], runs[:, 3] - runs[:, 2]
    assert rms(first) == pytest.approx([0.04, 0.04, 0.014], rel=0.15)
    assert (first[:, 2].min(), first[:, 2].max()) == pytest.approx((-0.02, 0.03), abs=0.004)
    assert rms(second - first)[2] / math.sqrt(2) == pytest.approx(0.008, rel=0.2)
    assert rms(released)[2] == pytest.approx(0.003, rel=0.25)


@pytest.mark.parametrize(
    ("posture", "error"), [(Posture(fist=1.0), 0.02), (Posture(twist=math.radians(45)), 0.03)]
)
def test_a_fist_and_a_twist_read_as_depth(posture, error):
    zooms = [flows([OPEN, posture], seed)[1, 2] for seed in range(60)]
    assert rms(zooms) == pytest.approx(error, rel=0.2)
