"""Which settings make two runs comparable."""

import json
from collections.abc import Mapping, Sequence
from typing import Any

from lapsim_ros.core.types.choice import ANY_INPUT
from lapsim_ros.core.types.scoring import NO_METRICS
from lapsim_ros.recording.result_file import SavedResult
from lapsim_ros.sim.settings import STANDARD

_NODES = (
    *("simulator", "referee", "command_mapper", "teleop", "leader", "viewer"),
    *("virtual_operator", "policy"),
)
_INCIDENTAL = {
    "leader.file",
    "policy.exercise",
    "referee.participant",
    "referee.condition",
    "referee.task",
    "referee.level",
    "referee.input",
    "referee.trials",
    "referee.exit_when_done",
    "referee.result_seconds",
    "referee.wait_for",
    "referee.wait_to_start",
    "simulator.exercise",
    "simulator.seed",
    "simulator.referee_timeout",
    "simulator.wait_for_referee",
    "virtual_operator.exercise",
    "virtual_operator.seed",
}
# A run of the first release lacks these, and is comparable with one that has their defaults.
_AS_AT_FIRST = (("simulator.level", STANDARD), ("simulator.vary_layout", False))
_OF_THE_VIEWER = ("viewer.input", "viewer.aids")


def setup_of(saved: SavedResult) -> dict[str, str]:
    """Return, as text by name, every setting that can bear on how well someone does."""
    trial = saved.result.trial
    values: dict[str, Any] = {
        f"{node}.{name}": value
        for node in _NODES
        for name, value in _in_force(saved).get(node, {}).items()
    }
    for change in saved.setting_changes:
        if (name := f"{change.node}.{change.name}") in values:
            values[name] = f"{values[name]}, then {change.new}"
    bearing = {
        name: value if isinstance(value, str) else json.dumps(value)
        for name, value in values.items()
        if name not in _INCIDENTAL
        and (name, value) not in _AS_AT_FIRST
        and (name.startswith(_OF_THE_VIEWER) or not name.startswith("viewer."))
    }
    return {
        "task": trial.task,
        "condition": trial.condition,
        "simulated_operator": json.dumps(saved.simulated_operator),
        "replayed": json.dumps(saved.replayed),
        **({} if saved.metrics.title == NO_METRICS.title else {"exercise": saved.metrics.title}),
        **bearing,
    }


def settings_of(saved: SavedResult) -> dict[str, Any]:
    """Return every recorded setting by name, as the attempt began."""
    return dict(_AS_AT_FIRST) | {
        f"{node}.{name}": value
        for node, values in saved.settings.items()
        for name, value in values.items()
    }


def differing(settings: Sequence[Mapping[str, Any]]) -> list[str]:
    """Return the names that do not have one and the same value in all of `settings`."""
    first = settings[0]
    return sorted(
        {name for each in settings for name in {*first, *each} if each.get(name) != first.get(name)}
    )


def headline_setup(saved: SavedResult) -> dict[str, str]:
    """Return the few settings that people name a run by; empty text where one does not apply."""
    settings = _in_force(saved)
    return {
        "input": str(settings.get("viewer", {}).get("input", "")),
        "profile": str(settings.get("command_mapper", {}).get("profile", "")),
        "grasp": str(settings.get("simulator", {}).get("grasp", "")),
        "rig": " and ".join(settings.get("simulator", {}).get("rig_tools", ())),
    }


def _in_force(saved: SavedResult) -> dict[str, dict[str, Any]]:
    """Return the settings of a run with two inputs as if it had only the one that steered."""
    settings = saved.settings
    steering = settings.get("referee", {}).get("input", ANY_INPUT)
    if steering == ANY_INPUT:
        return settings
    idle = "teleop" if steering == "hands" else "command_mapper"
    return settings | {
        idle: {},
        "viewer": settings.get("viewer", {}) | {"input": steering},
        "referee": settings["referee"] | {"wait_for_calibration": steering == "hands"},
    }


def level_of(saved: SavedResult) -> str:
    """Return the level that was played."""
    return str(saved.settings.get("simulator", {}).get("level", STANDARD))


def describe_setup(saved: SavedResult) -> list[str]:
    """Return those settings as short phrases."""
    named = {"condition": saved.result.trial.condition, **headline_setup(saved)}
    named["level"] = level_of(saved).removeprefix(STANDARD)
    return [f"{name} {value}" for name, value in named.items() if value]
