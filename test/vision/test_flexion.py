import numpy as np
import pytest

from lapsim_ros.vision.flexion import DEFAULT_WINDOW, FlexionMeter, Window, finger_angles

OPEN = np.array([2.85, 3.0, 3.0, 3.0, 3.0])
LOOSE_FIST = np.array([2.45, 2.0, 2.0, 2.0, 2.0])


def test_a_fingers_angle_is_the_mean_of_its_three_interior_angles():
    points = np.zeros((21, 3))
    points[1:, 1] = np.tile([1, 2, 3, 4], 5)
    points[7:9] = (0, 2, 1), (0, 1, 1)
    assert finger_angles(points) == pytest.approx(np.pi * np.array([1, 2 / 3, 1, 1, 1]))


def test_the_default_window_is_linear_and_clipped():
    flexion = DEFAULT_WINDOW.flexion(np.array([2.6, 3.14, 3.1, 2.35, 1.2]))
    assert flexion == pytest.approx([0.5, 0, 0, 0.5, 1])


def test_a_measured_window_spans_the_operators_own_range():
    window = Window.measured(tuple(OPEN), tuple(LOOSE_FIST))
    assert DEFAULT_WINDOW.flexion(LOOSE_FIST).max() < 0.8
    assert window.flexion(OPEN - 0.02).max() == 0
    assert window.flexion(LOOSE_FIST + 0.02).min() == 1


def test_a_finger_that_hardly_moved_keeps_the_default():
    window = Window.measured(tuple(OPEN), (2.85, *LOOSE_FIST[1:]))
    assert (window.straight[0], window.curled[0]) == (2.9, 2.3)


def test_a_held_fist_is_learnt_and_a_glitch_is_not():
    meter = FlexionMeter()
    meter.update(np.full(5, 1.0), 0.0)
    assert meter.update(OPEN, 0.03).max() < 0.1
    readings = [meter.update(LOOSE_FIST, 0.1 + index / 30).min() for index in range(12)]
    assert readings[0] < 0.8
    assert readings[-1] == 1
