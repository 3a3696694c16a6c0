"""Real processes die, and strangers publish, in the middle of a task."""

import json
import math
import signal

import numpy as np
import pytest

from lapsim_ros.core import topics
from lapsim_ros.core.types.basics import ZERO_JOINTS, Side
from lapsim_ros.core.types.commands import ToolCommand
from lapsim_ros.core.types.health import Level
from lapsim_ros.core.types.keys import Speed, keys_to_joy
from lapsim_ros.core.types.task import Phase

pytestmark = pytest.mark.graph


def is_steered(scene):
    return scene.directive.motion_allowed and any(scene.tool(side).command.valid for side in Side)


class Saboteur:
    def __init__(self, ros, run):
        self.ros, self.run = ros, run
        self.diagnostics = ros.collect(topics.DIAGNOSTICS)
        self.scenes = ros.collect(topics.SCENE)

    def reports(self, node):
        return [r for message in self.diagnostics for r in message.reports if r.node == node]

    def kill(self, node, *, tools_hold=False):
        """Hang a node until it is named, kill it, and wait for the next one to report."""
        ros = self.ros
        # Only a node that the referee has heard can be missed. It hears all before an attempt.
        self.diagnostics.clear()
        ros.wait_for(lambda: len(self.reports(node)) >= 2)
        victim = self.run.process.nodes()[node]
        victim.send_signal(signal.SIGSTOP)
        try:
            self.diagnostics.clear()
            ros.wait_for(lambda: any(r.level is Level.STALE for r in self.reports(node)))
            if tools_hold:
                self.expect_hold()
        finally:
            victim.kill()
        ros.wait_for(lambda: f"{node} died" in self.run.process.output())
        self.diagnostics.clear()
        ros.wait_for(lambda: any(r.level is not Level.STALE for r in self.reports(node)))

    def expect_hold(self):
        # The referee can be named before the simulator's own patience with it ends.
        self.ros.wait_for(lambda: self.scenes and not is_steered(self.scenes[-1]))
        self.scenes.clear()
        self.ros.wait_for(lambda: len(self.scenes) > 20)
        assert len({(s.left.setpoint, s.right.setpoint) for s in self.scenes}) == 1

    def expect_steering(self):
        self.scenes.clear()
        self.ros.wait_for(lambda: len({scene.left.setpoint for scene in self.scenes}) > 10)


@pytest.mark.slow
def test_the_attempt_survives_the_nodes_that_hold_none_of_it_and_a_second_publisher(ros, trainer):
    records = ros.collect(topics.CALIBRATION)
    run = trainer("demo", "--task=fls")
    saboteur = Saboteur(ros, run)
    run.wait_for_phase(Phase.RUNNING)
    for node in ("viewer", "recorder", "calibration"):
        saboteur.kill(node)
        saboteur.expect_steering()
    ros.wait_for(lambda: len(records) > 1)  # until then, the mapper has the only copy
    for node in ("command_mapper", "virtual_operator"):
        saboteur.kill(node, tools_hold=True)
        saboteur.expect_steering()

    publisher = ros.ports.publisher(topics.COMMAND[Side.LEFT])
    stranger = ToolCommand(source="stranger", yaw=0.0, pitch=0.0, insertion=0.0, roll=0.0, jaw=0.0)
    ros.ports.every(0.05, lambda: publisher.publish(stranger))
    ros.wait_for(lambda: any("not 'stranger'" in r.message for r in saboteur.reports("simulator")))
    assert ros.call(topics.STOP).success
    assert ros.exit_code(run.process) == 0

    [result] = run.results()
    assert (result["attempt"], result["reason"]) == (1, "stopped on request")
    assert result["counts"]["grasps"] == run.statuses[-1].totals.grasps > 0
    assert "command_mapper is not responding" in run.process.output()


@pytest.mark.slow
def test_a_dead_simulator_or_referee_stops_the_attempt_and_the_next_begins(ros, trainer):
    run = trainer("demo", "--participant=P04")
    saboteur = Saboteur(ros, run)
    for attempt, node in enumerate(("simulator", "referee"), start=1):
        run.wait_for_phase(Phase.RUNNING, attempt=attempt)
        saboteur.kill(node, tools_hold=node == "referee")
    run.wait_until_live(attempt=3)
    saboteur.expect_steering()
    run.process.terminate()
    assert ros.exit_code(run.process) == 0

    results = run.results()
    assert [(r["attempt"], r["outcome"], r["participant"]) for r in results] == [
        (attempt, "STOPPED", "P04") for attempt in (1, 2, 3)
    ]
    for result, node in zip(results, ("simulator", "referee"), strict=False):
        assert node in result["reason"]
        assert result["counts"]["grasps"] > 0
        assert result["active_seconds"] > 0


@pytest.mark.slow
def test_real_hands_work_both_tools_and_the_camera_and_the_tracker_come_back(
    ros, trainer, brisk_hands
):
    hands, states = ros.collect(topics.HANDS), ros.collect(topics.JOINT_STATES)
    run = trainer("run", "--camera", brisk_hands)
    saboteur = Saboteur(ros, run)
    run.wait_until_live()
    least = np.tile([0.03, 0.02, 0.01, 0.0, 0.7], 2)  # yaw, pitch, insertion, roll and jaw
    while not (np.ptp([state.position for state in states], axis=0) >= least).all():
        assert run.status.phase is not Phase.FINISHED
        ros.spin(0.5)
    for node in ("hand_tracker", "camera"):
        saboteur.kill(node, tools_hold=True)
        hands.clear()
        ros.wait_for(lambda: hands and saboteur.scenes[-1].left.command.valid)
    run.process.terminate()
    assert ros.exit_code(run.process) == 0
    [result] = run.results()
    assert (result["task"], result["outcome"]) == ("beginner", "STOPPED")
    assert not result["simulated_operator"]


def test_the_keys_steer_again_after_teleop_and_the_crtk_bridge_die(ros, trainer):
    run = trainer("run", "--input=keyboard", "--crtk", "--without=viewer")
    saboteur = Saboteur(ros, run)
    keys = ros.ports.publisher(topics.KEYS)

    def roll_to_and_fro():
        push = ZERO_JOINTS._replace(roll=math.sin(3 * ros.ports.steady()))
        keys.publish(keys_to_joy(dict.fromkeys(Side, push), Speed.NORMAL, ros.ports.now()))

    ros.ports.every(0.05, roll_to_and_fro)
    run.wait_until_live()
    for node in ("teleop", "crtk_bridge"):
        saboteur.kill(node, tools_hold=node == "teleop")
        saboteur.expect_steering()
    assert run.status.trial.attempt == 1
    run.process.terminate()
    assert ros.exit_code(run.process) == 0


def test_a_visit_begins_again_after_the_point_visitor_dies(ros, trainer, tmp_path):
    points = [{"tool": "left", "position": [x, 0.03, -0.1]} for x in (-0.02, 0.0)]
    (tmp_path / "points.yaml").write_text(json.dumps({"points": points}))
    run = trainer("run", "--points", "points.yaml")
    saboteur = Saboteur(ros, run)
    saboteur.expect_steering()
    saboteur.kill("point_visitor", tools_hold=True)
    assert ros.exit_code(run.process) == 0
    assert "reached 2 of 2 points" in run.process.output()
