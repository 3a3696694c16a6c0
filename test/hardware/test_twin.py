"""The real simulator as the twin of an emulated left tool, with the right one simulated."""

import math
from dataclasses import replace
from functools import partial

import pytest

from lapsim_ros.core import topics
from lapsim_ros.core.geometry.kinematics import tip_point, tool_points
from lapsim_ros.core.geometry.reach import tool_end
from lapsim_ros.core.types.basics import Side
from lapsim_ros.core.types.choice import TaskChoice
from lapsim_ros.core.types.commands import COMMAND_LIFETIME
from lapsim_ros.core.types.scene import Plant
from lapsim_ros.core.types.servos import BridgeState
from lapsim_ros.learning.settings import PolicySettings
from lapsim_ros.nodes.point_visitor import PointVisitorNode
from lapsim_ros.nodes.policy import PolicyNode
from lapsim_ros.nodes.referee import RefereeNode
from lapsim_ros.nodes.simulator import SimulatorNode
from lapsim_ros.reach.settings import PointVisitorSettings
from lapsim_ros.referee.settings import RefereeSettings
from lapsim_ros.sim.inputs import NO_REFEREE
from lapsim_ros.sim.settings import SimulatorSettings
from support.rig import AWAY, DESCRIPTION, INSERTION, JAW, NEUTRAL, PITCH, YAW, Twin


def test_the_twin_shows_the_rig_and_retry_moves_nothing(make_bench):
    bench = make_bench().start(Twin)
    twin = bench.simulator
    twin.target = NEUTRAL
    bench.place(AWAY)
    bench.run(0.1)
    assert twin.scene.left.measured == pytest.approx(AWAY, abs=0.002)
    assert (twin.scene.left.plant, twin.scene.right.plant) == (Plant.RIG, Plant.KINEMATIC)

    twin.target = None
    bench.run(COMMAND_LIFETIME)
    bench.enable()
    bench.ports.publisher(topics.DIRECTIVE).publish(replace(NO_REFEREE, attempt=2))
    bench.run(0.4)
    assert twin.scene.directive.attempt == 2
    assert bench.pose == pytest.approx(AWAY, abs=0.002)
    twin.target = NEUTRAL
    bench.run(0.8)
    assert bench.pose == pytest.approx(NEUTRAL, abs=0.002)


def test_a_policy_moves_a_rig_only_once_it_is_enabled(make_bench, tmp_path, monkeypatch):
    monkeypatch.setattr("lapsim_ros.nodes.policy._PATIENCE", 60)

    def start_policy(ports):
        SimulatorNode(ports, SimulatorSettings(rig_tools=("left",), wait_for_referee=True))
        bench.scheduler.add("referee", RefereeNode, RefereeSettings(wait_for_calibration=False))
        bench.scheduler.add("policy", PolicyNode, PolicySettings(file=str(tmp_path / "sink.py")))

    (tmp_path / "sink.py").write_text("def act(_): return [0, 0, -0.3, 0, 0] * 2")
    bench, statuses = make_bench(), []
    bench.ports.subscribe(topics.TASK_STATUS, statuses.append)
    bench.start(start_policy).run(0.5)
    assert (bench.torques, bench.pose) == ({False}, pytest.approx(NEUTRAL, abs=0.002))
    assert statuses[-1].phase == "SETUP"  # so no clock runs
    bench.enable().run(0.5)
    assert bench.pose.insertion > NEUTRAL.insertion + 0.004


def test_another_exercise_leaves_the_rig_enabled_and_where_it_is(make_bench):
    bench = make_bench().start(partial(Twin, grasp="assisted"))
    bench.place(AWAY)
    bench.enable()
    choice = TaskChoice(number=1, task="beans", level="practice")
    bench.ports.publisher(topics.CHOICE).publish(choice)
    bench.run(0.5)
    assert bench.simulator.scene.rings == ()
    assert bench.pose == pytest.approx(AWAY, abs=0.002)
    bench.simulator.target = NEUTRAL
    bench.run(0.8)
    assert bench.pose == pytest.approx(NEUTRAL, abs=0.002)


