"""Emulated leader arms, moved as by hand, steer the simulator."""

import math

import pytest
from pytest import approx  # noqa: PT013

from lapsim_ros.control.leader_settings import LeaderSettings
from lapsim_ros.core import topics
from lapsim_ros.core.errors import LapsimError
from lapsim_ros.core.geometry.reach import tool_end
from lapsim_ros.core.types.basics import Point, Side
from lapsim_ros.core.types.directive import Directive
from lapsim_ros.core.types.standard import Bool
from lapsim_ros.hardware import serial_port
from lapsim_ros.hardware.so101.kinematics import solve
from lapsim_ros.nodes.leader import LeaderNode
from lapsim_ros.nodes.simulator import SimulatorNode
from lapsim_ros.runtime.heartbeat_monitor import HeartbeatMonitor
from lapsim_ros.runtime.plan import make_plan
from lapsim_ros.sim.settings import SimulatorSettings
from support.arms import PAN, ArmBench, arms
from support.rig import DESCRIPTION, Twin, write_rig

LEFT, RIGHT = Side


class Leaders(ArmBench):
    def hold(self, right=0.0, ahead=0.0, up=0.0, roll=0.0, trigger=0.5):
        """Put the left leader's handle somewhere, relative to where it began."""
        angles = solve(Point(0.22 + ahead, -right, 0.06 + up), 0.6)
        self.place_arm(
            LEFT, angles._replace(wrist_roll=roll + angles.shoulder_pan, gripper=trigger)
        )
        self.run(0.5)
        return self

    def lead(self, scheduler):
        self.scheduler, self.scenes = scheduler, []
        self.probe = scheduler.ports("onlooker")
        self.probe.subscribe(topics.SCENE, self.scenes.append)
        self.monitor = HeartbeatMonitor(self.probe)
        self.hold()
        scheduler.add("leader", LeaderNode, LeaderSettings(file=str(self.file)))
        return self.hold()

    def moved(self, side=LEFT):
        """Millimetres that a tool's end has gone from neutral."""
        poses = self.scenes[-1].tool(side).setpoint, DESCRIPTION.neutral(side)
        now, then = (tool_end(DESCRIPTION, side, pose) for pose in poses)
        return approx([1000 * (a - b) for a, b in zip(now, then, strict=True)], abs=0.5)


@pytest.fixture(autouse=True)
def _patient_port(monkeypatch):
    monkeypatch.setattr(serial_port, "_REPLY_MARGIN", 10.0)


@pytest.fixture
def leaders(tmp_path):
    with Leaders(tmp_path, arms(role="leader")) as bench:
        settings = SimulatorSettings(grasp="snap", referee_timeout=0)
        bench.scheduler.add("simulator", SimulatorNode, settings)
        yield bench.lead(bench.scheduler)


def test_a_tool_moves_half_as_far_as_its_leader_and_nothing_is_written(leaders):
    assert leaders.moved() == [0, 0, 0]
    leaders.hold(right=-0.02, ahead=0.01, up=-0.03, roll=0.4, trigger=0.0)
    assert (leaders.moved(), leaders.moved(RIGHT)) == ([-10, 5, -15], [0, 0, 0])
    tool = leaders.scenes[-1].left
    assert (tool.setpoint.roll, tool.command.jaw) == (approx(0.4, abs=0.01), 0.0)
    assert tool.command.source == "leader"
    assert leaders.hold(trigger=1.3).scenes[-1].left.command.jaw == 1.0
    assert leaders.torques == {False}
    assert not any(leaders.servos.look("written").values())


def test_the_clutch_frees_the_leader_and_keeps_the_jaws_shut(leaders):
    clutch = leaders.probe.publisher(topics.CLUTCH)
    leaders.hold(up=-0.02, trigger=0.0)
    clutch.publish(Bool(True))
    leaders.hold(right=0.05, up=0.04, trigger=1.2)
    clutch.publish(Bool(False))
    leaders.run(0.3)
    assert (leaders.moved(), leaders.scenes[-1].left.command.jaw) == ([0, 0, -10], 0.0)
    assert leaders.hold(right=0.03, up=0.04).moved() == [-10, 0, -10]


