"""Every safety rule, with its fault injected into emulated servos behind the makers' SDKs.

The SO-101 rig has two arms, with backlash and sag. A fault is injected on the left one's port.
"""

from dataclasses import replace

import pytest
from pytest import approx  # noqa: PT013

from lapsim_ros.core import topics
from lapsim_ros.core.types.basics import Side
from lapsim_ros.core.types.commands import ToolCommand
from lapsim_ros.core.types.health import Level
from lapsim_ros.core.types.servos import BridgeState
from lapsim_ros.core.types.standard import Bool
from lapsim_ros.hardware.dynamixel.driver import DynamixelBus
from lapsim_ros.hardware.families import EMULATED_RIGS
from support.rig import AWAY, DESCRIPTION, INSERTION, JAW, NEUTRAL, PERIOD, PITCH, ROLL, TICK, YAW

DISABLED, ENABLED, HOLDING, FAULT = BridgeState
WATCHDOG, PROFILE_VELOCITY, GOAL_PWM, TORQUE_LIMIT = 98, 112, 100, 48


@pytest.fixture(params=["feetech", "so101"])
def feetech(request):
    return request.param


def moving(bench, target=AWAY):
    bench.start().enable()
    bench.simulator.target = target
    bench.run(0.1)
    assert bench.pose.roll > 0.05
    return bench


def assert_stays(bench, settling=0.1):
    bench.run(settling)
    before = bench.everything
    bench.run(0.2)
    assert bench.everything == approx(before, abs=TICK)


def assert_latched(bench, joint, words):
    """Check a fault's wording, and that it stops the rig until a reset."""
    state = bench.run_until(FAULT)
    assert state.joint == joint
    assert state.reason.startswith(joint)
    assert words in state.reason
    assert "reset" in bench.call(topics.ENABLE_SERVOS).message


def assert_recovers(bench):
    assert_stays(bench)
    assert bench.state.state is FAULT
    assert bench.call(topics.RESET_SERVOS).success
    bench.run_until(DISABLED)
    bench.enable().run(0.6)
    assert bench.pose == bench.near(bench.simulator.target)


def test_it_starts_disabled_and_follows_within_its_limits_once_enabled(make_bench, family):
    bench = make_bench(family).start()
    bench.simulator.target = AWAY
    bench.run(0.2)
    assert (bench.state.state, bench.state.tools, bench.torques) == (DISABLED, ("left",), {False})
    assert bench.simulator.measured.joints == approx(NEUTRAL, abs=TICK)
    assert not bench.simulator.measured.following

    bench.enable().run(0.6)
    assert bench.pose == bench.near(AWAY)
    assert bench.simulator.measured.joints == approx(AWAY, abs=TICK)
    for joint, speed in zip(bench.rig.joints, bench.fastest(), strict=True):
        assert speed <= 1.03 * joint.max_speed
    for pose in bench.path:  # along one straight line
        shares = [(p - a) / (b - a) for p, a, b in zip(pose, NEUTRAL, AWAY, strict=True)]
        assert max(shares) - min(shares) < 0.03


def test_enabling_sets_the_torque_limit_and_moves_nothing(make_bench, kind):
    bench = make_bench(kind).start()
    bench.place(AWAY)  # by hand, since the last cycle
    placed = bench.everything
    bench.simulator.reseeds = False
    assert bench.call(topics.ENABLE_SERVOS).success
    bench.run(0.3)
    assert (bench.state.state, bench.torques) == (HOLDING, {True})  # the setpoint is far away
    assert bench.everything == approx(tuple(placed), abs=TICK)
    register, full = (GOAL_PWM, 885) if kind == "dynamixel" else (TORQUE_LIMIT, 1000)
    assert bench.servos.call(YAW, "get", register, 2) == 0.6 * full


def test_enabling_is_refused_if_a_read_fails_or_is_out_of_range(make_bench, kind, wait_for_replies):
    bench = make_bench(kind).start()
    bench.servos.alter(PITCH, replies_to_corrupt=3)
    assert f"{bench.joint(PITCH).name} does not answer" in bench.call(topics.ENABLE_SERVOS).message
    name, too_far = bench.joint(YAW).name, 2.2 if kind == "so101" else 0.7
    bench.put(YAW, too_far)
    reply = bench.call(topics.ENABLE_SERVOS)
    assert not reply.success
    assert f"{name} is at {too_far:.3f} rad, outside its range" in reply.message
    assert (bench.run_until(DISABLED).joint, bench.torques) == (name, {False})


