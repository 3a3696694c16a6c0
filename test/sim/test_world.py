import math
from dataclasses import replace

import pytest

from lapsim_ros.core.types.basics import Joints, Side
from lapsim_ros.core.types.commands import ToolCommand
from lapsim_ros.core.types.directive import RingReturn
from lapsim_ros.core.types.scene import RingStatus
from lapsim_ros.sim.inputs import StepInputs, ToolInputs
from lapsim_ros.sim.settings import GRASP_MODES, SimulatorSettings
from lapsim_ros.sim.world import World
from support.puppet import LEFT, Puppet, moved

every_mode = pytest.mark.parametrize("grasp", GRASP_MODES)


def seats(scene):
    return [ring.seat for ring in scene.rings]


def test_with_no_referee_the_rings_are_on_the_left_and_the_tools_are_free():
    world = World(SimulatorSettings())
    command = ToolCommand.of(Joints(0.3, 0.7, 0.5, 0.5, 1.0), stamp=12.5, source="lab")
    inputs = StepInputs(physics_steps=16, left=ToolInputs(command=command), simulator_id=7)
    setpoint = world.resolve(inputs)[LEFT]
    scene = world.advance()
    assert (setpoint.stamp, setpoint.source, setpoint.valid) == (12.5, "simulator/7", True)
    assert world.description.to_joints(setpoint.fractions) == pytest.approx(scene.left.setpoint)
    assert scene.left.setpoint != world.description.left_neutral
    assert scene.right.setpoint == world.description.right_neutral
    assert (scene.step, seats(scene)) == (1, [0, 1, 2, 3, 4, 5])


@pytest.mark.parametrize("value", [math.nan, 1.5])
def test_a_bad_command_that_passed_no_gate_moves_nothing(value):
    world = World(SimulatorSettings())
    tool = ToolInputs(command=ToolCommand.of(Joints(0.1, 0.1, 0.1, 0.1, value)))
    scene = world.step(StepInputs(physics_steps=16, left=tool))
    assert scene.left.measured == pytest.approx(world.description.left_neutral)


@every_mode
def test_an_attempt_replays_bit_for_bit_whatever_came_before(grasp):
    puppet = Puppet(grasp)
    puppet.flail(seed=1, seconds=1)
    puppet.direct(attempt=2, motion_allowed=False)
    puppet.wait(0.1)
    first = len(puppet.scenes)
    puppet.direct(motion_allowed=True)
    puppet.flail(seed=2, seconds=2)
    world, recorded = World(puppet.settings), puppet.scenes[first:]
    assert [world.step(StepInputs.of(scene)) for scene in recorded] == recorded
    assert recorded[0].left.tip != recorded[-1].left.tip


@every_mode
def test_a_new_attempt_resets_tools_and_rings(grasp):
    puppet = Puppet(grasp)
    puppet.pick(LEFT, 0)
    puppet.direct(attempt=2, motion_allowed=False, start_seats=(6, 7, 7, 99, -1))
    scene = puppet.step()
    assert seats(scene) == [6, 7]
    assert all(scene.tool(side).measured == puppet.description.neutral(side) for side in Side)


@every_mode
def test_a_pause_freezes_everything_and_leaves_no_trace(grasp):
    paused, unpaused = Puppet(grasp), Puppet(grasp)
    for puppet in (paused, unpaused):
        puppet.flail(seed=3, seconds=0.7)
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
    puppet = Puppet(grasp, seats=(0, 1))
    waiting = RingReturn(number=1, ring=0, seat=1)
    puppet.direct(ring_returns=(waiting, RingReturn(number=2, ring=9, seat=1)))
    puppet.wait(0.3)
    assert seats(puppet.scene) == [0, 1]
    puppet.direct(ring_returns=(waiting, RingReturn(number=3, ring=1, seat=8)))
    puppet.wait(0.3)
    assert [(ring.seat, ring.last_return) for ring in puppet.scene.rings] == [(1, 1), (8, 3)]
    assert math.dist(puppet.ring(1).position, puppet.description.seats[8]) < 0.0005
    puppet.direct(ring_returns=(RingReturn(number=3, ring=1, seat=9),))
    assert seats(puppet.step()) == [1, 8]


@pytest.mark.parametrize("grasp", ["snap", "assisted"])
def test_a_return_never_takes_a_held_ring_even_after_its_release(grasp):
    puppet = Puppet(grasp)
    puppet.pick(LEFT, 0)
    puppet.direct(ring_returns=(RingReturn(number=1, ring=0, seat=8),))
    assert puppet.step().rings[0].status is RingStatus.HELD
    puppet.bring(LEFT, 0, moved(puppet.description.seats[0], z=9))
    puppet.jaw(LEFT, 1.0)
    puppet.wait(0.5)
    assert (puppet.ring().seat, puppet.ring().last_return) == (0, 0)


@every_mode
def test_a_board_may_have_no_rings(grasp):
    puppet = Puppet(grasp, seats=())
    puppet.flail(seed=1, seconds=0.3)
    assert puppet.scene.rings == ()