def test_the_roll_goes_on_where_the_encoders_turn_ends(leaders):
    clutch = leaders.probe.publisher(topics.CLUTCH)
    clutch.publish(Bool(True))
    leaders.hold(roll=3.0)
    clutch.publish(Bool(False))
    leaders.run(0.1)
    assert leaders.hold(roll=3.3).scenes[-1].left.setpoint.roll == approx(0.3, abs=0.01)


def test_a_pause_and_a_retry_make_no_tool_leap(leaders):
    directives = leaders.probe.publisher(topics.DIRECTIVE)
    directives.publish(Directive(motion_allowed=False))
    leaders.run(0.1)
    leaders.hold(up=-0.04)
    directives.publish(Directive(motion_allowed=True))
    assert leaders.hold(up=-0.04).moved() == [0, 0, 0]
    assert leaders.hold(up=-0.06).moved() == [0, 0, -10]
    directives.publish(Directive(attempt=2, motion_allowed=False))
    leaders.run(0.05)
    directives.publish(Directive(attempt=2, motion_allowed=True))
    assert leaders.hold(up=-0.06).moved() == [0, 0, 0]


def test_an_unplugged_leader_holds_its_tool_and_is_taken_up_again(leaders):
    leaders.servos.unplug()
    leaders.hold(up=-0.04).run(1.0)
    assert [leaders.scenes[-1].tool(side).command.valid for side in Side] == [False, True]
    assert leaders.servos.port in leaders.monitor.problems()[0].message
    leaders.servos.plug()
    leaders.run(2.0)
    assert (leaders.moved(), leaders.monitor.problems()) == ([0, 0, 0], [])
    assert leaders.hold(up=-0.06).moved() == [0, 0, -10]


def test_a_leader_with_torque_is_reported(leaders):
    leaders.servos.call(PAN, "put", 40, 1, 1)
    leaders.run(1.1)
    assert "left_shoulder_pan has torque" in leaders.monitor.problems()[0].message


def test_one_leader_steers_one_follower_only_from_when_it_follows(tmp_path):
    (tmp_path / "leaders").mkdir()
    with (
        ArmBench(tmp_path, arms(sides=[LEFT])) as follower,
        Leaders(tmp_path / "leaders", arms(sides=[LEFT], role="leader")) as leader,
    ):
        leader.lead(follower.start(Twin).scheduler).hold(right=-0.06)
        start = tool_end(DESCRIPTION, LEFT, follower.pose)
        follower.enable()
        leader.hold(right=-0.06, up=-0.03).run(1.0)
        end = tool_end(DESCRIPTION, LEFT, follower.pose)
        follower.scheduler.shut_down()
    assert math.dist(end[:2], start[:2]) < 0.003
    assert end.z - start.z == approx(-0.015, abs=0.001)


@pytest.mark.parametrize(
    ("options", "message"),
    [
        ({}, "no leader arms are named"),
        ({"leaders": "config/rigs/feetech_emulated.yaml"}, "the left tool is no SO-101"),
        ({"leaders": "leaders.yaml", "rig": "rig.yaml"}, "both name the port"),
        ({"leaders": "rig.yaml"}, "these are followers"),
        ({"input": "keyboard", "rig": "leaders.yaml"}, "leader arms, which get no torque"),
    ],
)
def test_a_mistake_is_refused_before_any_node_starts(tmp_path, monkeypatch, options, message):
    monkeypatch.chdir(tmp_path)
    entries = arms(tool={"port": str(tmp_path / "tty")}, sides=[LEFT])
    write_rig(tmp_path, entries | {"role": "leader"}).rename("leaders.yaml")
    write_rig(tmp_path, entries)
    with pytest.raises(LapsimError, match=message):
        make_plan("run", {"input": "leader", **options})
