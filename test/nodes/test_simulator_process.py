import pytest

from lapsim_ros.core import topics
from lapsim_ros.core.types.basics import Joints, Side
from lapsim_ros.core.types.commands import ToolCommand
from lapsim_ros.core.types.directive import Directive
from lapsim_ros.exercises.peg_transfer.exercise import PegTransfer
from lapsim_ros.sim.inputs import StepInputs
from lapsim_ros.sim.session import Session
from lapsim_ros.sim.settings import SimulatorSettings


@pytest.mark.graph
def test_the_process_follows_commands_replays_exactly_and_restarts_under_a_new_id(ros):
    scenes = ros.collect(topics.SCENE)
    commands = ros.ports.publisher(topics.COMMAND[Side.LEFT])
    process = ros.node("simulator", {"rate": 50, "wait_for_referee": True, "referee_timeout": 0})
    ros.wait_for(lambda: scenes)
    directives = ros.ports.publisher(topics.DIRECTIVE)
    directives.publish(Directive(attempt=1, motion_allowed=True, start_seats=(0, 1)))
    ros.wait_for(lambda: scenes[-1].directive.attempt)
    ros.ports.every(0.03, lambda: commands.publish(ToolCommand.of(Joints(0.3, 0.7, 0.9, 0.6, 1))))
    ros.wait_for(lambda: scenes[-1].left.measured.jaw > 1.0 and scenes[-1].contacts)
    world = Session(SimulatorSettings(), PegTransfer)
    replayed = [world.step(StepInputs.of(scene)).scene for scene in scenes]
    assert replayed == scenes

    process.terminate()
    assert ros.exit_code(process) == 0
    ros.node("simulator")
    ros.wait_for(lambda: scenes[-1].simulator_id != scenes[0].simulator_id)
