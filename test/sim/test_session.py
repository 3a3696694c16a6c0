import math
from dataclasses import replace

import pytest

from lapsim_ros.core.types.basics import Joints, Side
from lapsim_ros.core.types.commands import ToolCommand
from lapsim_ros.core.types.directive import RingReturn
from lapsim_ros.core.types.scene import RingStatus
from lapsim_ros.exercises.peg_transfer.exercise import PegTransfer
from lapsim_ros.sim.inputs import StepInputs, ToolInputs
from lapsim_ros.sim.session import Session
from lapsim_ros.sim.settings import GRASP_MODES, SimulatorSettings
from support.scripted_world import LEFT, ScriptedWorld, moved

every_mode = pytest.mark.parametrize("grasp", GRASP_MODES)


def seats(scene):
    return [ring.seat for ring in scene.rings]


def test_with_no_referee_the_rings_are_on_the_left_and_the_tools_are_free():
    world = Session(SimulatorSettings(), PegTransfer)
    command = ToolCommand.of(Joints(0.3, 0.7, 0.5, 0.5, 1.0), stamp=12.5, source="lab")
    inputs = StepInputs(physics_steps=16, left=ToolInputs(command=command), simulator_id=7)
    sent = {}
    scene = world.step(inputs, sent.__setitem__).scene
    setpoint = sent[LEFT]
    assert (setpoint.stamp, setpoint.source, setpoint.valid) == (12.5, "simulator/7", True)
    assert world.description.to_joints(setpoint.fractions) == pytest.approx(scene.left.setpoint)
    assert scene.left.setpoint != world.description.left_neutral
    assert scene.right.setpoint == world.description.right_neutral
    assert (scene.step, seats(scene)) == (1, [0, 1, 2, 3, 4, 5])


@pytest.mark.parametrize("value", [math.nan, 1.5])
def test_a_bad_command_that_passed_no_gate_moves_nothing(value):
    world = Session(SimulatorSettings(), PegTransfer)
    tool = ToolInputs(command=ToolCommand.of(Joints(0.1, 0.1, 0.1, 0.1, value)))
    scene = world.step(StepInputs(physics_steps=16, left=tool)).scene
    assert scene.left.measured == pytest.approx(world.description.left_neutral)


@every_mode
def test_an_attempt_replays_bit_for_bit_whatever_came_before(grasp):
    scripted = ScriptedWorld(grasp)
    scripted.flail(seed=1, seconds=1)
    scripted.direct(attempt=2, motion_allowed=False)
    scripted.wait(0.1)
    first = len(scripted.scenes)
    scripted.direct(motion_allowed=True)
    scripted.flail(seed=2, seconds=2)
    world, recorded = Session(scripted.settings, PegTransfer), scripted.scenes[first:]
    assert [world.step(StepInputs.of(scene)).scene for scene in recorded] == recorded
    assert recorded[0].left.tip != recorded[-1].left.tip


@every_mode
def test_a_new_attempt_resets_tools_and_rings(grasp):
    scripted = ScriptedWorld(grasp)
    scripted.pick(LEFT, 0)
    scripted.direct(attempt=2, motion_allowed=False, start_seats=(6, 7, 7, 99, -1))
    scene = scripted.step()
    assert seats(scene) == [6, 7]
    assert all(scene.tool(side).measured == scripted.description.neutral(side) for side in Side)


@every_mode
def test_a_pause_freezes_everything_and_leaves_no_trace(grasp):
    paused, unpaused = ScriptedWorld(grasp), ScriptedWorld(grasp)
    for scripted in (paused, unpaused):
        scripted.flail(seed=3, seconds=0.7)
    before = paused.scene
    paused.direct(motion_allowed=False)
    paused.wait(0.5)
    assert (paused.scene.rings, paused.scene.left.tip) == (before.rings, before.left.tip)
    assert paused.scene.left.command.valid
    assert paused.setpoints[LEFT].valid
    paused.direct(motion_allowed=True)
    assert replace(paused.step(), step=0) == replace(unpaused.step(), step=0)


@every_mode
def test_a_return_is_applied_once_and_waits_for_a_free_seat(grasp):
    scripted = ScriptedWorld(grasp, seats=(0, 1))
    waiting = RingReturn(number=1, ring=0, seat=1)
    scripted.direct(ring_returns=(waiting, RingReturn(number=2, ring=9, seat=1)))
    scripted.wait(0.3)
    assert seats(scripted.scene) == [0, 1]
    scripted.direct(ring_returns=(waiting, RingReturn(number=3, ring=1, seat=8)))
    scripted.wait(0.3)
    assert [(ring.seat, ring.last_return) for ring in scripted.scene.rings] == [(1, 1), (8, 3)]
    assert math.dist(scripted.ring(1).position, scripted.description.seats[8]) < 0.0005
    scripted.direct(ring_returns=(RingReturn(number=3, ring=1, seat=9),))
    assert seats(scripted.step()) == [1, 8]


@pytest.mark.parametrize("grasp", ["snap", "assisted"])
def test_a_return_never_takes_a_held_ring_even_after_its_release(grasp):
    scripted = ScriptedWorld(grasp)
    scripted.pick(LEFT, 0)
    scripted.direct(ring_returns=(RingReturn(number=1, ring=0, seat=8),))
    assert scripted.step().rings[0].status is RingStatus.HELD
    scripted.bring(LEFT, 0, moved(scripted.description.seats[0], z=9))
    scripted.jaw(LEFT, 1.0)
    scripted.wait(0.5)
    assert (scripted.ring().seat, scripted.ring().last_return) == (0, 0)


@every_mode
def test_a_board_may_have_no_rings(grasp):
    scripted = ScriptedWorld(grasp, seats=())
    scripted.flail(seed=1, seconds=0.3)
    assert scripted.scene.rings == ()
