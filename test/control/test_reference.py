"""The figures here are the published method's, written out again."""

import math
from dataclasses import replace

import pytest

from lapsim_ros.control import record
from lapsim_ros.control.mapper_settings import CommandMapperSettings
from lapsim_ros.control.reference import ReferenceSteering
from lapsim_ros.control.steering import Deflection
from lapsim_ros.core.types.basics import Side
from support.hands import HOME_SCALE, features

OPEN, CLOSED = 0.14, 0.02
HOME = replace(record.at_home(Side.RIGHT, [features()]), pinch_open=OPEN, pinch_closed=CLOSED)


def seen(pinch=OPEN, **pose):
    return replace(features(**pose), pinch=pinch)


def alpha(dt, tau):
    return 1 - math.exp(-dt / tau)


@pytest.fixture
def steering():
    steering = ReferenceSteering()
    steering.calibrate(HOME)
    assert steering.measure(seen(), 0.0, None) == pytest.approx((0, 0, 0, 0, 1))
    return steering


@pytest.mark.parametrize(("elapsed", "dt"), [(0.02, 0.02), (0.4, 1 / 15)])
def test_each_feature_has_its_lag_and_deadband(steering, elapsed, dt):
    moved = seen(OPEN - 0.02, x=0.02, y=-0.03, scale=HOME_SCALE * 0.95, twist=0.3)
    assert steering.measure(moved, elapsed, None) == pytest.approx(
        (
            0.02 * alpha(dt, 0.06) - 0.002,
            -0.03 * alpha(dt, 0.06) + 0.002,
            0.05 * alpha(dt, 0.10) - 0.005,
            0.3 * alpha(dt, 0.06),
            1 - 0.02 * alpha(dt, 0.04) / (OPEN - CLOSED) + 0.005,
        ),
        abs=1e-4,
    )


def test_each_step_is_bounded_but_the_twists(steering):
    moved = seen(CLOSED, x=-0.2, y=0.2, scale=HOME_SCALE * 1.5, twist=1.5)
    expected = (-0.03, 0.03, -0.03, 1.5 * alpha(1 / 15, 0.06), 0.65)
    assert steering.measure(moved, 0.1, None) == pytest.approx(expected, abs=1e-3)


def test_history_outlasts_calibration_but_for_the_twist():
    steering = ReferenceSteering()
    assert steering.measure(seen(0.1, x=0.1, scale=0.1), 0.0, None) is None
    steering.measure(seen(0.0, x=0.1, scale=0.2), 0.1, None)
    steering.calibrate(HOME)
    first = steering.measure(seen(0.0, x=0.0, scale=0.2, twist=0.5), 0.2, None)
    assert first.x == pytest.approx(0.07)
    assert first.depth == pytest.approx(1 - 0.1 * 1.03 / HOME_SCALE - 0.03)
    assert first.jaw == pytest.approx((0.07 - CLOSED) / (OPEN - CLOSED) - 0.35)
    assert first.twist == pytest.approx(0.5, abs=1e-3)


def test_twist_is_averaged_the_short_way_round_and_survives_a_reversed_hand(steering):
    steering.calibrate(HOME)
    steering.measure(seen(twist=3.0), 0.1, None)
    assert steering.measure(seen(lean=math.pi), 0.2, None) is None
    expected = 3.0 + alpha(1 / 15, 0.06) * (math.tau - 6.0) - math.tau
    assert steering.measure(seen(twist=-3.0), 0.3, None).twist == pytest.approx(expected, abs=1e-3)


@pytest.mark.parametrize(
    ("side", "deflection", "expected"),
    [
        (Side.LEFT, (0.003, -0.003, 0.02, 2, 0.5), (-18, 12, 0.20, 0, 30)),
        (Side.RIGHT, (0, 0, 0, 0, 1), (18, 12, 0.20, 0, 60)),
        (Side.LEFT, (0.0415, 0.0415, 0.085, -18.5, 0), (8.5, 18.5, 0.24, 90, 0)),
        (Side.LEFT, (-0.0415, -0.0415, -0.085, 18.5, 0), (-26.5, -6.5, 0.16, -90, 0)),
        (Side.RIGHT, (0.08, 0.08, 0.15, -35, 0), (35, 25, 0.28, 180, 0)),
        (Side.RIGHT, (-0.3, -0.3, -0.5, 90, 0), (-35, -25, 0.12, -180, 0)),
    ],
)
def test_the_mapping_is_piecewise_around_neutral(description, side, deflection, expected):
    x, y, depth, twist, jaw = deflection
    deflection = Deflection(x, y, depth, math.radians(twist), jaw)
    settings = CommandMapperSettings(profile="reference")
    pose = ReferenceSteering().pose(deflection, description, side, settings)
    in_degrees = [value if i == 2 else math.degrees(value) for i, value in enumerate(pose)]
    assert in_degrees == pytest.approx(expected)
