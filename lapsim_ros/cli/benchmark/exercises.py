"""Measure the exercises with cloth or thread."""

import sys
import tempfile
from pathlib import Path

from lapsim_ros.cli.benchmark.demo import measure_demo
from lapsim_ros.cli.benchmark.graph import PEG_TRANSFER, measure_task
from lapsim_ros.exercises.catalogue import BUILT_IN, find_exercise
from lapsim_ros.exercises.deformable.exercise import DeformableExercise
from lapsim_ros.recording.run_folder import BAG_FOLDER
from lapsim_ros.runtime.plan import make_plan

_LONGEST_DEMO = 600.0  # s


def deformable_tasks() -> list[str]:
    """Return the names of those in the catalogue."""
    return [task for task in BUILT_IN if issubclass(find_exercise(task), DeformableExercise)]


def measure_exercise(task: str) -> dict[str, float]:
    """Return the speed, a picture's time and the bag's size, over a steady operator's demo."""
    with tempfile.TemporaryDirectory() as out:
        options = {"task": task, "operator": "steady", "without": "viewer", "out": out}
        demo = measure_demo(make_plan("demo", options), _LONGEST_DEMO)
        size = sum(file.stat().st_size for file in Path(out, BAG_FOLDER).iterdir())
    return {
        f"{task}_simulation_speed": demo.speed,
        f"{task}_endoscope_frame_ms": demo.picture_ms,
        f"{task}_bag_mb_per_minute": size / 1e6 / (demo.live_seconds / 60),
    }


def measure_latencies(
    video: Path, seconds: float, detector: str, tasks: list[str], *, window: bool
) -> dict[str, float]:
    """Return each task's median time from capture to setpoint, over that of peg transfer."""
    times = {}
    for task in (PEG_TRANSFER, *tasks):
        print(f"{task}: calibration, then {seconds:g} s LIVE", file=sys.stderr)
        figures, _ = measure_task(video, seconds, detector, task, window=window)
        times[task] = figures["frame_to_setpoint_ms"]
    return {f"{task}_latency_ratio": times[task] / times[PEG_TRANSFER] for task in tasks}
