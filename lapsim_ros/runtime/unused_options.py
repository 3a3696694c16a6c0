"""Warnings for options that the user gave and that change nothing in the planned graph."""

from collections.abc import Collection, Iterator, Mapping
from typing import Any

from lapsim_ros.exercises.exercise import Exercise
from lapsim_ros.runtime.options import options


def unused_options(
    mode: str,
    flags: Mapping[str, Any],
    chosen: Mapping[str, Any],
    graph: Collection[str],
    exercise: type[Exercise] | None,
) -> Iterator[str]:
    """Yield a line for each such flag. A config file may serve several modes, so it gets none.

    Args:
        mode: Which options apply.
        flags: The options that were given.
        chosen: The value of every option.
        graph: The nodes on all hosts.
        exercise: What is played, if this host knows.
    """
    for name, option in options(mode).items():
        if flags.get(name, "") == "" or (flags[name] is False and not option.default(mode)):
            continue
        readers = [target.partition(".")[0] for target in option.targets]
        if name == "camera" and flags[name] == "topic":
            readers = ["hand_tracker"]
        if readers and not any(node in graph for node in readers):
            cause = f"since no {readers[0]} node runs {_reason(readers[0], mode, chosen)}"
        else:
            cause = _overruled(name, chosen, graph)
            cause = cause or (_not_its_own(name, chosen, graph, exercise) if exercise else "")
        if cause:
            yield f"--{name.replace('_', '-')} has no effect, {cause}"


def _reason(node: str, mode: str, chosen: Mapping[str, Any]) -> str:
    if node in chosen["without"]:
        return f"with --without {node}"
    if node == "web":
        return "without --web"
    if mode == "replay":
        return "in this replay; --from chooses what is computed again"
    return f"with {_steering_program(chosen) or '--input ' + chosen.get('input', '')}"


def _steering_program(chosen: Mapping[str, Any]) -> str:
    """Return the flag that puts a program in the input's place, if one does."""
    return next((f"--{name}" for name in ("points", "policy") if chosen.get(name)), "")


def _overruled(name: str, chosen: Mapping[str, Any], graph: Collection[str]) -> str:
    """Word why an option does nothing although its node runs; empty if it does something."""
    task = "structured" if chosen.get("points") else chosen["task"]
    program = _steering_program(chosen)
    filmed = "camera" in graph or "hand_tracker" in graph
    causes = {
        "task": task != chosen["task"] and "since --points always plays the structured task",
        "input": program and f"since {program} steers the tools",
        "record_camera": not filmed and "unless a node of yours publishes camera/image_raw",
        "image_topic": "hand_tracker" not in graph and "unless the replay is --from camera",
    }
    return causes.get(name) or ""


def _not_its_own(
    name: str, chosen: Mapping[str, Any], graph: Collection[str], exercise: type[Exercise]
) -> str:
    """Word why an option means nothing to this exercise; empty if it means something."""
    task = "structured" if chosen.get("points") else chosen["task"]
    fixed = exercise.keeps_its_layout and not chosen.get("vary_layout")
    causes = {
        "dominant_hand": not exercise.has_dominant_side and "has no dominant side",
        "level": chosen["level"] not in exercise.levels and "has one level",
        "vary_layout": not exercise.keeps_its_layout and "always takes its layout from --seed",
        "seed": fixed and "virtual_operator" not in graph and "needs --vary-layout for that",
    }
    return f"since the {task} task {cause}" if (cause := causes.get(name)) else ""
