"""What the bridge does for arms alone. `test_bridge.py` has the faults that all rigs share."""

import math
import re
from dataclasses import replace
from functools import partial
from itertools import pairwise

import pytest
from pytest import approx  # noqa: PT013

from lapsim_ros.core import topics
from lapsim_ros.core.errors import LapsimError
from lapsim_ros.core.geometry.reach import tool_end
from lapsim_ros.core.types.basics import Side
from lapsim_ros.core.types.servos import BridgeState
from lapsim_ros.hardware.connect import open_servos
from lapsim_ros.hardware.emulated_rig import REST
from lapsim_ros.hardware.rig_file import parse_rig
from lapsim_ros.hardware.so101.kinematics import Angles, fingertip
from lapsim_ros.nodes.point_visitor import PointVisitorNode
from lapsim_ros.nodes.simulator import SimulatorNode
from lapsim_ros.reach.settings import PointVisitorSettings
from lapsim_ros.runtime.plan import make_plan
from lapsim_ros.sim.settings import SimulatorSettings
from support.arms import ELBOW, FLAWLESS, IDS, LIFT, ON_THE_TABLE, PAN, WRIST, arms, least_gaps
from support.rig import (
    AWAY,
    DESCRIPTION,
    NEUTRAL,
    PERIOD,
    ROLL,
    TICK,
    Twin,
    shipped,
    write_rig,
)

DISABLED, ENABLED, HOLDING, FAULT = BridgeState
LEFT, RIGHT = Side
LEROBOTS_REGISTERS = {9, 10, 11, 12, 31, 32}


@pytest.fixture
def two_arms(make_bench):
    return partial(make_bench, "so101")


@pytest.fixture
def one_arm(two_arms):
    return partial(two_arms, sides=[LEFT])


def heights(trail):
    return [fingertip(angles).z for angles in trail]


@pytest.mark.parametrize("tool", [{}, ON_THE_TABLE], ids=["on a block", "on the table"])
def test_a_folded_arm_rises_slowly_to_its_first_pose_and_then_follows(one_arm, tool):
    bench = one_arm(tool=tool)
    bench.place_arm(LEFT, REST._replace(shoulder_pan=0.4, gripper=0.9))
    bench.start(partial(Twin, grasp="assisted")).run(0.3)
    twin, rings = bench.simulator, bench.simulator.scene.rings
    assert twin.scene.left.measured == approx(tuple(bench.pose), abs=0.01)
    assert bench.call(topics.ENABLE_SERVOS).success
    bench.run(0.5)
    assert (bench.state.state, twin.scene.left.rig.following) == (ENABLED, False)
    assert "the left arm is moving into place" in bench.state.reason

    bench.enable()
    assert twin.scene.left.measured == bench.near(NEUTRAL)
    trail = bench.trails[LEFT]
    gaps = [least_gaps(angles, bench.rig.arms[LEFT])[0] for angles in trail]
    assert min(gaps) > min(gaps[0], 0.02) - 0.0005
    for before, after in zip(trail, trail[25:], strict=False):  # half a second apart
        for joint, was, now in zip(bench.rig.joints, before, after, strict=True):
            assert abs(now - was) < 0.5 * 0.2 * joint.max_speed + 0.03
    for ring, was in zip(twin.scene.rings, rings, strict=True):
        assert ring.position == approx(was.position, abs=0.001)

    twin.target = AWAY
    bench.run(2.0)
    assert twin.scene.left.measured == bench.near(AWAY)


def test_tools_that_hooked_on_each_other_in_the_approach_are_freed(two_arms):
    bench = two_arms(tool=ON_THE_TABLE)
    for side, pan, roll, gripper in ((LEFT, 0.22, -0.35, 0.52), (RIGHT, -0.15, -0.62, 0.34)):
        bench.place_arm(side, REST._replace(shoulder_pan=pan, wrist_roll=roll, gripper=gripper))
    settings = SimulatorSettings(rig_tools=tuple(Side), referee_timeout=0)
    scenes = []
    bench.ports.subscribe(topics.SCENE, scenes.append)
    bench.start(lambda ports: SimulatorNode(ports, settings)).enable()
    assert any(contact.force for scene in scenes for contact in scene.contacts)
    assert scenes[-1].contacts == ()


def test_the_approach_waits_while_the_simulator_is_silent(one_arm):
    bench = one_arm()
    bench.place_arm(LEFT, REST)
    bench.start().call(topics.ENABLE_SERVOS)
    bench.run(0.5)
    bench.simulator.alive = False
    bench.run(0.2)
    held = bench.everything
    bench.run(0.5)
    assert (bench.state.state, bench.everything) == (HOLDING, approx(held, abs=TICK))
    bench.simulator.alive = True
    assert bench.enable().pose == bench.near(NEUTRAL)


