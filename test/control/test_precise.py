import itertools
import math
from dataclasses import replace

import numpy as np
import pytest

from lapsim_ros.control.mapper_settings import CommandMapperSettings, GainSettings
from lapsim_ros.control.precise import PreciseSteering
from lapsim_ros.control.record import at_home
from lapsim_ros.core.geometry.kinematics import contact_point
from lapsim_ros.core.types.basics import Point, Side
from lapsim_ros.vision.features import PALM
from support.hands import ASPECT, features
from support.steering import Driver, in_space

either_way = pytest.mark.parametrize("flow", [True, False], ids=["flow", "landmarks"])


def furthest(path, origin):
    return np.linalg.norm(path - origin, axis=1).max()


@pytest.mark.parametrize(("fulcrum", "factor"), [(True, -1), (False, 1.2)])
def test_one_gain_holds_in_every_direction(description, fulcrum, factor):
    driver = Driver(description, fulcrum=fulcrum, gains=GainSettings(lateral=0.02))
    home = driver.tip
    for right, down in ((0.5, 0), (-0.5, 0), (0, 0.5), (0, -0.5)):
        driver.move(0.3, in_space(right, down))
        moved = driver.hold(0.5)[-1] - home
        assert moved == pytest.approx(factor * 20 * np.array([right, -down, 0]), abs=0.5)


@either_way
def test_depth_moves_the_tip_along_the_shaft(description, flow):
    driver = Driver(description, flow=flow)
    driver.hold(1)
    start = driver.pose
    driver.move(0.8, in_space(back=0.2))
    driver.hold(1)
    assert driver.pose.insertion - start.insertion == pytest.approx(0.026, abs=0.0005)
    assert driver.pose[:2] == pytest.approx(start[:2], abs=0.002)


@pytest.mark.parametrize("rate", [15, 30, 60])
@pytest.mark.parametrize("move", [{"right": 0.55}, {"back": 0.15}])
def test_the_tip_lags_by_under_60_ms(description, rate, move):
    driver = Driver(description, rate)
    home = driver.tip
    path = np.linalg.norm(driver.move(0.8, in_space(**move)) - home, axis=1)
    half = np.linalg.norm(driver.hold(1)[-1] - home) / 2
    assert np.interp(half, path, np.arange(1, len(path) + 1) / rate) - 0.4 < 0.06


@either_way
@pytest.mark.parametrize(("rate", "seconds"), [(15, 0.2), (60, 0.2), (30, 0.6)])
@pytest.mark.parametrize("misread", [0.89, 1.04])
def test_a_pinch_unlike_the_calibrated_one_leaves_the_tip(
    description, flow, rate, seconds, misread
):
    driver = Driver(description, rate, flow)
    home = driver.tip
    closing = driver.move(seconds, in_space(pinch=1, misread=misread)), driver.hold(0.7)
    assert driver.pose.jaw < 0.01
    path = np.vstack((*closing, driver.move(seconds, in_space()), driver.hold(0.7)))
    assert driver.pose.jaw > 1
    assert furthest(path, home) < 2.5


def on_new_track(pose):
    return replace(pose, flow=replace(pose.flow, track=2))


@pytest.mark.parametrize("rate", [15, 30, 60])
@pytest.mark.parametrize("misread", [0.89, 1.04])
def test_a_move_in_depth_counts_while_the_fingers_close(description, rate, misread):
    driver = Driver(description, rate)
    driver.hold(1)
    driver.move(0.6, in_space(back=0.1, pinch=1, misread=misread))
    driver.hold(1)
    assert driver.pose.insertion == pytest.approx(0.213, abs=0.002)


@either_way
@pytest.mark.parametrize("seconds", [1.5, 2.5])
def test_letting_go_after_a_carry_moves_the_tip_no_further_than_the_hand(
    description, flow, seconds
):
    driver = Driver(description, flow=flow)
    driver.hold(3)
    driver.move(0.4, in_space(back=0.06, pinch=1, misread=0.92))
    driver.move(seconds, in_space(1, back=0.06, pinch=1, misread=0.92))
    before = driver.hold(0.3)[-1]
    let_go = in_space(1, back=0.09)  # the hand sinks by 4 mm
    path = np.vstack((driver.move(0.3, let_go), driver.hold(3)))
    assert furthest(path, before) < 4 + 2.5


