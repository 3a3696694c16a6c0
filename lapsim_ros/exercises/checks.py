"""Refuse before a run starts what an exercise could not be played with."""

import inspect
import re

from lapsim_ros.core.errors import LapsimError, suggest
from lapsim_ros.exercises.exercise import Exercise
from lapsim_ros.sim.exercise_model import free_bodies
from lapsim_ros.sim.mechanics import Setup
from lapsim_ros.sim.settings import SimulatorSettings

_METRIC_NAME = re.compile(r"[a-z][a-z0-9_]*")


def check_hands(exercise: type[Exercise], name: str, hands: str) -> None:
    """Raise `LapsimError` if the exercise needs more hands than are in use."""
    if exercise.needs_both_hands and hands != "both":
        raise LapsimError(f"task '{name}' needs both hands; choose another task, or both hands")


def check_exercise(exercise: type[Exercise], name: str, settings: SimulatorSettings) -> None:
    """Raise `LapsimError` for a grasp mode that it lacks, or if it cannot even be set up."""
    if settings.grasp not in exercise.grasp_modes:
        fix = suggest("", exercise.grasp_modes)
        raise LapsimError(f"task '{name}' cannot be played with --grasp {settings.grasp}; {fix}")
    try:
        trial = exercise(Setup(exercise.describe_box(settings), settings.level, settings.seed))
        for method in (method for method, _ in inspect.getmembers(Exercise, inspect.isroutine)):
            if not callable(getattr(trial, method)):
                raise LapsimError(f"task '{name}' uses the name '{method}' of a method; rename it")
        free_bodies(trial.model())
        metrics = [metric.name for metric in trial.metrics()]
    except LapsimError:
        raise
    except Exception as error:  # noqa: BLE001 - a lab's file may fail in any way
        raise LapsimError(
            f"task '{name}' cannot be set up: {type(error).__name__}: {error}; fix the task file"
        ) from None
    for metric in metrics:
        if not _METRIC_NAME.fullmatch(metric) or metrics.count(metric) > 1:
            raise LapsimError(
                f"task '{name}' has a metric called '{metric}'; "
                "give each its own name, of lower-case letters, digits and _"
            )