@pytest.mark.parametrize(
    ("angles", "message"),
    [
        (Angles(0.0, 0.5, -1.4, 0.0, 0.0, 0.0), "right_elbow_flex is at -1.4.* outside its range"),
        (Angles(0.0, 1.17, 0.28, 1.41, 2.0, 0.4), "the right arm has no safe way"),
    ],
    ids=["elbow flipped", "curled under itself"],
)
def test_no_arm_gets_torque_while_one_lies_badly(two_arms, angles, message):
    bench = two_arms().start()
    bench.place_arm(RIGHT, angles)
    assert re.search(message, bench.call(topics.ENABLE_SERVOS).message)
    assert (bench.run_until(DISABLED).state, bench.torques) == (DISABLED, {False})


@pytest.mark.parametrize(
    ("tool", "cause"),
    [
        ({"base_height": 0.0}, r"gripper would be 4\d mm too near the table"),
        ({"board": [0.12, 0, -0.02]}, "too near its own base"),
        ({"board": [0.3, 0, -0.02]}, "stretch the elbow"),
        ({"board": [0.165, 0, 0.008]}, "wrist_flex would need 1.. degrees, and may go to 100"),
    ],
)
def test_a_workspace_out_of_reach_is_refused_when_the_run_is_planned(tmp_path, tool, cause):
    file = write_rig(tmp_path, arms(tool=tool))
    with pytest.raises(LapsimError, match=f"left arm cannot reach the whole workspace: .*{cause}"):
        make_plan("run", {"rig": str(file)})


def test_the_bridge_itself_refuses_a_larger_box_before_any_torque(two_arms):
    bench = two_arms().start()
    larger = replace(DESCRIPTION, workspace_high=DESCRIPTION.workspace_high._replace(y=0.25))
    bench.simulator.descriptions.publish(larger)
    bench.run(0.1)
    assert "cannot reach the whole workspace" in bench.call(topics.ENABLE_SERVOS).message
    assert bench.torques == {False}


def test_the_wrist_stops_short_of_its_stop_and_the_tip_goes_on(one_arm):
    bench = one_arm().start().enable()
    bench.simulator.target = AWAY._replace(roll=math.pi)
    bench.run(2.0)
    assert bench.angles().wrist_roll == approx(2.6, abs=0.01)
    assert bench.pose._replace(roll=AWAY.roll) == bench.near(AWAY)
    assert bench.state.reason == "left_wrist_roll is at the end of its range"


def test_an_unplugged_arm_stops_the_other_from_pushing_and_leaves_it_measured(two_arms):
    bench = two_arms().start().enable()
    bench.arms[RIGHT].alter(ROLL, jammed=True)
    bench.simulator.target = NEUTRAL._replace(roll=0.4)
    bench.run(0.3)
    bench.servos.unplug()
    bench.run_until(FAULT, 0)
    bench.arms[RIGHT].alter(ROLL, jammed=False)
    bench.run(0.3)
    assert bench.angles(RIGHT).wrist_roll == approx(bench.trails[RIGHT][0].wrist_roll, abs=0.02)
    assert [bench.simulator.heard[side].valid for side in Side] == [False, True]


def test_an_unplugged_arm_keeps_no_other_from_being_released(two_arms):
    bench = two_arms(torque_at_exit="release").start().enable()
    bench.servos.unplug()
    bench.scheduler.shut_down()
    assert set(bench.arms[RIGHT].look("torque").values()) == {False}


def test_a_power_cut_on_one_arm_holds_both_until_it_is_reset(two_arms):
    bench = two_arms().start().enable()
    bench.simulator.target = AWAY
    bench.run(0.1)
    for servo_id in IDS:
        bench.arms[RIGHT].call(servo_id, "power_cycle")
    assert "right_shoulder_pan lost its torque" in bench.run_until(FAULT, 0).reason
    bench.run(0.1)
    held = bench.everything
    bench.run(0.3)
    assert bench.everything == approx(held, abs=TICK)
    assert set(bench.arms[RIGHT].look("torque").values()) == {False}
    assert bench.call(topics.RESET_SERVOS).success
    assert bench.enable().pose == bench.near(AWAY)


@pytest.mark.parametrize("servo", [PAN, LIFT, ELBOW, WRIST])
def test_a_jam_is_a_fault_although_the_setpoint_waits_for_the_arm(one_arm, servo):
    bench = one_arm().start(Twin).enable()
    bench.servos.alter(servo, jammed=True)
    bench.simulator.target = NEUTRAL._replace(yaw=-0.5, pitch=0.33, insertion=0.195)
    state = bench.run_until(FAULT, 4.0)
    assert (state.joint, "following error" in state.reason) == (bench.joint(servo).name, True)
    jammed_at = bench.everything
    bench.servos.alter(servo, jammed=False)
    bench.run(0.3)
    assert bench.everything == approx(jammed_at, abs=0.02)  # it has stopped pushing


