import math
from dataclasses import replace

import numpy as np
import pytest

from lapsim_ros.core.types.basics import Point, Side
from lapsim_ros.core.types.hands import NO_FLOW, Flow, Hand
from lapsim_ros.vision.features import extract, features_by_side, twist
from support.hands import features, frame, hand


def from_mirrored(points, aspect=1.5):
    landmarks = tuple(Point(1 - x, y, z) for x, y, z in points)
    return extract(Hand(side=Side.LEFT, confidence=1, landmarks=landmarks), aspect)


@pytest.fixture
def points():
    """Some lie outside the picture."""
    return np.random.default_rng(1).uniform((-0.2, -0.2, -0.1), (1.2, 1.2, 0.1), (21, 3))


def test_centre_and_pinch_use_clamped_uncorrected_axes(points):
    points[0, 0], points[8, 1] = -0.1, 1.1
    found, xy = from_mirrored(points), points[:, :2].clip(0, 1)
    assert found.center == pytest.approx(0.4 * xy[0] + 0.15 * (xy[5] + xy[9] + xy[13] + xy[17]))
    assert found.pinch == pytest.approx(math.dist(xy[4], xy[8]))


def test_scale_is_the_median_of_seven_unclamped_corrected_spans(points):
    p = points * (1.5, 1, 1.5)
    pairs = [(0, 5), (0, 9), (0, 13), (0, 17), (5, 17), (5, 13), (9, 17)]
    expected = np.median([math.dist(p[i], p[j]) for i, j in pairs])
    assert from_mirrored(points).scale == pytest.approx(expected)


def test_the_palm_frame(points):
    p = points * (1.5, 1, 1.5)
    long = p[[5, 9, 13, 17]].mean(axis=0) - p[0]
    long /= np.linalg.norm(long)
    raw = (-1.5 * p[5] - 0.5 * p[9] + 0.5 * p[13] + 1.5 * p[17]) / 5
    across = raw - long * (long @ raw)
    found = from_mirrored(points)
    assert found.long_axis == pytest.approx(long)
    assert found.cross_axis == pytest.approx(across / np.linalg.norm(across))


@pytest.mark.parametrize("lean", [0, 0.7, -2.5])
@pytest.mark.parametrize("angle", [0.4, -1.2])
def test_twist_ignores_the_swing(angle, lean):
    home = features()
    found = twist(home.long_axis, home.cross_axis, features(twist=angle, lean=lean))
    assert found == pytest.approx(angle, abs=0.01)


def test_a_nearly_reversed_hand_has_no_twist():
    home = features()
    assert twist(home.long_axis, home.cross_axis, features(lean=math.acos(-0.94))) is not None
    assert twist(home.long_axis, home.cross_axis, features(lean=math.acos(-0.96))) is None


@pytest.mark.parametrize("value", [math.nan, math.inf, 1e300])
def test_one_wild_coordinate_voids_the_hand(points, value):
    points[20, 2] = value
    assert from_mirrored(points) is None


def test_too_few_or_coincident_landmarks_make_no_palm(points):
    assert from_mirrored(points[:20]) is None
    assert from_mirrored(np.full((21, 3), 0.5)) is None


def test_a_duplicate_label_voids_that_side_only():
    both = frame(0)
    assert list(features_by_side(replace(both, hands=(*both.hands, hand(Side.LEFT))))) == ["right"]


def test_a_picture_without_a_size_has_no_hands():
    assert features_by_side(replace(frame(0), image_height=0)) == {}


def test_flow_is_mirrored_and_dropped_if_it_is_not_finite():
    assert features(flow=Flow(track=1, x=0.3)).flow.x == pytest.approx(-0.4)
    assert features(flow=Flow(track=1, y=math.nan)).flow == NO_FLOW
