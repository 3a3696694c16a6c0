"""The real simulator as the twin of an emulated left tool, with the right one simulated."""

from dataclasses import replace

import pytest

from lapsim_ros.geometry.kinematics import tip_point, tool_points
from lapsim_ros.graph import topics
from lapsim_ros.graph.parts.simulator import SimulatorNode
from lapsim_ros.settings.simulator import SimulatorSettings
from lapsim_ros.signals.basics import Side
from lapsim_ros.signals.commands import ToolCommand
from lapsim_ros.signals.scene import Plant
from lapsim_ros.sim.inputs import NO_REFEREE
from support.rig import AWAY, DESCRIPTION, NEUTRAL


class Twin:
    def __init__(self, ports):
        SimulatorNode(
            ports, SimulatorSettings(grasp="snap", rig_tools=("left",), referee_timeout=0)
        )
        self.target, self.scene = None, None
        self._commands = ports.publisher(topics.COMMAND[Side.LEFT])
        ports.subscribe(topics.SCENE, lambda scene: setattr(self, "scene", scene))
        ports.every(1 / 30, self._command)

    def _command(self):
        if self.target:
            self._commands.publish(ToolCommand.of(DESCRIPTION.to_fractions(self.target)))


def test_the_twin_shows_the_rig_and_retry_moves_nothing(make_bench):
    bench = make_bench().start(Twin)
    twin = bench.simulator
    twin.target = NEUTRAL
    bench.place(AWAY)
    bench.run(0.1)
    assert twin.scene.left.measured == pytest.approx(AWAY, abs=0.002)
    assert (twin.scene.left.plant, twin.scene.right.plant) == (Plant.RIG, Plant.KINEMATIC)

    twin.target = None
    bench.enable()
    bench.ports.publisher(topics.DIRECTIVE).publish(replace(NO_REFEREE, attempt=2))
    bench.run(0.4)
    assert twin.scene.directive.attempt == 2
    assert bench.pose == pytest.approx(AWAY, abs=0.002)
    twin.target = NEUTRAL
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
