"""Measure the simulator over a demo run in each grasp mode, for docs/reference/performance.md."""

import itertools
import math
import sys
import time

from lapsim_ros.core import topics
from lapsim_ros.core.types.scene import Scene
from lapsim_ros.exercises.catalogue import find_exercise
from lapsim_ros.referee.referee import Referee
from lapsim_ros.runtime import in_process
from lapsim_ros.runtime.plan import Plan, make_plan
from lapsim_ros.sim.inputs import StepInputs
from lapsim_ros.sim.session import Session
from lapsim_ros.sim.settings import GRASP_MODES

_LONGEST_DEMO = 330.0  # s


def _play(plan: Plan) -> list[Scene]:
    scenes: list[Scene] = []
    scheduler = in_process.start(plan)
    scheduler.ports("listener").subscribe(topics.SCENE, scenes.append)
    scheduler.run(_LONGEST_DEMO)
    scheduler.shut_down()
    return scenes


def _measure(grasp: str) -> str:
    operator = "steady" if grasp == "friction" else "human"
    options = {"task": "fls", "grasp": grasp, "operator": operator, "without": "recorder,viewer"}
    plan = make_plan("demo", options)
    scenes = _play(plan)
    moving = [scene for scene in scenes if scene.directive.motion_allowed]
    exercise = find_exercise("fls")
    session = Session(plan.nodes["simulator"], exercise)
    referee = Referee(plan.nodes["referee"], exercise, session.setup, scenes[0])
    cpu_seconds, identical = 0.0, True
    for scene in moving:
        inputs, start = StepInputs.of(scene), time.process_time()
        again = session.step(inputs)
        referee.observe(again)
        cpu_seconds += time.process_time() - start
        identical &= again.scene == scene
    seconds = sum(scene.duration for scene in moving)
    leap = max(
        math.dist(old.position, new.position)
        for before, after in itertools.pairwise(moving)
        for old, new in zip(before.rings, after.rings, strict=True)
        if old.last_return == new.last_return
    )
    return (
        f"{grasp}: {seconds:.0f} s at {seconds / cpu_seconds:.1f} times real time; a ring moves "
        f"{leap * 1000:.1f} mm in a step at most; the replay is identical: {identical}"
    )


if __name__ == "__main__":
    for mode in sys.argv[1:] or GRASP_MODES:
        print(_measure(mode), flush=True)
