import math

import pytest

from lapsim_ros.control.teleop_settings import TeleopSettings
from lapsim_ros.core import topics
from lapsim_ros.core.types.basics import ZERO_JOINTS, Side
from lapsim_ros.core.types.keys import Speed, keys_to_joy
from lapsim_ros.core.types.scene import Limit
from lapsim_ros.core.types.standard import Joy
from lapsim_ros.nodes.simulator import SimulatorNode
from lapsim_ros.nodes.teleop import TeleopNode
from lapsim_ros.runtime.heartbeat_monitor import HeartbeatMonitor
from lapsim_ros.runtime.scheduler import Scheduler
from lapsim_ros.sim.settings import SimulatorSettings


class Graph:
    def __init__(self, device):
        self.scheduler = Scheduler()
        self.scheduler.add("simulator", SimulatorNode, SimulatorSettings(grasp="snap"))
        self.scheduler.add("teleop", TeleopNode, TeleopSettings(device=device))
        self.probe, self.scenes = self.scheduler.ports("probe"), []
        self.probe.subscribe(topics.SCENE, self.scenes.append)
        self.monitor = HeartbeatMonitor(self.probe)
        self.scheduler.run(0.1)

    def send(self, topic, joy, seconds):
        publisher = self.probe.publisher(topic)
        for _ in range(round(30 * seconds)):
            publisher.publish(joy)
            self.scheduler.run(1 / 30)
        return self.scenes[-1]

    def warnings(self):
        return " ".join(report.message for report in self.monitor.problems())


def keys(speed=Speed.NORMAL, **left):
    return keys_to_joy({Side.LEFT: ZERO_JOINTS._replace(**left), Side.RIGHT: ZERO_JOINTS}, speed, 0)


def test_keys_move_one_tool_and_both_are_commanded_with_one_stamp(description):
    scene = Graph("keyboard").send(topics.KEYS, keys(Speed.FINE, pitch=-1), 1)
    moved = scene.left.setpoint.pitch - description.left_neutral.pitch
    assert moved == pytest.approx(-0.35 * math.radians(22), rel=0.05)
    assert scene.right.setpoint == pytest.approx(description.right_neutral)
    assert scene.left.command.source == scene.right.command.source == "keyboard"
    assert scene.left.command.stamp == scene.right.command.stamp > 0


def test_a_tool_leaves_the_board_as_soon_as_it_is_asked_to():
    graph = Graph("keyboard")
    down = graph.send(topics.KEYS, keys(Speed.FAST, insertion=1), 1.5).left
    assert set(down.limits) - {Limit.RATE}
    up = graph.send(topics.KEYS, keys(insertion=-1), 0.1).left
    assert down.setpoint.insertion - up.setpoint.insertion > 0.002


def test_an_unplugged_gamepad_holds_the_tools_and_is_reported():
    graph = Graph("gamepad")
    graph.send(topics.JOY, Joy(axes=(0, 0, 0, -0.5, 0, -1), buttons=(0,) * 15), 0.5)
    graph.scheduler.run(0.5)
    held = graph.scenes[-1].right
    graph.scheduler.run(3.5)
    assert graph.scenes[-1].right.setpoint == pytest.approx(held.setpoint)
    assert (held.setpoint.jaw, held.command.valid, held.command.source) == (0, True, "gamepad")
    assert "no gamepad" in graph.warnings()


@pytest.mark.parametrize("axes", [(1.0,), (math.nan,) * 10, (5.0,) * 10])
def test_malformed_keys_move_nothing(description, axes):
    graph = Graph("keyboard")
    scene = graph.send(topics.KEYS, Joy(axes=axes), 0.6)
    assert scene.left.setpoint == pytest.approx(description.left_neutral)
    assert "10 axes" in graph.warnings()
