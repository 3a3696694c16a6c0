from dataclasses import replace

import cv2
import numpy as np
import pytest

from lapsim_ros.core.types.hands import NO_FLOW
from lapsim_ros.vision.flow import PalmFlow
from support.hands import AT_HOME, HEIGHT, WIDTH, Pose, frame

CENTRE = np.array([0.28 * WIDTH, 0.55 * HEIGHT])  # of the right palm, unmirrored


def texture(seed):
    coarse = np.random.default_rng(seed).integers(80, 200, (HEIGHT // 6, WIDTH // 6, 3), np.uint8)
    return cv2.resize(coarse, (WIDTH, HEIGHT), interpolation=cv2.INTER_CUBIC)


SKIN = texture(0)


def moved(right=0.0, down=0.0, zoom=1.0):
    matrix = np.column_stack((zoom * np.eye(2), CENTRE * (1 - zoom) + (right, down)))
    return cv2.warpAffine(SKIN, matrix, (WIDTH, HEIGHT), flags=cv2.INTER_CUBIC)


def flows(pictures, poses=None, step=1 / 30):
    flow = PalmFlow()
    shots = enumerate(zip(pictures, poses or [AT_HOME] * len(pictures), strict=True))
    return [flow.update(p, frame(i * step, None, pose)).hands[0].flow for i, (p, pose) in shots]


def test_it_sums_the_motion_of_the_pixels():
    last = flows([moved(2 * i, -i, 1 + 0.01 * i) for i in range(5)])[-1]
    assert (last.x * WIDTH, last.y * HEIGHT) == pytest.approx((8, -4), abs=0.4)
    assert last.log_scale == pytest.approx(np.log(1.04), abs=0.003)


def test_a_turn_about_the_palms_centre_is_no_motion():
    turns = (cv2.getRotationMatrix2D(CENTRE.tolist(), degrees, 1) for degrees in range(8))
    last = flows([cv2.warpAffine(SKIN, turn, (WIDTH, HEIGHT)) for turn in turns])[-1]
    assert (last.x * WIDTH, last.y * HEIGHT) == pytest.approx((0, 0), abs=0.4)


def test_landmarks_that_shrink_and_shift_and_a_change_of_light_are_no_motion():
    first, last = flows([SKIN, SKIN // 2], [AT_HOME, Pose(x=0.006, scale=0.125)])
    assert last.track == first.track
    assert (last.x * WIDTH, last.y * HEIGHT) == pytest.approx((0, 0), abs=0.3)
    assert last.log_scale == pytest.approx(0, abs=0.005)


def test_sensor_noise_adds_up_to_no_drift():
    random = np.random.default_rng(0)
    grain = random.integers(0, 24, (HEIGHT + 60, WIDTH, 3), np.uint8)
    last = flows([SKIN + grain[row : row + HEIGHT] for row in random.permutation(60)])[-1]
    assert last.track == 1
    assert abs(last.log_scale) < 0.003


def test_a_long_move_outlasts_its_key():
    steps = np.linspace(0, 1, 30)
    pictures = [moved(40 * done, 0, 1 + 0.5 * done) for done in steps]
    # The landmarks miss the zoom, so the key stops fitting them.
    last = flows(pictures, [Pose(x=-40 * done / WIDTH) for done in steps])[-1]
    assert last.track == 1
    assert last.log_scale == pytest.approx(np.log(1.5), abs=0.01)


@pytest.mark.parametrize(("second", "step"), [(SKIN, 0.3), (SKIN, 0), (np.zeros_like(SKIN), 0.03)])
def test_a_gap_or_a_blank_picture_starts_a_new_track(second, step):
    first, last = flows([SKIN, second], step=step)
    assert last == replace(first, track=2)


def test_a_wrist_outside_the_picture_has_no_flow():
    assert flows([SKIN], [Pose(y=0.44)]) == [NO_FLOW]


def test_a_still_room_where_the_forearm_should_be_is_no_zoom():
    def hand_over_room(down):
        picture = (texture(1) * [0.3, 0.6, 1.0]).astype(np.uint8)
        wrist = round(CENTRE[1] + 55 + down)
        picture[:wrist] = (moved(down=down) * [1.0, 0.7, 0.6]).astype(np.uint8)[:wrist]
        return picture

    steps = np.linspace(0, 20, 20)
    last = flows(list(map(hand_over_room, steps)), [Pose(y=down / HEIGHT) for down in steps])[-1]
    assert last.y * HEIGHT == pytest.approx(20, abs=1)
    assert last.log_scale == pytest.approx(0, abs=0.01)


def test_a_forearm_that_runs_out_of_the_picture_is_followed_by_what_shows():
    steps = np.linspace(0, 30, 20)
    poses = [Pose(y=0.24 + down / HEIGHT) for down in steps]
    last = flows([moved(down=down) for down in steps], poses)[-1]
    assert last.y * HEIGHT == pytest.approx(30, abs=0.5)
    assert last.log_scale == pytest.approx(0, abs=0.005)
