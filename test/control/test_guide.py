import math
from dataclasses import replace

import pytest

from lapsim_ros.control.calibration_settings import CalibrationSettings
from lapsim_ros.control.guide import Guide
from lapsim_ros.core.types.basics import Point, Side
from lapsim_ros.core.types.calibration import Stage
from support.hands import AT_HOME, HOME_SCALE, Pose, calibrated, features, follow, frame, hand

STEP = 1 / 15


def guide_at(stage, profile="reference", **settings):
    """Return a guide that is one frame into a stage, and that frame's time."""
    guide = Guide(CalibrationSettings(profile=profile, **settings))
    time = 0.0 if stage is Stage.HOME else follow(guide, stage, rate=15)
    return guide, time


def show(guide, time, poses, step=STEP):
    for pose in poses:
        time += step
        guide.update(frame(time, pose, Pose(pinch=guide.stage is Stage.PINCH)))
    return guide.status(time)


def test_the_reference_takes_three_holds_a_pause_and_a_countdown():
    guide, time, lasted = Guide(CalibrationSettings(profile="reference")), 0.0, []
    for stage in (stage for stage in Stage if stage not in (Stage.HOME, Stage.FIST)):
        assert not guide.status(time).ready
        start, time = time, follow(guide, stage, rate=20, start=time)
        lasted.append(time - start)
    # A hold starts on its first frame, which comes 0.05 s after the last stage's end.
    assert lasted == pytest.approx([3.8, 3.8, 3.8, 1.5, 0.05, 5.0])
    assert guide.status(time).ready


@pytest.mark.parametrize("rate", [10, 15, 60])
def test_precise_is_live_within_12_seconds(rate):
    assert follow(Guide(CalibrationSettings()), Stage.LIVE, rate) < 10


def test_a_slow_camera_prolongs_the_hold_to_30_samples():
    time = follow(Guide(CalibrationSettings(profile="reference")), Stage.OPEN, rate=4)
    assert time == pytest.approx(0.25 + 0.75 + 29 / 4)


def test_the_record_is_the_median_of_the_latest_30_samples():
    guide, time = guide_at(Stage.HOME)
    show(guide, time, [AT_HOME] * 40 + [Pose(x=0.01)] * 18)
    follow(guide, Stage.CALIBRATION_COMPLETE, start=58 * STEP)
    left = guide.record.of(Side.LEFT)
    assert (left.center_x, left.center_y, left.scale) == pytest.approx((0.29, 0.55, HOME_SCALE))
    assert left.pinch_open == pytest.approx(features().pinch)
    assert left.pinch_closed == pytest.approx(features(pinch=1).pinch)


@pytest.mark.parametrize(
    ("stage", "passes", "fails", "hint"),
    [
        (Stage.HOME, AT_HOME, None, "Show your left hand"),
        (Stage.HOME, Pose(y=0.29), Pose(y=0.31), "left hand away from the edge"),
        (Stage.HOME, Pose(scale=0.046), Pose(scale=0.044), "Move your left hand closer"),
        (Stage.HOME, Pose(scale=0.29), Pose(scale=0.31), "left hand further"),
        (Stage.OPEN, Pose(x=0.064), Pose(x=0.066), "left hand to the left"),
        (Stage.OPEN, Pose(y=-0.064), Pose(y=-0.066), "left hand down"),
        (Stage.OPEN, AT_HOME, Pose(pinch=0.6), "Spread your left thumb"),
        (Stage.PINCH, Pose(pinch=1), Pose(pinch=0.6), "Touch your left thumb"),
        (Stage.PINCH, Pose(pinch=1, y=0.064), Pose(pinch=1, y=0.066), "left hand up"),
        (Stage.LIVE_COUNTDOWN, Pose(x=-0.064), Pose(x=-0.066), "left hand to the right"),
        (Stage.LIVE_COUNTDOWN, AT_HOME, None, "Show your left hand"),
        (Stage.LIVE_COUNTDOWN, AT_HOME, Pose(lean=3.1), "Turn your left hand back"),
    ],
)
def test_a_wrong_pose_restarts_the_stage_with_a_hint(stage, passes, fails, hint):
    guide, time = guide_at(stage)
    good = show(guide, time, [passes] * 3)
    assert (good.stage, good.hint, good.progress > 0) == (stage, "", True)
    bad = show(guide, good.stamp, [fails])
    assert hint in bad.hint
    assert bad.progress == 0


