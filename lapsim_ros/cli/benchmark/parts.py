"""Time each costly part alone."""

import statistics
import time
from contextlib import closing
from functools import partial

from lapsim_ros.cli.benchmark.hold import measure_hold
from lapsim_ros.cli.benchmark.servos import measure_bridge
from lapsim_ros.core import topics
from lapsim_ros.core.types.description import Description
from lapsim_ros.core.types.scene import Scene
from lapsim_ros.exercises.catalogue import find_exercise
from lapsim_ros.reach.surface import board_surface
from lapsim_ros.reach.uv_table import UvTable
from lapsim_ros.referee.referee import Referee
from lapsim_ros.runtime import in_process
from lapsim_ros.runtime.plan import Plan, make_plan
from lapsim_ros.sim.inputs import StepInputs
from lapsim_ros.sim.session import Session
from lapsim_ros.ui.endoscope.view import View
from lapsim_ros.ui.situation import Situation

_LONGEST_DEMO = 120.0  # s
_PICTURE_SIZE = (640, 480)
_PICTURES = 100
_SERVO_SECONDS = 3.0


def measure_parts() -> dict[str, float]:
    """Measure physics and rules, the endoscope, the reach map and the servo bridge."""
    plan = make_plan("demo", {"without": "recorder,viewer"})
    situation, scenes = _play_demo(plan)
    exercise = find_exercise(plan.nodes["referee"].task)
    session = Session(plan.nodes["simulator"], exercise)
    referee = Referee(plan.nodes["referee"], exercise, session.setup, scenes[0])
    moving = [scene for scene in scenes if scene.directive.motion_allowed]  # Set-up costs nothing.
    return {
        "simulation_speed": _simulation_speed(session, referee, moving),
        "endoscope_frame_ms": _endoscope_frame_ms(situation, moving),
        "reach_map_ms": _reach_map_ms(session.description),
        **measure_bridge(_SERVO_SECONDS),
        **measure_hold(),
    }


def _play_demo(plan: Plan) -> tuple[Situation, list[Scene]]:
    situation = Situation()
    scenes: list[Scene] = []
    scheduler = in_process.start(plan)
    listener = scheduler.ports("benchmark")
    listener.subscribe(topics.DESCRIPTION, partial(setattr, situation, "description"))
    listener.subscribe(topics.SCENE_MODEL, partial(setattr, situation, "model"))
    listener.subscribe(topics.SCENE, scenes.append)
    scheduler.run(_LONGEST_DEMO)
    scheduler.shut_down()
    return situation, scenes


def _simulation_speed(session: Session, referee: Referee, scenes: list[Scene]) -> float:
    """Return simulated over real time."""
    moving = [StepInputs.of(scene) for scene in scenes]
    start = time.perf_counter()
    for inputs in moving:
        referee.observe(session.step(inputs))
    return sum(scene.duration for scene in scenes) / (time.perf_counter() - start)


def _endoscope_frame_ms(situation: Situation, scenes: list[Scene]) -> float:
    durations = []
    with closing(View(situation)) as view:
        for scene in scenes[:: max(1, len(scenes) // _PICTURES)]:
            situation.scene, start = scene, time.perf_counter()
            view.picture(_PICTURE_SIZE)
            durations.append(time.perf_counter() - start)
    return 1000 * statistics.median(durations)


def _reach_map_ms(description: Description) -> float:
    start = time.perf_counter()
    UvTable(board_surface(description))
    return 1000 * (time.perf_counter() - start)