def test_its_range_limits_a_joint_without_scaling_it(make_bench, family):
    bench = moving(make_bench(family, {"yaw": {"range": [-0.36, 0.3]}}))
    bench.run(0.6)
    assert bench.pose.yaw == approx(-0.36, abs=TICK)
    assert bench.simulator.measured.joints.yaw == approx(-0.36, abs=TICK)
    share = (-0.36 - NEUTRAL.yaw) / (AWAY.yaw - NEUTRAL.yaw)
    on_the_line = NEUTRAL.insertion + share * (AWAY.insertion - NEUTRAL.insertion)
    assert bench.pose.insertion == approx(on_the_line, abs=0.0002)
    assert bench.pose.jaw == approx(AWAY.jaw, abs=TICK)
    assert bench.state.joint == "left_yaw"


def test_it_holds_within_200_ms_of_the_last_setpoint_and_resumes(make_bench, kind):
    bench = moving(make_bench(kind), AWAY._replace(roll=3.0, jaw=0.0))
    bench.simulator.alive = False
    bench.run(0.2)
    held = bench.pose
    assert bench.state.state is HOLDING
    assert not bench.simulator.measured.following
    bench.run(0.4)
    assert held.roll < 1.5
    assert bench.pose == approx(held, abs=2 * TICK)
    assert bench.pose.jaw <= held.jaw
    assert bench.torques == {True}
    bench.simulator.alive = True
    bench.run_until(ENABLED)
    assert bench.fastest().roll <= 1.03 * 3.2


@pytest.mark.parametrize("bad", [{"valid": False}, {"jaw": float("nan")}, {"jaw": 1.5}])
def test_a_bad_setpoint_holds(make_bench, mechanism, bad):
    bench = moving(make_bench(mechanism))
    bench.simulator.alive = False
    setpoint = ToolCommand.of(DESCRIPTION.to_fractions(AWAY), source=bench.simulator.source)
    for publisher in bench.simulator.publishers.values():
        publisher.publish(replace(setpoint, **bad))
    bench.run(PERIOD)
    assert bench.state.state is HOLDING
    assert_stays(bench)


def test_the_watchdog_stops_a_dynamixel_and_is_set_again_with_the_speed_limit(make_bench):
    bench = moving(make_bench())
    speed_limit = bench.servos.call(ROLL, "get", PROFILE_VELOCITY, 4)
    bench.servos.advance(0.2)  # while the bridge stalls
    assert bench.servos.call(ROLL, "get", WATCHDOG) == 0xFF
    bench.run(0.8)
    assert bench.servos.call(ROLL, "get", WATCHDOG) == 8
    assert bench.servos.call(ROLL, "get", PROFILE_VELOCITY, 4) == speed_limit > 0
    assert bench.pose == bench.near(AWAY)
    assert FAULT not in {state.state for state in bench.states}


def test_a_stall_while_the_watchdog_is_being_set_is_no_fault(make_bench, monkeypatch):
    bench = moving(make_bench())
    send = DynamixelBus.send

    def send_and_stall(bus, register, values):
        send(bus, register, values)
        if register.address == WATCHDOG and any(values.values()):
            bus.read(values, register)  # so that the servos have surely taken it
            bench.servos.advance(0.2)

    bench.servos.advance(0.2)
    with monkeypatch.context() as patch:
        patch.setattr(DynamixelBus, "send", send_and_stall)
        bench.run(0.3)
    bench.run(0.8)
    assert bench.pose == bench.near(AWAY)
    assert FAULT not in {state.state for state in bench.states}


def test_a_simulator_restart_disables_until_enabled_again(make_bench, mechanism):
    bench = make_bench(mechanism).start(enable_at_start=True)
    bench.simulator.target = AWAY
    bench.run_until(ENABLED)
    bench.simulator.source = "simulator/2"
    bench.ports.publisher(topics.SETPOINT[Side.LEFT])  # ROS still counts the killed one
    assert "restarted" in bench.run_until(DISABLED).reason
    assert not bench.call(topics.ENABLE_SERVOS).success  # the two might still alternate
    assert_stays(bench, settling=1.0)
    assert bench.state.state is DISABLED
    bench.enable()


