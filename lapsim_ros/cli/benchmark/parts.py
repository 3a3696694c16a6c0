"""Time each costly part alone."""

import statistics
import time
from contextlib import closing

from lapsim_ros.cli.benchmark.hold import measure_hold
from lapsim_ros.cli.benchmark.servos import measure_bridge
from lapsim_ros.core import topics
from lapsim_ros.core.types.description import Description
from lapsim_ros.core.types.scene import Scene
from lapsim_ros.exercises.peg_transfer.marks import marks_for
from lapsim_ros.reach.surface import board_surface
from lapsim_ros.reach.uv_table import UvTable
from lapsim_ros.referee.referee import Referee
from lapsim_ros.runtime import in_process
from lapsim_ros.runtime.plan import Plan, make_plan
from lapsim_ros.sim.inputs import StepInputs
from lapsim_ros.sim.session import Session
from lapsim_ros.ui.endoscope.renderer import Endoscope

_LONGEST_DEMO = 120.0  # s
_PICTURE_SIZE = (640, 480)
_PICTURES = 100
_SERVO_SECONDS = 3.0


def measure_parts() -> dict[str, float]:
    """Measure physics and rules, the endoscope, the reach map and the servo bridge."""
    plan = make_plan("demo", {"without": "recorder,viewer"})
    description, scenes = _play_demo(plan)
    return {
        "simulation_speed": _simulation_speed(plan, scenes),
        "endoscope_frame_ms": _endoscope_frame_ms(description, scenes),
        "reach_map_ms": _reach_map_ms(description),
        **measure_bridge(_SERVO_SECONDS),
        **measure_hold(),
    }


def _play_demo(plan: Plan) -> tuple[Description, list[Scene]]:
    descriptions: list[Description] = []
    scenes: list[Scene] = []
    scheduler = in_process.start(plan)
    listener = scheduler.ports("benchmark")
    listener.subscribe(topics.DESCRIPTION, descriptions.append)
    listener.subscribe(topics.SCENE, scenes.append)
    scheduler.run(_LONGEST_DEMO)
    scheduler.shut_down()
    return descriptions[0], scenes


def _simulation_speed(plan: Plan, scenes: list[Scene]) -> float:
    """Return simulated over real time, leaving out the set-up, which costs next to nothing."""
    world = Session(plan.nodes["simulator"])
    referee = Referee(plan.nodes["referee"], world.description, scenes[0])
    moving = [StepInputs.of(scene) for scene in scenes if scene.directive.motion_allowed]
    start = time.perf_counter()
    simulated = 0.0
    for inputs in moving:
        scene = world.step(inputs)
        referee.on_scene(scene)
        simulated += scene.duration
    return simulated / (time.perf_counter() - start)


def _endoscope_frame_ms(description: Description, scenes: list[Scene]) -> float:
    moving = [scene for scene in scenes if scene.directive.motion_allowed]
    durations = []
    with closing(Endoscope(description)) as endoscope:
        for scene in moving[:: max(1, len(moving) // _PICTURES)]:
            start = time.perf_counter()
            endoscope.render(scene, marks_for(scene, (), aids=True), _PICTURE_SIZE)
            durations.append(time.perf_counter() - start)
    return 1000 * statistics.median(durations)


def _reach_map_ms(description: Description) -> float:
    start = time.perf_counter()
    UvTable(board_surface(description))
    return 1000 * (time.perf_counter() - start)
