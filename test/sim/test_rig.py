"""A tool whose measured pose comes from a rig."""

import itertools
import math

import pytest

from lapsim_ros.core.geometry.kinematics import pose_for_tip, tip_point
from lapsim_ros.core.types.basics import Joints, Point
from lapsim_ros.core.types.commands import RigMeasurement
from lapsim_ros.core.types.scene import Limit, Plant
from lapsim_ros.exercises.peg_transfer.exercise import PegTransfer
from lapsim_ros.sim.inputs import StepInputs
from lapsim_ros.sim.resolver import HOMING_RATES, LEASH
from lapsim_ros.sim.session import Session
from lapsim_ros.sim.settings import GRASP_MODES
from support.scripted_world import HANDOFF, LEFT, RIGHT, ScriptedWorld


class Rigged(ScriptedWorld):
    """The left tool is a rig that, while it follows, closes half its error in each step."""

    def __init__(self, grasp="snap"):
        self.stuck = False
        super().__init__(grasp, rig_tools=["left"])

    def stand(self, pose, *, following):
        self.rigs[LEFT] = RigMeasurement(valid=True, following=following, joints=pose)

    def step(self, physics_steps=16):
        scene, rig = super().step(physics_steps), self.rigs[LEFT]
        if rig.following and not self.stuck:
            spans = zip(rig.joints, scene.left.setpoint, strict=True)
            self.stand(Joints(*((a + b) / 2 for a, b in spans)), following=True)
        return scene


def tip_at(scripted, point, side=LEFT):
    return pose_for_tip(scripted.description, side, point, jaw=0.2)


def test_there_is_no_setpoint_without_a_measurement():
    scripted = Rigged()
    assert (scripted.setpoints[LEFT].valid, scripted.setpoints[RIGHT].valid) == (False, True)
    assert (scripted.scene.left.plant, scripted.scene.left.limits) == (Plant.RIG, (Limit.RIG,))


@pytest.mark.parametrize("motion_allowed", [True, False])
def test_a_rig_that_does_not_follow_drags_its_setpoint_along(motion_allowed):
    scripted = Rigged()
    scripted.direct(motion_allowed=motion_allowed)
    for x in (-0.03, -0.02):
        pose = tip_at(scripted, Point(x, 0.03, -0.08))
        scripted.stand(pose, following=False)
        tool = scripted.step().left
        assert tool.setpoint == tool.measured == pose
        assert scripted.setpoints[LEFT].valid


def test_a_reset_does_not_teleport_a_rig():
    scripted = Rigged()
    scripted.targets[LEFT] = pose = tip_at(scripted, Point(-0.03, 0.02, -0.085))
    scripted.stand(pose, following=True)
    scripted.wait(0.1)
    scripted.direct(attempt=2, motion_allowed=False)
    assert scripted.step().left.setpoint == pytest.approx(pose)


def test_the_setpoint_waits_for_a_rig_that_lags():
    scripted = Rigged()
    start = scripted.description.left_neutral
    scripted.stand(start, following=True)
    scripted.stuck = True
    scripted.targets[LEFT] = start._replace(insertion=0.22)
    scripted.wait(0.5)
    assert scripted.scene.left.setpoint.insertion == pytest.approx(0.2 + LEASH.insertion)
    assert scripted.scene.left.limits == (Limit.RIG,)


@pytest.mark.parametrize("tip", [Point(-0.075, 0.0, -0.02), Point(-0.06, 0.07, -0.1)])
def test_a_rig_outside_the_workspace_only_moves_slowly_inward(tip):
    scripted = Rigged()
    description, start = scripted.description, tip_at(scripted, tip)
    scripted.stand(start, following=True)
    scripted.targets[LEFT] = start._replace(yaw=0.3)
    scripted.wait(0.5)
    assert scripted.scene.left.tip.x >= tip.x - 1e-4
    scripted.targets[LEFT] = description.left_neutral
    scripted.wait(5)
    for before, after in itertools.pairwise(scene.left.setpoint for scene in scripted.scenes[1:]):
        if tip_point(description, LEFT, before).x < -0.053:
            speeds = [abs(a - b) * 60 for a, b in zip(before, after, strict=True)]
            assert all(
                speed <= most + 1e-9 for speed, most in zip(speeds, HOMING_RATES, strict=True)
            )
    assert scripted.scene.left.measured == pytest.approx(description.left_neutral)


def test_the_other_tool_keeps_clear_of_where_a_rig_really_is():
    scripted = Rigged()
    pose = tip_at(scripted, HANDOFF)
    scripted.stand(pose, following=True)
    scripted.stuck = True
    scripted.targets[LEFT] = pose._replace(yaw=0.0)
    scripted.targets[RIGHT] = tip_at(scripted, HANDOFF, RIGHT)
    scripted.wait(1)
    assert scripted.scene.right.limits == (Limit.OTHER_TOOL,)
    assert math.dist(scripted.scene.left.tip, scripted.scene.right.tip) >= 0.006


@pytest.mark.parametrize("grasp", GRASP_MODES)
def test_a_ring_follows_real_jaws_that_close_right_through_it(grasp):
    scripted = Rigged(grasp)
    scripted.stand(scripted.description.left_neutral, following=True)
    (scripted.grip if grasp == "friction" else scripted.pick)(LEFT, 2)
    scripted.wait(0.3)
    tool, ring = scripted.scene.left, scripted.ring(2)
    assert tool.measured.jaw == pytest.approx(0, abs=1e-6)
    assert ring.holders == (LEFT,)
    assert math.dist(ring.position, tool.contact) < 0.009 < ring.position.z + 0.110
    world = Session(scripted.settings, PegTransfer)
    assert [world.step(StepInputs.of(scene)).scene for scene in scripted.scenes] == scripted.scenes