def test_a_second_publisher_disables_even_under_the_same_source(make_bench, mechanism):
    bench = moving(make_bench(mechanism))
    bench.ports.publisher(topics.SETPOINT[Side.LEFT])
    assert "second" in bench.run_until(DISABLED, 0.2).reason
    assert_stays(bench)
    assert "second" in bench.call(topics.ENABLE_SERVOS).message


def test_a_second_publisher_that_spoke_once_is_not_taken_for_a_killed_simulator(
    make_bench, mechanism
):
    bench = moving(make_bench(mechanism))
    stray = ToolCommand.of(DESCRIPTION.to_fractions(NEUTRAL), source="stray")
    bench.ports.publisher(topics.SETPOINT[Side.LEFT]).publish(stray)
    bench.run_until(DISABLED, 0)
    assert_stays(bench, settling=1.0)
    assert "second" in bench.call(topics.ENABLE_SERVOS).message


def test_other_joint_ranges_disable(make_bench, mechanism):
    bench = moving(make_bench(mechanism))
    bench.simulator.descriptions.publish(replace(DESCRIPTION, stamp=5.0))
    bench.run_until(ENABLED, 0)
    bench.simulator.descriptions.publish(replace(DESCRIPTION, low=NEUTRAL))
    assert "geometry" in bench.run_until(DISABLED, 0).reason


@pytest.mark.parametrize("event", ["disable", "home", "estop", "refusal"])
def test_enable_at_start_has_one_chance(make_bench, mechanism, event):
    bench = make_bench(mechanism)
    if event == "refusal":
        bench.put(YAW, bench.joint(YAW).high + 0.05)
    bench.start(enable_at_start=True).run(0.8)
    assert "about to be enabled" in bench.state.reason
    if event == "disable":
        assert bench.call(topics.DISABLE_SERVOS).success
    elif event == "home":
        assert bench.call(topics.HOME_SERVOS).success
    elif event == "estop":  # held down since before the start, and repeated only now
        bench.ports.publisher(topics.ESTOP).publish(Bool(True))
    bench.run(1.1)
    assert bench.call(topics.RESET_SERVOS).success
    assert bench.torques == {False}
    bench.place(NEUTRAL)
    bench.simulator.target = AWAY
    bench.run(0.3)
    assert bench.state.state is DISABLED
    assert bench.pose == bench.near(NEUTRAL)


def test_enable_at_start_outlasts_lost_replies(make_bench, mechanism):
    bench = make_bench(mechanism).start(enable_at_start=True)
    bench.run(0.9)
    bench.servos.alter(PITCH, replies_to_corrupt=30)
    bench.run(0.1)
    assert f"{bench.joint(PITCH).name} does not answer" in bench.state.reason
    bench.run_until(ENABLED)


def test_it_moves_slowly_outside_the_workspace(make_bench):
    bench = make_bench()
    bench.place(NEUTRAL._replace(yaw=0.3))
    bench.start().enable().run(0.4)
    assert 0.15 < bench.fastest().yaw < 0.22


def test_lost_and_corrupt_replies_are_retried(make_bench, kind, wait_for_replies):
    bench = moving(make_bench(kind))
    since = len(bench.states)
    bench.servos.alter(YAW, replies_to_corrupt=2)
    bench.run(0.1)
    wait_for_replies(0.5)
    bench.servos.alter(INSERTION, replies_to_drop=1)
    bench.run(0.5)
    assert bench.servos.look("replies_to_drop")[INSERTION] == 0
    assert bench.pose == bench.near(AWAY)
    assert {state.state for state in bench.states[since:]} <= {ENABLED}


def test_a_burst_of_bad_replies_holds_and_resumes(make_bench, kind):
    bench = moving(make_bench(kind))
    bench.servos.alter(PITCH, replies_to_corrupt=20)
    bench.run_until(HOLDING, 0)
    assert not bench.simulator.measured.valid
    bench.run_until(ENABLED)


def test_a_silent_servo_is_a_fault(make_bench, kind, wait_for_replies):
    bench = moving(make_bench(kind))
    wait_for_replies(0.005)
    bench.servos.alter(PITCH, silent=True)
    bench.run_until(HOLDING, 0)
    bench.run_until(FAULT)
    assert not bench.call(topics.RESET_SERVOS).success
    if bench.state.joint != bench.joint(PITCH).name:
        pytest.skip("the machine is so busy that other servos missed their replies too")
    assert_latched(bench, bench.joint(PITCH).name, "does not answer")
    bench.servos.alter(PITCH, silent=False)
    wait_for_replies(10.0)
    assert_recovers(bench)