def test_the_board_stops_a_rig_that_is_slower_than_the_simulator(make_bench):
    bench = make_bench(joints={"yaw": {"max_speed": 0.1}}).start(Twin).enable()
    bench.simulator.target = NEUTRAL._replace(yaw=-0.2, insertion=0.28, jaw=0.0)
    bench.run(2.0)
    lowest = min(
        end.z for pose in bench.path for end in tool_points(DESCRIPTION, Side.LEFT, pose).jaw_ends
    )
    assert 0 < lowest - DESCRIPTION.board_top.z < 0.008


@pytest.mark.parametrize(("servo", "joint"), [(YAW, "left_yaw"), (INSERTION, "left_insertion")])
def test_a_jam_is_a_fault_although_the_setpoint_waits_for_the_rig(make_bench, servo, joint):
    bench = make_bench().start(Twin).enable()
    bench.servos.alter(servo, jammed=True)
    bench.simulator.target = AWAY
    state = bench.run_until(BridgeState.FAULT)
    assert state.joint == joint
    assert "following error" in state.reason


def test_a_sequence_of_points_waits_for_the_rig_and_then_runs_on_it(make_bench, tmp_path):
    points = tmp_path / "points.yaml"
    points.write_text("points: [{tool: left, position: [-0.02, 0.01, -0.08]}]")
    bench = make_bench().start(Twin)
    visitor = bench.scheduler.ports("point_visitor")
    PointVisitorNode(visitor, PointVisitorSettings(points=str(points)))
    bench.run(0.3)
    assert "servos" in visitor.health.message
    bench.enable().scheduler.run(15.0, until=lambda: visitor.finished)
    assert visitor.finished
    reached = [tool_end(DESCRIPTION, Side.LEFT, pose) for pose in bench.path]
    assert min(math.dist(point, (-0.02, 0.01, -0.078)) for point in reached) < 0.001


def hiccup(bench):
    bench.servos.alter(PITCH, replies_to_corrupt=12)
    bench.run_until(BridgeState.HOLDING, 0)
    bench.run_until(BridgeState.ENABLED)
    bench.run(0.1)


def test_a_loaded_joint_does_not_sink_from_one_hold_to_the_next(make_bench):
    bench = make_bench().start(Twin).enable()
    bench.servos.alter(INSERTION, sag=20)
    bench.run(0.2)
    before = bench.pose
    for _ in range(3):
        hiccup(bench)
    assert bench.pose.insertion == pytest.approx(before.insertion, abs=5e-5)


def test_a_jaw_keeps_its_squeeze_through_a_hold_and_can_still_open(make_bench):
    bench = make_bench().start(Twin).enable()
    bench.servos.alter(JAW, jammed=True)  # on something between the jaws
    bench.simulator.target = NEUTRAL._replace(jaw=NEUTRAL.jaw - 0.3)
    bench.run(0.3)
    goals = set()
    bench.ports.every(0.01, lambda: goals.add(bench.servos.call(JAW, "get", 116, 4)))
    hiccup(bench)
    assert len(goals) == 1
    bench.servos.alter(JAW, jammed=False)
    bench.simulator.target = NEUTRAL._replace(jaw=NEUTRAL.jaw - 0.1)
    bench.run(0.4)
    assert bench.pose.jaw == pytest.approx(NEUTRAL.jaw - 0.1, abs=0.002)


def test_a_rig_outside_the_workspace_moves_only_slowly_inward(make_bench):
    outside = NEUTRAL._replace(yaw=0.1)
    assert tip_point(DESCRIPTION, Side.LEFT, outside).x < DESCRIPTION.workspace_low.x - 0.02
    bench = make_bench()
    bench.place(outside)
    bench.start(Twin).enable()
    bench.simulator.target = outside._replace(yaw=0.5)
    bench.run(0.4)
    assert bench.pose == pytest.approx(outside, abs=0.002)
    bench.simulator.target = NEUTRAL
    bench.run(0.6)
    assert 0.02 < outside.yaw - bench.pose.yaw < 0.05


def test_a_rig_just_homed_short_of_the_trainers_range_comes_in_slowly(make_bench):
    homed = NEUTRAL._replace(insertion=0.11)  # further from the range than a setpoint may lead
    bench = make_bench()
    bench.place(homed)
    bench.start(Twin).enable()
    bench.simulator.target = NEUTRAL
    bench.run(1.6)
    assert bench.pose.insertion > DESCRIPTION.low.insertion + 0.005
    assert bench.fastest().insertion < 0.015