def test_what_a_pinch_hid_comes_back_as_the_open_hand_travels(description):
    driver = Driver(description, flow=False)
    driver.hold(3)
    driver.move(0.3, in_space(back=0.06, pinch=1))
    before = driver.hold(0.5)[-1]
    path = np.vstack((driver.move(0.3, in_space(back=0.06)), driver.hold(2.5)))
    assert furthest(path, before) < 1
    for right in (1, -1, 0):
        driver.move(0.6, in_space(right, back=0.06))
    assert driver.pose.insertion == pytest.approx(0.2078, abs=0.002)


@pytest.mark.parametrize("unseen", [0, 10], ids=["flow lost", "hand lost"])
def test_a_hand_that_turns_over_makes_no_jump(description, unseen):
    driver = Driver(description)
    driver.hold(3)
    path = [*driver.move(0.4, in_space(twist=1.4, misread=0.9))]
    driver.time += unseen / 30
    # Edge on, the flow starts a new track and the landmarks are far out.
    path += [driver.show(on_new_track(in_space(twist=1.9, misread=0.7)))]
    path += [*driver.move(0.4, on_new_track(in_space(twist=3.0, misread=0.8)))]
    path += [*driver.hold(1)]
    assert np.linalg.norm(np.diff(path, axis=0), axis=1).max() < 2.5


@pytest.mark.parametrize(("unseen", "right"), [(2.0, 0.2), (0.4, 1.0)])
@pytest.mark.parametrize("shape", [{}, {"twist": 0.6}, {"pinch": 1, "misread": 0.9}])
def test_a_hand_that_comes_back_elsewhere_in_any_shape_is_there_at_once(
    description, unseen, right, shape
):
    driver, reference = Driver(description), Driver(description)
    reference.move(1, in_space(right, back=0.15))
    driver.hold(3)
    driver.move(0.3, in_space(pinch=1, misread=0.9))
    driver.hold(1)
    driver.time += unseen
    path = driver.hold(2, on_new_track(in_space(right, back=0.15, **shape)))
    assert furthest(path, reference.hold(2)[-1]) < 2.5


def test_after_clutching_out_of_the_picture_a_still_hand_keeps_its_tool_still(description):
    driver = Driver(description)
    driver.hold(3)
    before = driver.move(0.3, in_space(pinch=1))[-1]
    driver.mapper.clutched = True
    driver.hold(0.2)
    driver.time += 1
    driver.hold(0.2, on_new_track(in_space(1, back=0.25)))
    driver.mapper.clutched = False
    assert furthest(driver.hold(4), before) < 1


def test_a_palm_that_left_is_followed_again_while_its_fingertips_are_still_out(description):
    driver = Driver(description)
    valid = []
    for down in (-3.3, -3.8, -3.4, -3.1):
        driver.show(in_space(down=down))
        valid.append(driver.output.command.valid)
    assert driver.output.features.margin < 0
    assert valid == [True, False, False, True]


def test_landmarks_win_over_pixels_that_are_stuck_on_the_background(description):
    driver = Driver(description)
    driver.hold(1)
    driver.move(0.5, replace(in_space(back=0.15), flow=in_space().flow))
    driver.hold(2.5)
    assert driver.pose.insertion == pytest.approx(0.2195, abs=0.006)
    driver.hold(25)
    assert driver.pose.insertion == pytest.approx(0.2195, abs=0.0005)


def test_a_hand_that_bends_at_the_wrist_is_followed_although_its_forearm_stays(description):
    driver = Driver(description)
    home = driver.hold(1)[-1]
    driver.move(0.5, replace(in_space(0.5), flow=in_space().flow))
    assert (driver.hold(0.3)[-1] - home)[0] == pytest.approx(-15, abs=1.5)


@pytest.mark.parametrize(("right", "down"), [(0, 5), (0, -6), (4, 0), (-9, 0)])
def test_a_hand_that_leaves_the_picture_keeps_the_tips_height(description, right, down):
    driver = Driver(description)
    tips = []
    for done in np.linspace(0, 1, 30):
        pose = in_space(right * done, down * done)
        outside = features(x=pose.x, y=pose.y).margins[PALM].min() < 0
        driver.show(pose)
        assert driver.output.command.valid != outside
        tips += [] if outside else [driver.tip]
    assert outside
    assert tips[0][2] - np.min(tips, axis=0)[2] < 0.5


def test_a_shut_jaw_stays_shut_while_its_fingertips_are_out_of_the_picture(description):
    driver = Driver(description)
    driver.move(0.3, in_space(pinch=1))
    driver.move(1, in_space(down=-3.3, pinch=1))
    driver.hold(1, in_space(down=-3.3))  # the network guesses at an open hand
    assert driver.output.command.valid
    assert driver.pose.jaw < 0.01
    driver.move(1, in_space())
    assert driver.pose.jaw > 1


