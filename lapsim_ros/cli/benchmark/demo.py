"""Play a demo on the virtual clock, and then time its physics, rules and pictures alone."""

import statistics
import time
from contextlib import closing
from typing import NamedTuple

from lapsim_ros.core import topics
from lapsim_ros.core.types.scene import Scene
from lapsim_ros.exercises.catalogue import find_exercise
from lapsim_ros.referee.referee import Referee
from lapsim_ros.runtime import in_process
from lapsim_ros.runtime.plan import Plan
from lapsim_ros.sim.inputs import StepInputs
from lapsim_ros.sim.session import Session
from lapsim_ros.ui.endoscope.view import View
from lapsim_ros.ui.situation import Situation

_PICTURE_SIZE = (640, 480)
_PICTURES = 100


class DemoFigures(NamedTuple):
    """What a demo costs."""

    speed: float  # simulated over real time, of simulator and referee
    picture_ms: float  # the median
    live_seconds: float  # for which the tools could move


def measure_demo(plan: Plan, most_seconds: float) -> DemoFigures:
    """Measure a demo, up to its end or for so many seconds."""
    scenes: list[Scene] = []
    scheduler = in_process.start(plan)
    scheduler.ports("benchmark").subscribe(topics.SCENE, scenes.append)
    scheduler.run(most_seconds)
    scheduler.shut_down()

    exercise = find_exercise(plan.nodes["referee"].task)
    session = Session(plan.nodes["simulator"], exercise)
    referee = Referee(plan.nodes["referee"], exercise, session.setup, scenes[0])
    moving = [scene for scene in scenes if scene.directive.motion_allowed]  # Set-up costs nothing.
    seconds, shown, announced = 0.0, [], 0
    for number, inputs in enumerate([*map(StepInputs.of, moving)]):
        start = time.perf_counter()
        referee.observe(seen := session.step(inputs))
        seconds += time.perf_counter() - start
        if session.model_number != announced:
            announced, model = session.model_number, session.model()
        if number % max(1, len(moving) // _PICTURES) == 0:
            shown.append((seen.scene, seen.objects, model, referee.marks()))

    situation, durations = Situation(description=session.description), []
    with closing(View(situation)) as view:
        for moment in shown:
            situation.scene, situation.objects, situation.model, situation.marks = moment
            start = time.perf_counter()
            view.picture(_PICTURE_SIZE)
            durations.append(time.perf_counter() - start)
    live = sum(scene.duration for scene in moving)
    return DemoFigures(live / seconds, 1000 * statistics.median(durations), live)
