import math
from dataclasses import replace

import pytest

from lapsim_ros.core import topics
from lapsim_ros.core.parameters import build
from lapsim_ros.core.types.basics import JOINT_NAMES, Joints, Side
from lapsim_ros.core.types.commands import RigMeasurement, ToolCommand
from lapsim_ros.core.types.directive import Directive
from lapsim_ros.core.types.health import Level
from lapsim_ros.nodes.simulator import SimulatorNode
from lapsim_ros.runtime.scheduler import Scheduler
from lapsim_ros.sim.settings import SimulatorSettings

LEFT, RIGHT = Side
ROLLED = Joints(0.3, 0.7, 0.5, 1.0, 0.5)
GO = Directive(attempt=1, motion_allowed=True, start_seats=(0,))


class Bench:
    def __init__(self, **values):
        self.scheduler = Scheduler()
        self.settings = build(SimulatorSettings, {"grasp": "snap", **values})
        self.node = self.scheduler.add("simulator", SimulatorNode, self.settings)
        self.ports = self.scheduler.ports("test")
        self.run = self.scheduler.run
        self.scenes = self.collect(topics.SCENE)
        self.commands = {side: self.ports.publisher(topics.COMMAND[side]) for side in Side}
        self.direct = self.ports.publisher(topics.DIRECTIVE).publish

    @property
    def health(self):
        return self.node._ports.health

    def collect(self, topic):
        signals = []
        self.ports.subscribe(topic, signals.append)
        return signals

    def send(self, sides=(LEFT, RIGHT), fractions=ROLLED, stamped=True):
        stamp = self.ports.now() - 500 if stamped else 0.0
        for side in sides:
            self.commands[side].publish(ToolCommand.of(fractions, stamp=stamp, source="test"))
        return stamp

    def rolls(self, seconds=0.1):
        """Tell whether the left tool turns while the graph runs on."""
        self.run(0.04)
        before = self.scenes[-1].left.measured.roll
        self.run(seconds)
        return self.scenes[-1].left.measured.roll != before


def test_everything_flows_without_commands():
    bench = Bench()
    published = (topics.DESCRIPTION, topics.JOINT_STATES, topics.SETPOINT[LEFT])
    descriptions, joint_states, setpoints = map(bench.collect, published)
    bench.run(1.001)
    assert [scene.step for scene in bench.scenes] == list(range(1, 61))
    assert len(joint_states) == len(setpoints) == 60
    (description,) = descriptions
    assert joint_states[-1].name == JOINT_NAMES
    assert joint_states[-1].position == (*description.left_neutral, *description.right_neutral)


@pytest.mark.parametrize("stamped", [True, False])
def test_a_pair_of_commands_is_one_step_at_once(stamped):
    bench = Bench()
    setpoints = bench.collect(topics.SETPOINT[RIGHT])
    bench.send(stamped=stamped)
    for _ in range(5):
        bench.run(0.037)
        count = len(bench.scenes)
        bench.send([LEFT], stamped=stamped)
        bench.run(0)
        assert len(bench.scenes) == count
        stamp = bench.send([RIGHT], stamped=stamped)
        bench.run(0)
        assert len(bench.scenes) == count + 1
        assert setpoints[-1].stamp == bench.scenes[-1].left.command.stamp == stamp


def test_one_hand_does_not_wait_for_the_other():
    bench = Bench()
    bench.send([LEFT])
    bench.run(0)
    assert len(bench.scenes) == 1


@pytest.mark.parametrize("rate", [30, 60, 100, 1000])
def test_scenes_keep_their_rate_and_the_time_whatever_the_publisher(rate):
    bench = Bench()
    bench.ports.every(1 / rate, bench.send)
    bench.run(2)
    assert len(bench.scenes) == pytest.approx(120, abs=3)
    assert sum(scene.duration for scene in bench.scenes) == pytest.approx(2, abs=0.03)


def test_a_tool_stops_when_its_command_expires():
    bench = Bench()
    bench.send()
    assert bench.rolls(0.45)
    assert not bench.rolls()
    assert not bench.scenes[-1].left.command.valid


def test_a_refusal_is_explained_in_the_scene_and_on_diagnostics():
    bench = Bench()
    bench.send([LEFT], ROLLED._replace(pitch=math.nan))
    assert not bench.rolls(0.25)
    assert bench.scenes[-1].left.ignored == "pitch is not a finite number; send 0 to 1"
    assert bench.health.level is Level.WARN
    assert "left/command: pitch" in bench.health.message
    bench.run(1)
    assert bench.health.level is Level.OK


def test_tools_wait_for_the_referee_but_show_their_commands():
    bench = Bench(wait_for_referee=True)
    bench.ports.every(1 / 30, bench.send)
    assert not bench.rolls()
    assert bench.scenes[-1].left.command.valid
    bench.direct(GO)
    assert bench.rolls()


@pytest.mark.parametrize(("timeout", "moves"), [(1.5, False), (0, True)])
def test_tools_hold_while_the_referee_is_silent(timeout, moves):
    bench = Bench(referee_timeout=timeout)
    bench.direct(GO)
    bench.run(1.8)
    bench.send()
    assert bench.rolls() is moves
    assert bench.scenes[-1].directive == replace(GO, motion_allowed=moves)
    assert ("referee" in bench.health.message) is not moves
    bench.direct(GO)
    assert bench.rolls()


def test_rates_change_while_it_runs():
    bench = Bench()
    for callback in bench.node._ports.settings_callbacks:
        callback(build(SimulatorSettings, {"max_rates.roll": 0.6}))
    bench.send()
    bench.run(0)
    assert bench.scenes[-1].max_rates.roll == 0.6
    assert bench.scenes[-1].left.measured.roll == pytest.approx(0.01)


def test_a_silent_rig_keeps_its_pose_and_loses_its_setpoint():
    bench = Bench(rig_tools=["left"])
    setpoints, pose = bench.collect(topics.SETPOINT[LEFT]), Joints(-0.3, 0.2, 0.21, 0.0, 0.1)
    measurement = RigMeasurement(valid=True, following=True, joints=pose)
    bench.ports.publisher(topics.MEASURED[LEFT]).publish(measurement)
    bench.run(0.1)
    assert setpoints[-1].valid
    bench.run(0.3)
    assert not setpoints[-1].valid
    assert bench.scenes[-1].left.measured == pose
