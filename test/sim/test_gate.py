import math
from dataclasses import replace

import pytest

from lapsim_ros.core.types.basics import Joints
from lapsim_ros.core.types.commands import RigMeasurement, ToolCommand
from lapsim_ros.sim.gate import EXPIRED, CommandGate, MeasurementGate


def command(stamp=0.0, source="a", value=0.5):
    return ToolCommand.of(Joints(*[value] * 5), stamp=stamp, source=source)


@pytest.fixture
def gate():
    gate = CommandGate()
    assert gate.offer(command(100.0), now=0.0)
    return gate


def test_nothing_is_in_force_at_first():
    assert not CommandGate().in_force(0.0).valid
    assert CommandGate().ignored(0.0) == ""


def test_a_command_expires_by_its_arrival_whatever_its_stamp(gate):
    assert gate.in_force(0.5) == command(100.0)
    assert not gate.in_force(0.51).valid
    assert (gate.ignored(0.51), gate.complaint(0.51)) == (EXPIRED, "")


@pytest.mark.parametrize("joint", Joints._fields)
@pytest.mark.parametrize("value", [math.nan, math.inf, -0.01, 1.01])
def test_bad_numbers_are_refused_by_name_and_prolong_nothing(gate, joint, value):
    assert not gate.offer(replace(command(101.0), **{joint: value}), 0.4)
    assert gate.in_force(0.4) == command(100.0)
    assert gate.ignored(0.4).startswith(joint)
    assert not gate.in_force(0.6).valid


def test_a_rounding_error_is_not_out_of_range(gate):
    assert gate.offer(command(101.0, value=1 + 1e-15), 0.1)


def test_a_hold_is_obeyed_whatever_its_stamp_and_numbers(gate):
    assert gate.offer(replace(command(100.0, value=math.nan), valid=False), 0.1)
    assert gate.in_force(0.1) == ToolCommand.hold(stamp=100.0, source="a")
    assert gate.ignored(0.1) == gate.ignored(5.0) == ""


def test_a_repeated_stamp_is_never_followed(gate):
    assert not any(gate.offer(command(100.0, value=0.9), tick / 10) for tick in range(1, 30))
    assert "repeats" in gate.ignored(3.0)


def test_zero_stamps_are_always_accepted(gate):
    assert all(gate.offer(command(0.0), tick / 10) for tick in range(1, 10))


def test_late_commands_among_fresh_ones_are_never_followed(gate):
    for tick in range(1, 30):
        assert not gate.offer(command(90 + tick / 10, value=0.9), tick / 10)
        assert gate.offer(command(100 + tick / 10), tick / 10)


def test_a_source_whose_clock_was_set_back_recovers(gate):
    accepted = [gate.offer(command(50 + tick / 8), tick / 8) for tick in range(1, 9)]
    assert accepted == [False] * 4 + [True] * 4


def test_one_old_command_after_a_silence_is_not_followed(gate):
    assert not gate.offer(command(99.0), 5.0)


def test_a_second_source_waits_until_the_first_is_stale(gate):
    assert not gate.offer(command(1.0, "b"), 0.4)
    assert not gate.offer(ToolCommand.hold(source="b"), 0.4)
    assert "'a', not 'b'" in gate.complaint(0.4)
    assert gate.offer(command(2.0, "b"), 0.6)
    assert not gate.offer(command(101.0), 0.7)


def test_a_source_that_only_holds_gives_way(gate):
    assert gate.offer(ToolCommand.hold(source="a"), 0.55)
    assert gate.offer(command(1.0, "b"), 0.6)


@pytest.mark.parametrize(("publishers", "followed"), [(1, True), (2, False)])
def test_two_publishers_under_one_name_hold_the_tool(gate, publishers, followed):
    gate.publishers = publishers
    for tick in range(1, 10):
        gate.offer(command(value=0.2 if tick % 2 else 0.8), tick / 30)
    assert gate.in_force(0.3).valid is followed
    assert ("two publishers" in gate.complaint(0.3)) is not followed
    for tick in range(10, 50):
        gate.offer(command(value=0.2), tick / 30)
    assert gate.in_force(50 / 30).valid


def test_a_fast_sweep_beside_an_idle_publisher_is_followed(gate):
    gate.publishers = 2
    for tick in range(1, 11):
        gate.offer(command(value=tick / 10), tick / 30)
    assert gate.in_force(0.4).valid


def test_a_measurement_outlives_a_bad_one_but_not_its_lifetime():
    gate = MeasurementGate()
    good = RigMeasurement(valid=True, following=True, joints=Joints(0.1, 0.1, 0.2, 0, 0))
    gate.offer(good, 0.0)
    gate.offer(replace(good, joints=good.joints._replace(yaw=math.nan)), 0.1)
    assert gate.in_force(0.1) == good
    gate.offer(RigMeasurement(), 0.2)
    assert gate.in_force(0.2) == replace(good, following=False)
    assert not gate.in_force(0.3).valid
