import math
from dataclasses import replace

import numpy as np
import pytest

from lapsim_ros.control.clock import FrameClock
from lapsim_ros.control.mapper_settings import CommandMapperSettings
from lapsim_ros.core.errors import LapsimError
from lapsim_ros.core.types.basics import Point, Side
from lapsim_ros.core.types.directive import Directive
from lapsim_ros.core.types.hands import Flow
from support.hands import Pose, frame, hand
from support.steering import Driver, in_space


@pytest.fixture(params=["precise", "reference"])
def driver(request, description):
    return Driver(description, profile=request.param)


def valid(outputs):
    return [side for side, output in outputs.items() if output.command.valid]


def test_home_is_the_neutral_pose(driver, description):
    assert driver.pose[:4] == pytest.approx(description.right_neutral[:4])
    assert driver.output.command.stamp == driver.time


def test_a_missing_or_doubled_hand_holds_its_own_tool(driver):
    assert valid(driver.mapper.update(frame(1, right=None))) == [Side.LEFT]
    doubled = replace(frame(2), hands=(hand(Side.LEFT), hand(Side.LEFT), hand(Side.RIGHT)))
    assert valid(driver.mapper.update(doubled)) == [Side.RIGHT]


@pytest.mark.parametrize("stamp", [1 / 30, 1 / 30 + 1e-9, 0.0, -5.0, math.nan, math.inf])
def test_a_frame_out_of_time_moves_nothing(driver, stamp):
    home = driver.tip
    assert valid(driver.mapper.update(frame(stamp, right=Pose(x=0.1)))) == []
    assert driver.show(in_space()) == pytest.approx(home)


def test_a_clock_that_stays_back_is_followed():
    clock = FrameClock()
    times = [clock.tick(stamp) for stamp in (100.0, 5.0, 5.1, 5.2, 5.3)]
    assert times == pytest.approx([100.0, None, None, 101.0, 101.1])


def test_no_landmarks_give_a_command_outside_0_to_1(driver):
    driver.hold(3, in_space())
    random = np.random.default_rng(0)
    values = [math.nan, math.inf, 0.0, 1e-9, 9.0, -1e8]
    commands = []
    for index in range(200):
        points = random.normal(0.5, 10 ** random.uniform(-5, 0.4), (21, 3))
        if index % 3 == 0:
            points[random.integers(21), random.integers(3)] = random.choice(values)
        flow = Flow(track=1, x=random.choice(values), log_scale=random.choice(values))
        wild = replace(hand(Side.RIGHT), landmarks=tuple(map(Point._make, points)), flow=flow)
        driver.time += 0.03
        output = driver.mapper.update(replace(frame(driver.time), hands=(wild,)))[Side.RIGHT]
        assert all(0 <= value <= 1 for value in (*output.command.fractions, *output.flexion))
        commands.append(output.command.valid)
    assert sum(commands) > 100
    driver.hold(2, in_space())
    for right in (1, -1, 0):  # what is left of the error goes as the hand travels
        driver.move(0.6, in_space(right))
    driver.hold(1)
    assert driver.pose[:3] == pytest.approx(driver.mapper.description.right_neutral[:3], abs=0.03)


def test_a_record_of_another_profile_is_refused_and_the_tools_hold(driver):
    with pytest.raises(LapsimError, match="is for profile 'other'"):
        driver.mapper.calibrate(replace(driver.mapper.record, profile="other"))
    outputs = driver.mapper.update(frame(1))
    assert valid(outputs) == []
    assert len(outputs[Side.LEFT].flexion) == 5


def test_without_the_fulcrum_the_tip_goes_with_the_hand(driver):
    home = driver.tip
    against = driver.hold(1, in_space(0.3, 0.3))[-1] - home
    driver.mapper.settings = replace(driver.mapper.settings, fulcrum=False)
    along = driver.hold(0.1)[-1] - home
    assert np.sign([against[:2], along[:2]]).tolist() == [[-1, 1], [1, -1]]


def test_the_clutch_recentres_the_hand_until_the_next_attempt(description):
    driver = Driver(description)
    start = driver.hold(2, in_space(0.5))[-1]
    driver.mapper.clutched = True
    assert (driver.hold(2, in_space()) == start).all()
    driver.mapper.clutched = False
    assert driver.hold(0.2)[-1] == pytest.approx(start, abs=0.1)
    assert driver.hold(2, in_space(0.2))[-1] - start == pytest.approx([-6, 0, 0], abs=0.1)
    driver.mapper.obey(Directive(attempt=2))
    driver.hold(2, in_space())
    assert driver.pose[:4] == pytest.approx(description.right_neutral[:4], abs=0.001)


def test_the_clutch_keeps_a_ring_until_the_hand_has_pinched_again(description):
    driver, jaws = Driver(description), []
    for clutched, pinch in ((False, 1), (True, 0), (False, 0), (False, 1), (False, 0)):
        driver.mapper.clutched = clutched
        driver.hold(0.4, in_space(pinch=pinch))
        jaws.append(round(driver.output.command.jaw))
    assert jaws == [0, 0, 0, 0, 1]


def test_the_reference_refuses_settings_that_it_would_ignore():
    with pytest.raises(LapsimError, match="use profile precise"):
        CommandMapperSettings(profile="reference", jaw="fist")
