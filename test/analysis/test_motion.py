import math

import numpy as np
import pytest
from scipy import signal

from lapsim_ros.api import LapsimError, bimanual_dexterity, ldlj, sparc, track_metrics


def along_x(x):
    return np.column_stack([x, np.zeros_like(x), np.zeros_like(x)])


def reach(times, start, seconds=1.0, metres=0.05):
    done = np.clip((times - start) / seconds, 0, 1)
    return metres * (10 * done**3 - 15 * done**4 + 6 * done**5)


def test_smoothness_matches_the_published_values():
    speed = np.exp(-5 * np.arange(-1, 1, 0.01) ** 2)
    assert round(sparc(speed, 100), 5) == -1.41403
    assert round(ldlj(speed, 100), 5) == -5.81636


@pytest.mark.parametrize("speed", [[], [1.0], [0.0] * 50, [1.0, math.nan, 1.0]])
def test_smoothness_of_no_movement_is_undefined(speed):
    assert sparc(speed, 100) is ldlj(speed, 100) is None


def test_two_reaches_with_a_rest_between_at_uneven_times():
    times = np.sort(np.random.default_rng(0).uniform(0, 4, 1500))
    figures = track_metrics(times, along_x(reach(times, 0.1) - reach(times, 2.9)), (-1, 0, 0))
    assert [figures["path"], figures["depth_travel"]] == pytest.approx([0.1, 0.1], rel=2e-3)
    assert figures["peak_speed"] == pytest.approx(0.05 * 1.875, rel=1e-2)
    assert figures["idle_time"] == pytest.approx(1.8 + 2 * 0.062, abs=0.03)
    assert (figures["movements"], figures["angular_path"]) == (2, 0)
    assert figures["economy"] == pytest.approx(1)


def test_a_half_circle_about_the_pivot():
    times = np.arange(0, 3, 1 / 60)
    angle = reach(times, 0.5, seconds=2, metres=math.pi)
    tips = 0.2 * np.column_stack([np.cos(angle), np.sin(angle), 0 * angle])
    figures = track_metrics(times, tips, (0, 0, 0))
    assert figures["angular_path"] == pytest.approx(math.pi, rel=1e-3)
    assert figures["economy"] == pytest.approx(2 / math.pi, rel=1e-3)
    assert figures["depth_travel"] < 1e-3


def test_a_still_tip_has_no_economy_smoothness_or_dexterity():
    times = np.arange(0, 2, 0.02)
    still, moving = np.full((100, 3), 0.1), along_x(reach(times, 0.5))
    figures = track_metrics(times, still)
    assert (figures["path"], figures["movements"]) == (0, 0)
    assert {figures[name] for name in ("economy", "sparc", "ldlj", "angular_path")} == {None}
    assert bimanual_dexterity(times, still, moving) is None
    assert bimanual_dexterity(times, -moving, moving) == pytest.approx(1)
    assert set(track_metrics([], np.empty((0, 3))).values()) == {None}


def test_a_gap_is_not_bridged_and_bad_samples_are_left_out():
    times = np.concatenate([np.arange(0, 1, 0.01), [0.5, 0.99], np.arange(2, 3, 0.01)])
    x = np.where(times > 1.5, 0.3, 0.0)
    x[[10, 100, 101]] = math.nan, 9.0, 9.0
    assert track_metrics(times, along_x(x))["path"] == 0


def test_a_misshapen_track_or_setting_is_refused():
    with pytest.raises(LapsimError, match=r"\(n, 3\)"):
        track_metrics([0, 1], [0, 1])
    with pytest.raises(LapsimError, match="did you mean 'cutoff'"):
        track_metrics([0], [[0, 0, 0]], cutof=3)


def speeds_by_scipy(times, tips):
    """The same measure by another road: a recursive filter, run over the samples."""
    grid = np.arange(0, times[-1], 0.01)
    even = np.column_stack([np.interp(grid, times, axis) for axis in tips.T])
    smooth = signal.filtfilt(*signal.butter(2, 6, fs=100), even, axis=0)
    return np.linalg.norm(smooth[2:] - smooth[:-2], axis=1) * 50


def test_a_persons_real_trial_agrees_with_a_separate_calculation(shared_data):
    left, right = (
        np.loadtxt(shared_data / "kinematics" / f"S5_T2_{side}_kinematics.txt")
        for side in ("left", "right")
    )
    times = left[:, 0] - left[0, 0]
    tips = [
        np.column_stack([np.interp(left[:, 0], arm[:, 0], arm[:, i] * 1e-6) for i in (13, 14, 15)])
        for arm in (left, right)
    ]
    speeds = [speeds_by_scipy(times, tip) for tip in tips]
    for tip, speed in zip(tips, speeds, strict=True):
        figures = track_metrics(left[:, 0], tip)
        assert figures["path"] == pytest.approx(speed.sum() / 100, rel=2e-3)
        assert figures["mean_speed"] == pytest.approx(speed.mean(), rel=2e-3)
        assert figures["peak_speed"] == pytest.approx(speed.max(), rel=3e-2)
        assert figures["sparc"] == pytest.approx(sparc(speed, 100), rel=3e-2)
        assert figures["ldlj"] == pytest.approx(ldlj(speed, 100), rel=3e-2)
        slow = "".join("s" if value < 0.005 else " " for value in speed).split()
        idle = sum(len(rest) - 1 for rest in slow if len(rest) >= 50) / 100
        assert figures["idle_time"] == pytest.approx(idle, rel=3e-2)
    expected = np.corrcoef(*speeds)[0, 1]
    assert bimanual_dexterity(left[:, 0], *tips) == pytest.approx(expected, abs=5e-3)
