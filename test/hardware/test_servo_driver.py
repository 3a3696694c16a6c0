import time
from dataclasses import replace

import pytest

from lapsim_ros.core.errors import LapsimError
from lapsim_ros.hardware.connect import open_servos
from lapsim_ros.hardware.families import bus_type
from lapsim_ros.hardware.rig_file import parse_rig
from support.rig import INSERTION, NEUTRAL, PITCH, YAW, left_tool, positions


def test_a_bus_has_one_master(make_bench):
    rig = make_bench().rig
    with open_servos(rig), pytest.raises(LapsimError, match="in use"), open_servos(rig):
        pass


def test_an_unknown_model_is_refused(make_bench, family):
    bench = make_bench(family)
    bench.servos.call(PITCH, "put", 0 if family == "dynamixel" else 3, 2, 350)
    with pytest.raises(LapsimError, match=r"left_pitch .* model 350"), open_servos(bench.rig):
        pass


def turn_round(bench):
    """Change which tick the yaw servo reads, and return the rig file's entry for that."""
    if bench.rig.driver == "dynamixel":
        bench.servos.call(YAW, "put", 10, 1, 1)
        return "reverse_mode", 1
    bench.servos.call(YAW, "put", 31, 2, 0x800 + 300)
    return "position_offset", -300


def test_a_servo_that_counts_otherwise_than_at_calibration_is_refused(make_bench, family):
    bench = make_bench(family)
    key, value = turn_round(bench)
    words = rf"left_yaw .* {key} of {value}, but was calibrated with 0"
    with pytest.raises(LapsimError, match=words), open_servos(bench.rig):
        pass
    entries = left_tool(family, {"yaw": {key: value}}, port=bench.rig.port)
    with open_servos(parse_rig(entries)) as driver:
        assert driver.warnings == []
        assert positions(driver)["left_yaw"] != pytest.approx(NEUTRAL.yaw, abs=0.1)


def test_a_rig_file_that_does_not_record_how_a_servo_counts_gets_a_warning(make_bench, family):
    bench = make_bench(family)
    entries = left_tool(family, port=bench.rig.port)
    for joint in entries["left"].values():
        del joint[bus_type(family).TICK_SETTING.name]
    with open_servos(parse_rig(entries)) as driver:
        assert driver.warnings == []
    key, value = turn_round(bench)
    with open_servos(parse_rig(entries)) as driver:
        (warning,) = driver.warnings
    assert f"add '{key}: {value}'" in warning


def test_the_servo_itself_limits_the_speed_however_low(make_bench, family):
    bench = make_bench(family, {"yaw": {"max_speed": 0.02}})
    with open_servos(bench.rig) as driver:
        driver.engage(positions(driver))
        driver.read()
        driver.write({"left_yaw": 0.3})
        driver.read()
        bench.servos.advance(0.1)
    assert 0.002 < bench.pose.yaw - NEUTRAL.yaw < 0.005


def test_new_limits_do_not_drop_a_tool_that_is_held(make_bench, family):
    bench = make_bench(family)
    with open_servos(bench.rig) as driver:
        driver.engage(positions(driver))
    narrower = (replace(bench.rig.joints[0], high=0.1), *bench.rig.joints[1:])
    with (
        pytest.raises(LapsimError, match=r"left_yaw .* 'lapsim rig release"),
        open_servos(replace(bench.rig, joints=narrower)),
    ):
        pass
    assert bench.torques == {True}


def test_the_servo_itself_keeps_to_the_range_after_a_power_cycle(make_bench, family):
    bench = make_bench(family)
    bench.servos.call(YAW, "power_cycle")
    with open_servos(bench.rig, configure=False) as driver:
        driver.engage(positions(driver))
        for _ in range(10):
            driver.write({"left_yaw": -1.0})
            driver.read()
            bench.servos.advance(0.1)
    assert bench.pose.yaw > -0.67


def test_a_joint_homed_in_another_turn_goes_to_the_right_place(make_bench, family):
    bench = make_bench(family)
    bench.place(NEUTRAL._replace(insertion=0.28))
    bench.servos.call(INSERTION, "power_cycle")
    bench.place(NEUTRAL._replace(insertion=0.11))
    assert bench.servos.look("counted_ticks")[INSERTION] < 0
    with open_servos(bench.rig) as driver:
        assert not driver.read()["left_insertion"].homed
        assert driver.home() == ("left_insertion",)
    with open_servos(bench.rig) as driver:  # as another program
        driver.engage(positions(driver))
        driver.read()
        driver.write({"left_insertion": 0.113})
        driver.read()
        bench.servos.advance(0.15)
        assert bench.pose.insertion == pytest.approx(0.113, abs=1e-4)
        assert positions(driver)["left_insertion"] == pytest.approx(0.113, abs=1e-4)


def test_waiting_for_a_silent_servo_does_not_spin(make_bench, family, wait_for_replies):
    bench = make_bench(family)
    with open_servos(bench.rig) as driver:
        wait_for_replies(0.1)
        bench.servos.alter(YAW, silent=True)
        wall, cpu = time.monotonic(), time.thread_time()
        assert "left_yaw" not in driver.read()
        assert time.thread_time() - cpu < 0.2 * (time.monotonic() - wall)