def test_an_arm_that_is_let_go_sags_and_the_bridge_makes_up_for_it(one_arm):
    bench = one_arm().start()
    wanted = fingertip(bench.angles()).z
    bench.enable()
    assert min(heights(bench.trails[LEFT])) < wanted - 0.004
    assert fingertip(bench.angles()).z == approx(wanted, abs=0.0008)


def test_a_stop_before_the_sag_is_made_up_for_lets_it_sink_no_further(one_arm):
    bench = one_arm(tool=ON_THE_TABLE).start()
    bench.call(topics.ENABLE_SERVOS)
    for hinge in (LIFT, ELBOW):
        bench.servos.alter(hinge, is_resting=False)
    bench.run(0.2)
    bench.call(topics.STOP_SERVOS)
    stopped_at = fingertip(bench.angles()).z
    bench.run(0.3)
    assert fingertip(bench.angles()).z == approx(stopped_at, abs=0.001)


def test_an_arm_does_not_sink_from_holds_stops_or_enabling_again(one_arm):
    bench = one_arm().start(Twin).enable()
    since = len(bench.path)
    for _ in range(3):
        bench.servos.alter(LIFT, replies_to_corrupt=12)
        bench.run_until(HOLDING, 0)
        bench.run_until(ENABLED)
        bench.call(topics.STOP_SERVOS)
        bench.run(0.1)
        bench.call(topics.RESET_SERVOS)
        bench.enable()
    trail = heights(bench.trails[LEFT][since:])
    assert max(trail) - min(trail) < 0.001
    assert max(abs(b - a) for a, b in pairwise(trail)) / PERIOD < 0.02


def test_lerobots_calibration_is_never_written(two_arms):
    bench = two_arms()
    bench.servos.call(PAN, "put", 33, 1, 1)  # a mode that has to be stored anew
    bench.start().enable()
    bench.servos.call(LIFT, "set_flag", "overheat", True)
    bench.run_until(FAULT)
    bench.servos.call(LIFT, "set_flag", "overheat", False)
    assert bench.call(topics.RESET_SERVOS).success
    assert bench.call(topics.HOME_SERVOS).success
    bench.enable().scheduler.shut_down()
    written = {a for arm in bench.arms.values() for s in arm.look("written").values() for a in s}
    assert 33 in written
    assert not written & LEROBOTS_REGISTERS


@pytest.mark.parametrize(
    ("register", "value", "message"),
    [
        (3, 2825, r"right_elbow_flex \(servo 3\) is of model STS3250, not STS3215"),
        (31, 7, "right_elbow_flex .* holds a homing_offset of 7, not 1490"),
        (11, 3000, "right_elbow_flex .* holds a range_max of 3000, not 3150"),
    ],
)
def test_a_servo_that_differs_is_refused_with_nothing_written(two_arms, register, value, message):
    bench = two_arms()
    bench.servos.call(PAN, "put", 33, 1, 1)
    bench.arms[RIGHT].call(ELBOW, "put", register, 2, value)
    with pytest.raises(LapsimError, match=message):
        bench.start()
    assert not any(any(arm.look("written").values()) for arm in bench.arms.values())
    assert bench.torques == {False}


def test_ports_that_have_traded_names_are_noticed(two_arms):
    bench = two_arms()
    traded = {side: bench.arms[side.other].port for side in Side}
    with pytest.raises(LapsimError, match="the arms are swapped"):  # noqa: SIM117
        with open_servos(replace(bench.rig, own_ports=traded)):
            pass


def test_an_arm_and_a_direct_tool_make_one_rig(wait_for_replies):
    entries = shipped("feetech_emulated") | {"left": shipped("so101_emulated")["left"]}
    with open_servos(parse_rig(entries), ready=True) as driver:
        readings = driver.read()
    assert readings["left_elbow_flex"].position == approx(REST.elbow_flex, abs=TICK)
    assert readings["right_insertion"].position == approx(NEUTRAL.insertion, abs=1e-4)


@pytest.mark.parametrize(("tool", "least", "most"), [(FLAWLESS, 0.0, 0.4), ({}, 0.8, 3.0)])
def test_a_visit_reports_the_error_that_the_play_causes(one_arm, tmp_path, tool, least, most):
    points = tmp_path / "points.yaml"
    points.write_text("points: [{tool: left, position: [-0.03, 0.03, -0.08]}]")
    bench = one_arm(tool=tool).start(Twin).enable()
    visitor = bench.scheduler.ports("point_visitor")
    PointVisitorNode(visitor, PointVisitorSettings(points=str(points), speed=0.06))
    bench.scheduler.run(15.0, until=lambda: dict(visitor.health.values).get("last"))
    true_error = 1000 * math.dist(tool_end(DESCRIPTION, LEFT, bench.pose), (-0.03, 0.03, -0.078))
    reported = float(dict(visitor.health.values)["last"].split("error ")[1].split()[0])
    assert least <= reported <= most
    assert reported == approx(true_error, abs=0.3)