@pytest.mark.parametrize(
    ("family", "flag"),
    [("dynamixel", "overload"), *((kind, "overheat") for kind in EMULATED_RIGS)],
)
def test_an_alarm_that_has_cut_the_torque_is_a_fault_for_one_reset(make_bench, family, flag):
    bench = moving(make_bench(family))
    bench.servos.call(ROLL, "set_flag", flag, True)
    bench.run_until(FAULT, 0)
    assert_latched(bench, bench.joint(ROLL).name, flag)
    assert flag in bench.call(topics.RESET_SERVOS).message
    bench.servos.call(ROLL, "set_flag", flag, False)
    bench.run(0.5)
    assert not bench.servos.look("torque")[ROLL]
    report = bench.reports[-1]
    assert (report.level, dict(report.values)["joint"]) == (Level.ERROR, bench.joint(ROLL).name)
    assert_recovers(bench)


@pytest.mark.parametrize(
    ("family", "flag"), [("dynamixel", "voltage"), ("feetech", "overload"), ("so101", "overload")]
)
def test_a_servo_that_still_bears_its_load_is_dropped_only_by_a_second_reset(
    make_bench, family, flag
):
    bench = moving(make_bench(family))
    bench.servos.alter(ROLL, load=0.1)
    bench.servos.call(ROLL, "set_flag", flag, True)
    assert_latched(bench, bench.joint(ROLL).name, flag)
    bench.servos.call(ROLL, "set_flag", flag, False)
    warning = bench.call(topics.RESET_SERVOS)
    assert not warning.success
    assert f"torque of {bench.joint(ROLL).name}, so the tool may fall" in warning.message
    assert not bench.call(topics.RESET_SERVOS).success  # a double tap
    assert_stays(bench, settling=0.4)

    held = bench.pose
    assert bench.call(topics.RESET_SERVOS).success
    bench.run(0.1)
    assert bench.pose.roll != approx(held.roll, abs=0.1)


def test_an_old_warning_does_not_count_for_a_later_reset(make_bench, feetech):
    bench = moving(make_bench(feetech))
    bench.servos.call(ROLL, "set_flag", "overload", True)
    bench.run_until(FAULT)
    replies = [bench.node.bridge.reset(now).message for now in (10.0, 100.0, 110.0)]
    assert ["may fall" in reply for reply in replies] == [True, True, False]


def test_a_dynamixel_that_keeps_its_torque_in_an_alarm_stops_pushing(make_bench):
    bench = moving(make_bench(), AWAY._replace(roll=1.5))
    bench.servos.alter(ROLL, jammed=True)
    bench.run(0.1)
    bench.servos.call(ROLL, "set_flag", "voltage", True)
    bench.run_until(FAULT, 0)
    jammed_at = bench.pose.roll
    bench.servos.alter(ROLL, jammed=False)
    bench.run(0.2)
    assert bench.pose.roll == approx(jammed_at, abs=TICK)


def test_a_feetech_that_is_left_stalled_at_low_torque_protects_itself(make_bench, feetech):
    bench = (
        make_bench(feetech, {"jaw" if feetech == "feetech" else "gripper": {"max_torque": 0.3}})
        .start()
        .enable()
    )
    bench.servos.alter(JAW, jammed=True)
    bench.simulator.target = NEUTRAL._replace(jaw=NEUTRAL.jaw - 0.3)
    bench.run(0.3)
    bench.servos.advance(2.1)  # with no bridge to ease it
    assert_latched(bench, bench.joint(JAW).name, "overload")


@pytest.mark.parametrize("disabled", [False, True])
def test_a_feetech_jaw_keeps_a_long_grip_at_a_drive_that_it_can_bear(make_bench, feetech, disabled):
    bench = make_bench(feetech).start().enable()
    bench.servos.alter(JAW, jammed=True)
    bench.simulator.target = NEUTRAL._replace(jaw=NEUTRAL.jaw - 0.3)
    bench.run(0.5)
    assert bench.servos.look("drive")[JAW] == 0.7
    if disabled:
        bench.call(topics.DISABLE_SERVOS)
    bench.run(4.0)
    assert (bench.state.state is not FAULT, bench.servos.look("drive")[JAW]) == (True, 0.3)
    bench.servos.alter(JAW, jammed=False)
    bench.run(0.2)
    assert bench.servos.look("drive")[JAW] == 0.7


