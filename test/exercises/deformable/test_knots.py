import numpy as np
import pytest
from scipy.spatial.transform import Rotation

from lapsim_ros.exercises.deformable.knots import Knot, core_of, knot_of
from lapsim_ros.exercises.suturing.knot import Throw, throws_of, wraps_on

ORIGIN = np.zeros(3)


def torus_knot(around, through, count=150):
    """Cut open at its outermost point, in metres."""
    t = np.linspace(0.01, 2 * np.pi - 0.01, count)
    ring = 2 + np.cos(through * t)
    return 0.002 * np.c_[ring * np.cos(around * t), ring * np.sin(around * t), np.sin(through * t)]


def overhand(hand):
    """A single throw in a thread that runs along x."""
    t = np.linspace(-2.2, 2.2, 80)
    return np.c_[(t**5 - 10 * t) / 3, t**3 - 3 * t, hand * (t**4 - 4 * t**2)] / 1000


def in_a_row(*hands):
    step = np.array([0.03, 0.0, 0.0])
    return np.vstack([overhand(hand) + n * step for n, hand in enumerate(hands)])


# From the knot tables: 3_1, 5_1, 7_1 and 8_19.
@pytest.mark.parametrize(
    ("around", "through", "v2", "v3"), [(2, 3, 1, 1), (2, 5, 3, 5), (2, 7, 6, 14), (3, 4, 5, 10)]
)
def test_a_torus_knot_has_its_invariants_from_every_side_and_its_mirror_the_other_sign(
    around, through, v2, v3
):
    for seed in range(8):
        points = Rotation.random(random_state=seed).apply(torus_knot(around, through))
        assert knot_of(points, ORIGIN) == (v2, -v3)
        assert knot_of(points[::-1], ORIGIN) == (v2, -v3)
        assert knot_of(points * (1, 1, -1), ORIGIN) == (v2, v3)


def test_a_straight_thread_and_a_coil_are_no_knots():
    t = np.linspace(-20, 20, 200)
    assert knot_of(np.c_[t, 0 * t, 0 * t] / 1000, ORIGIN) == Knot()
    assert knot_of(np.c_[t, 3 * np.cos(t), 3 * np.sin(t)] / 1000, ORIGIN) == Knot()


def test_a_granny_knot_differs_from_a_square_one():
    centre = np.array([0.015, 0.0, 0.0])
    assert knot_of(in_a_row(1, -1), centre) == (2, 0)
    assert knot_of(in_a_row(1, 1), centre) in ((2, 2), (2, -2))


def test_the_core_leaves_out_the_free_ends():
    knot = overhand(1)
    lead = np.outer(np.arange(1, 41), (0.001, 0, 0))
    core = core_of(np.vstack([knot[0] - lead[::-1], knot, knot[-1] + lead]), ORIGIN, 80)
    assert 40 <= core.start < 60
    assert 100 < core.stop <= 120


def test_throws_are_told_apart_in_the_order_in_which_they_came():
    double, single = Throw(2, -1), Throw(1, 1)
    assert throws_of(Knot(), []) == []
    assert throws_of(Knot(3, -5), []) == [double]
    assert throws_of(Knot(5, -5), [double, single]) == [double, single, Throw(1, -1)]
    assert throws_of(Knot(5, -5), [double, Throw(1, -1)]) == [double, Throw(1, -1), single]
    assert throws_of(Knot(3, -5), [double, single]) == [double]
    assert throws_of(Knot(-1, 0), []) is None  # a figure of eight


def test_wraps_count_only_behind_the_jaws():
    t, shaft = np.linspace(0, 4 * np.pi, 60), np.array([1.0, 0.0, 0.0])
    coil = np.c_[t / 2, 2 * np.cos(t), 2 * np.sin(t)] / 1000
    assert wraps_on(coil, 0.01 * shaft, shaft) == pytest.approx(2)
    assert wraps_on(coil, -0.001 * shaft, shaft) == 0