@pytest.mark.parametrize(
    ("passes", "fails", "hint"),
    [
        (Pose(x=0.014), Pose(x=0.016), "Hold your left hand still"),
        (Pose(scale=HOME_SCALE * 0.925), Pose(scale=HOME_SCALE * 0.915), "same distance"),
        (Pose(pinch=0.03), Pose(pinch=0.4), "left fingers still"),
        (Pose(twist=0.14), Pose(twist=0.16), "left wrist from turning"),
        (Pose(lean=0.14), Pose(lean=0.16), "left wrist from turning"),
    ],
)
def test_movement_from_the_first_frame_restarts_the_hold(passes, fails, hint):
    guide, time = guide_at(Stage.HOME)
    good = show(guide, time, [AT_HOME, passes])
    assert (good.hint, good.progress > 0) == ("", True)
    bad = show(guide, good.stamp, [fails])
    assert hint in bad.hint
    assert bad.progress == 0


@pytest.mark.parametrize("stage", [Stage.HOME, Stage.LIVE_COUNTDOWN])
def test_a_gap_of_over_half_a_second_restarts(stage):
    guide, time = guide_at(stage)
    good = show(guide, time, [AT_HOME] * 3, step=0.49)
    assert good.progress > 0.19
    assert show(guide, good.stamp, [AT_HOME], step=0.51).progress == 0


def test_repeated_late_and_broken_stamps_are_no_progress():
    guide, time = guide_at(Stage.HOME)
    before = show(guide, time, [AT_HOME] * 5)
    for stamp in (before.stamp, math.nan, math.inf, 0.1, before.stamp) * 20:
        guide.update(frame(stamp))
    assert guide.status(before.stamp) == before


def test_a_duplicate_label_or_nan_counts_as_a_missing_hand():
    left, right = hand(Side.LEFT), hand(Side.RIGHT)
    broken = replace(left, landmarks=(Point(math.nan, 0, 0), *left.landmarks[1:]))
    for hands in ((left, left, right), (broken, right)):
        guide, _ = guide_at(Stage.HOME)
        guide.update(replace(frame(1), hands=hands))
        assert guide.status(1).hint == "Show your left hand to the camera"


def test_it_waits_for_a_slow_operator():
    guide, time = guide_at(Stage.PINCH, "precise")
    status = show(guide, time, [AT_HOME] * 100, step=0.3)
    assert (status.stage, guide.record) == (Stage.PINCH, None)
    follow(guide, Stage.LIVE, rate=15, start=status.stamp)
    assert len(guide.record.hands) == 2


def test_live_stays_live_and_keeps_its_record():
    guide, time = guide_at(Stage.LIVE, "precise")
    record = guide.record
    assert show(guide, time, [None, Pose(x=0.2)] + [AT_HOME] * 20, step=0.3).ready
    assert guide.record is record


def test_one_hand_is_enough_if_asked_for():
    guide = Guide(CalibrationSettings(hands="left"))
    for index in range(140):
        guide.update(frame(index * STEP, Pose(pinch=guide.stage is Stage.PINCH), None))
    assert guide.stage is Stage.LIVE
    assert [home.side for home in guide.record.hands] == [Side.LEFT]


def test_the_fist_stage_measures_the_curl():
    guide, time = guide_at(Stage.FIST, "precise", fist=True)
    assert show(guide, time, [AT_HOME]).hint == "Close your left hand into a fist"
    curled = calibrated(fist=True).of(Side.RIGHT).curled_angles
    assert curled == pytest.approx(features(fist=1).angles)
