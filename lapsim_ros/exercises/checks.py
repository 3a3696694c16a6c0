"""Refuse before a run starts what an exercise could not be played with."""

import inspect
from collections.abc import Collection
from numbers import Real

from lapsim_ros.core.errors import LapsimError, suggest
from lapsim_ros.core.task_files import each, errors_as_one_line
from lapsim_ros.core.types.scoring import Circle, Metric, Tint
from lapsim_ros.exercises.exercise import Exercise
from lapsim_ros.sim.exercise_model import free_bodies, parse
from lapsim_ros.sim.mechanics import Setup
from lapsim_ros.sim.settings import LEVELS, STANDARD, SimulatorSettings

_COLLISION_BITS = ("contype", "conaffinity")


def check_hands(exercise: type[Exercise], name: str, hands: str) -> None:
    """Raise `LapsimError` if the exercise needs more hands than are in use."""
    if exercise.needs_both_hands and hands != "both":
        raise LapsimError(f"task '{name}' needs both hands; choose another task, or both hands")


def check_grasp(exercise: type[Exercise], name: str, grasp: str) -> None:
    """Raise `LapsimError` if the exercise lacks a grasp mode."""
    if grasp not in exercise.grasp_modes:
        fix = suggest("", exercise.grasp_modes)
        raise LapsimError(f"task '{name}' cannot be played with --grasp {grasp}; {fix}")


def check_reachable(name: str, unreachable: Collection[str]) -> None:
    """Raise `LapsimError` if the task is one of those whose box the rig cannot work in."""
    if name in unreachable:
        raise LapsimError(
            f"task '{name}' needs trocars or a workspace that the rig does not have; "
            "choose another task, or start again without --rig"
        )


def check_exercise(exercise: type[Exercise], name: str, settings: SimulatorSettings) -> None:
    """Raise `LapsimError` for a grasp mode that it lacks, or if it cannot even be set up."""
    check_grasp(exercise, name, settings.grasp)
    if not exercise.has_object_states:
        return
    setup = Setup.from_settings(exercise, settings)
    with errors_as_one_line():
        fault = _fault_of(exercise(setup), exercise(setup))
    if fault:
        raise LapsimError(f"task '{name}' {fault}")


def _fault_of(trial: Exercise, twin: Exercise) -> str:
    """Word the first mistake that shows before play, with its fix."""
    for method, _ in inspect.getmembers(Exercise, inspect.isroutine):
        if not callable(getattr(trial, method)):
            return f"uses the name '{method}' of a method; rename it"
    model = trial.model()
    free_bodies(model)
    bits = {geom.get(key, "0") for geom in parse(model).iter() for key in _COLLISION_BITS}
    names = [metric.name for metric in each(trial.metrics(), Metric, "metrics")]
    marks, twins_marks = (each(one.marks(), Tint | Circle, "marks") for one in (trial, twin))
    faults = {
        "sets contype or conaffinity, which the box needs for itself; leave them out, or use "
        'class="visual"': bits != {"0"},
        "has two metrics of one name; rename one": len({*names}) < len(names),
        "comes out differently each time; take all chance from self.random": (
            (model, marks) != (twin.model(), twins_marks)
        ),
        f"has the levels {trial.levels}; give it {LEVELS} or leave them out": (
            not {STANDARD} <= {*trial.levels} <= {*LEVELS}
        ),
        "needs a number for time_limit; 0 is none": not isinstance(trial.time_limit, Real),
    }
    return next((fault for fault, found in faults.items() if found), "")