@pytest.mark.parametrize("rate", [15, 60])
def test_landmarks_that_wander_over_still_pixels_hardly_move_the_tip(description, rate):
    driver = Driver(description, rate)
    driver.hold(3)
    wander = 1 + 0.01 * np.sin(math.tau * 0.5 * np.arange(4 * rate) / rate)
    path = np.array([driver.show(in_space(misread=misread)) for misread in wander])
    assert np.linalg.norm(path.std(axis=0)) < 0.4


def test_pixels_that_drift_do_not_carry_the_tip_away(description):
    driver = Driver(description)
    home = driver.tip
    path = driver.move(30, replace(in_space(), flow=in_space(back=0.1).flow))
    assert furthest(path, home) < 3


@pytest.mark.parametrize("pinch", [0, 1])
@pytest.mark.parametrize("back", [-0.008, 0.008])
def test_a_move_of_a_millimetre_arrives(description, pinch, back):
    driver = Driver(description)
    driver.move(0.3, in_space(pinch=pinch))
    driver.hold(2)
    start = driver.pose.insertion
    driver.move(0.5, in_space(back=back, pinch=pinch))
    driver.hold(1.5)
    assert driver.pose.insertion - start == pytest.approx(0.13 * back, rel=0.2)


def test_a_new_track_of_flow_makes_no_jump(description):
    driver = Driver(description)
    driver.move(0.5, in_space(back=0.1))
    before = driver.hold(2)[-1]
    restarted = on_new_track(replace(in_space(back=0.1), flow=in_space().flow))
    assert furthest(driver.hold(1, restarted), before) < 0.4


def test_a_fist_can_work_the_jaw_without_moving_the_tip(description):
    driver = Driver(description, jaw="fist")
    home = driver.tip
    driver.hold(0.3, in_space(pinch=1))
    assert driver.pose.jaw > 0.65 * description.high.jaw
    path = np.vstack((driver.move(0.3, in_space(fist=1, misread=0.7)), driver.hold(0.7)))
    assert driver.pose.jaw < 0.01
    assert min(driver.output.flexion) == 1
    assert furthest(path, home) < 2.5


def test_turning_the_hand_edge_on_rolls_the_tool_and_keeps_the_jaw_open(description):
    driver = Driver(description)
    driver.move(0.5, in_space(twist=1.5))
    driver.hold(1)
    assert driver.pose.roll == pytest.approx(-2 * (1.5 - math.radians(6)), abs=0.05)
    assert driver.pose.jaw == pytest.approx(description.high.jaw)


def hand_for(description, side, home, settings, contact):
    """Search for the hand, as a place in the picture, that the mapping takes to a point."""

    def error(place):
        steering = PreciseSteering()
        steering.calibrate(home)
        hand = features(side, x=place[0], y=place[1], scale=home.scale * place[2])
        pose = steering.pose(steering.measure(hand, 0.0, None), description, side, settings)
        return np.subtract(contact_point(description, side, description.clamp(pose)), contact), hand

    place = np.array([0.0, 0.0, 1.0])
    for _ in range(10):
        miss, hand = error(place)
        if np.linalg.norm(miss) < 1e-4:
            return place, hand
        slopes = [(error(place + step)[0] - miss) / 1e-4 for step in 1e-4 * np.eye(3)]
        place -= np.linalg.solve(np.transpose(slopes), miss)
    pytest.fail(f"{side} cannot reach {contact}")


@pytest.mark.parametrize("fulcrum", [True, False])
@pytest.mark.parametrize("scale", [0.08, 0.14, 0.19])
def test_either_hand_reaches_every_seat_and_the_handoff(description, scale, fulcrum):
    settings = CommandMapperSettings(fulcrum=fulcrum)
    handoff = Point(0.0, 0.042, -0.085)
    at_handoff = {}
    for side, contact in itertools.product(Side, (*description.seats, handoff)):
        home = replace(at_home(side, [features(side, scale=scale)]), pinch_open=1.1)
        (x, y, zoom), at_handoff[side] = hand_for(description, side, home, settings, contact)
        assert math.hypot(x, y / ASPECT) <= 0.15
        assert abs(zoom - 1) <= 0.25
        assert at_handoff[side].margin > 0
    assert at_handoff[Side.LEFT].points[:, 0].max() < at_handoff[Side.RIGHT].points[:, 0].min()