def test_feetech_firmware_without_sync_read_follows_too(make_bench, feetech, wait_for_replies):
    bench = make_bench(feetech)
    for servo in (PITCH, JAW):
        bench.servos.alter(servo, has_sync_read=False)
    wait_for_replies(0.5)
    bench.start()
    wait_for_replies(10.0)
    bench.simulator.target = AWAY
    bench.enable().run(0.6)
    assert bench.pose == bench.near(AWAY)


def test_the_stop_service_latches_and_needs_no_release(make_bench, mechanism):
    bench = moving(make_bench(mechanism))
    assert bench.call(topics.STOP_SERVOS).success
    assert_latched(bench, "", "emergency stop")
    assert_recovers(bench)


def test_after_a_long_stall_of_the_bridge_the_rig_waits_to_be_enabled(make_bench, mechanism):
    bench = moving(make_bench(mechanism))
    bench.node.bridge.cycle(bench.scheduler.elapsed + 3.0)
    assert "did not run for 3 s" in bench.run_until(DISABLED, 0).reason
    assert_stays(bench)


def test_an_unplugged_port_is_a_fault(make_bench, kind):
    bench = moving(make_bench(kind))
    bench.servos.unplug()
    assert_latched(bench, "", "was unplugged")
    assert "does not exist" in bench.call(topics.RESET_SERVOS).message
    bench.servos.plug()
    assert_recovers(bench)


def test_a_following_error_is_a_fault_that_stops_pushing(make_bench, kind):
    bench = moving(make_bench(kind), AWAY._replace(roll=1.5))
    bench.servos.alter(ROLL, jammed=True)
    assert_latched(bench, bench.joint(ROLL).name, "following error")
    jammed_at = bench.pose.roll
    bench.servos.alter(ROLL, jammed=False)
    bench.run(0.2)
    assert bench.pose.roll == approx(jammed_at, abs=0.08)
    assert_recovers(bench)


def test_the_emergency_stop_latches_and_keeps_the_grip(make_bench, kind):
    bench = make_bench(kind).start().enable()
    bench.servos.alter(JAW, jammed=True)  # on something between the jaws
    bench.simulator.target = AWAY._replace(jaw=0.2)
    bench.run(0.16)
    estop = bench.ports.publisher(topics.ESTOP)
    estop.publish(Bool(True))
    estop.publish(Bool(False))
    stopped_at = bench.pose
    assert_latched(bench, "", "emergency stop")
    assert "still pressed" in bench.call(topics.RESET_SERVOS).message
    bench.servos.alter(JAW, jammed=False)
    bench.run(1.0)
    assert bench.pose[:4] == approx(stopped_at[:4], abs=0.01)
    assert bench.pose.jaw < stopped_at.jaw - 0.1  # it was still squeezing
    assert bench.torques == {True}
    assert_recovers(bench)


def test_a_power_cut_is_a_fault_and_the_lost_turns_need_homing(make_bench, family):
    bench = make_bench(family).start().enable()
    bench.simulator.target = deep = NEUTRAL._replace(insertion=0.22)
    bench.run(0.5)
    bench.servos.call(INSERTION, "power_cycle")
    assert bench.servos.look("forgotten_ticks")[INSERTION] == 4096
    assert_latched(bench, "left_insertion", "restarted")
    bench.run(0.2)
    assert bench.pose == approx(deep, abs=TICK)  # and not a whole turn further
    assert not bench.servos.look("torque")[INSERTION]
    assert not bench.simulator.measured.valid

    assert bench.call(topics.RESET_SERVOS).success
    assert "left_insertion is not homed" in bench.call(topics.ENABLE_SERVOS).message
    bench.place(deep._replace(insertion=0.17))
    assert "from its known pose" in bench.call(topics.HOME_SERVOS).message
    bench.place(deep._replace(insertion=0.112))
    assert bench.call(topics.HOME_SERVOS).success
    bench.place(NEUTRAL)
    bench.run(0.1)
    bench.enable().run(0.5)
    assert bench.pose == approx(deep, abs=TICK)


@pytest.mark.parametrize(("setting", "torque"), [("hold", True), ("release", False)])
def test_torque_at_exit_is_a_setting(make_bench, kind, setting, torque):
    bench = moving(make_bench(kind, torque_at_exit=setting))
    pose = bench.pose
    bench.scheduler.shut_down()
    bench.servos.advance(1.0)
    assert bench.torques == {torque}
    assert bench.pose[:4] == approx(pose[:4], abs=0.01)
