import pytest

from lapsim_ros.hardware.connect import open_servos
from lapsim_ros.hardware.feetech.driver import FeetechBus
from support.rig import INSERTION, NEUTRAL, PITCH, YAW, positions


def test_feetech_thresholds_follow_max_torque_and_are_not_stored(make_bench):
    bench = make_bench("feetech", {"yaw": {"max_torque": 0.5}, "pitch": {"max_torque": 1.0}})
    bench.servos.call(YAW, "put", 55, 1, 0)  # left unlocked by another program

    def thresholds(servo):
        return bench.servos.call(servo, "get", 28, 2), bench.servos.call(servo, "get", 36)

    with open_servos(bench.rig) as driver:
        driver.engage(positions(driver))
    assert (thresholds(YAW), thresholds(PITCH)) == ((250, 40), (310, 80))
    bench.servos.call(YAW, "power_cycle")
    assert thresholds(YAW) == (500, 80)


def test_a_feetech_that_takes_a_speed_for_a_goal_stays_limp_and_still(make_bench, monkeypatch):
    bench, send = make_bench("feetech"), FeetechBus.send
    bench.place(NEUTRAL._replace(insertion=0.11))
    for servo in (YAW, INSERTION):
        bench.servos.call(servo, "power_cycle")  # its goal is tick 0 now
        bench.servos.alter(servo, speeds_apply_torque=True)

    def send_slowly(bus, register, values):
        send(bus, register, values)
        bus.read(values, register)
        bench.servos.advance(0.05)

    monkeypatch.setattr(FeetechBus, "send", send_slowly)
    before = bench.pose
    with open_servos(bench.rig) as driver:
        assert driver.home() == ("left_insertion",)
        assert bench.torques == {False}
        driver.engage(positions(driver))
    assert bench.pose == pytest.approx(before, abs=0.002)
