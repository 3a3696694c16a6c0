"""The graph that plays a bag. Its nodes start with the recorded settings, unless told otherwise."""

from collections.abc import Mapping
from dataclasses import replace
from functools import partial
from pathlib import Path
from typing import Any

from lapsim_ros.core import topics
from lapsim_ros.core.errors import LapsimError
from lapsim_ros.core.parameters import build, flatten, parameters
from lapsim_ros.core.user_path import user_path
from lapsim_ros.recording.bags.reader import Bag
from lapsim_ros.recording.replay.contents import (
    camera_topic,
    choose_source,
    has_calibration,
    recorded_settings,
)
from lapsim_ros.recording.replay.settings import PlayerSettings
from lapsim_ros.recording.run_folder import Run, open_run
from lapsim_ros.runtime import table
from lapsim_ros.runtime.plan import Plan, make_plan
from lapsim_ros.sim.mechanics import layout_seed
from lapsim_ros.sim.settings import REFERENCE_RATES, SimulatorSettings

_SCORING = ("simulator", "referee", "recorder")
_COMPUTED = {
    "scene": (),
    "commands": _SCORING,
    "hands": ("calibration", "command_mapper", *_SCORING),
    "camera": ("hand_tracker", "calibration", "command_mapper", *_SCORING),
}
# Giving one of these asks for a new result, and not just for a look at the old one.
_RECOMPUTING = {
    "commands": (
        "out",
        "task",
        "level",
        "dominant_hand",
        "grasp",
        "rig",
        "participant",
        "condition",
    ),
    "hands": ("profile", "hands", "fulcrum", "jaw"),
}
# What a bag may set. Files, devices and the shape of the old graph are not its to choose.
_INHERITED = ("hand_tracker", "calibration", "command_mapper", "simulator", "referee")
_NOT_INHERITED = {
    "hand_tracker": ("model", "image_transport", "pictures_may_stop"),
    "calibration": ("load", "save", "remember", "fist"),
    "simulator": ("wait_for_referee", "rig_tools", "exercise"),
    "referee": (
        *("level", "input", "wait_for", "wait_for_calibration", "wait_to_start"),
        *("trials", "exit_when_done", "result_seconds"),
    ),
}
_RULES = ("task", "dominant_hand")


def plan_replay(
    given: Mapping[str, object], *, compute: bool = False, outer_namespace: str = ""
) -> Plan:
    """Plan a replay from its options. With `compute`, merely watching is not the default."""
    plan_for = partial(make_plan, "replay", outer_namespace=outer_namespace)
    player_alone = plan_for({**given, "without": ()}, nodes=("player",))
    player: PlayerSettings = player_alone.nodes["player"]
    if not player.run:
        raise LapsimError("no run is named; give a run folder or a ROS 2 bag")
    with open_run(user_path(player.run), player.bag_namespace) as run:
        source = _source(run.bag, player, given, compute=compute)
        recorded_calibration = has_calibration(run.bag)
        base = _inherited(recorded_settings(run.bag))
        base["simulator"] |= _first_layout(run, base["simulator"].get("seed", 0))
    task = str(base["referee"].get("task", ""))
    if task.endswith(".py") and source != "scene" and not given.get("task"):
        raise LapsimError(
            f"the run's task was the file {task}, and a bag may not run code; name it with --task"
        )
    nodes = [
        node for node in _COMPUTED[source] if node != "calibration" or not recorded_calibration
    ]
    overrides: dict[str, dict[str, Any]] = {
        "player": {"source": source},
        "referee": {"wait_for_calibration": source != "commands"},
        "viewer": {"input": "external" if source == "commands" else "hands"},
        "web": {"input": "external" if source == "commands" else "hands"},
        "servo_bridge": {"enable_at_start": False},
    }
    plan = plan_for(given, overrides=overrides, base=base, nodes=("player", *nodes, "viewer"))
    return _with_player_told(plan)


def repeats_exactly(plan: Plan, run: Run) -> SimulatorSettings | None:
    """Return the recorded simulator's settings, if the plan changes neither them nor the rules."""
    scene = run.bag.last(topics.SCENE)
    needed = {"player", "simulator", "referee"}
    if scene is None or not scene.directive.attempt or not needed <= plan.nodes.keys():
        return None
    if plan.nodes["player"].source != "commands" or "servo_bridge" in plan.nodes:
        return None
    recorded = recorded_settings(run.bag)
    simulator = build(SimulatorSettings, _known("simulator", recorded.get("simulator", {})))
    then, now = flatten(simulator), flatten(plan.nodes["simulator"])
    then |= _first_layout(run, simulator.seed)
    if any(then[name] != now[name] for name in now.keys() - set(_NOT_INHERITED["simulator"])):
        return None
    then, now = recorded.get("referee", {}), flatten(plan.nodes["referee"])
    if any(Path(then.get(name, now[name])).name != Path(now[name]).name for name in _RULES):
        return None
    rig_tools = tuple(side for side in ("left", "right") if getattr(scene, side).plant == "rig")
    return replace(simulator, rig_tools=rig_tools)


def _source(bag: Bag, player: PlayerSettings, given: Mapping[str, object], *, compute: bool) -> str:
    asked = player.source
    changed = {name for name in given if given[name] not in ("", None)}
    if asked == "auto" and changed & {*_RECOMPUTING["hands"]}:
        asked = "hands"
    compute = compute or bool(changed & {*_RECOMPUTING["commands"]})
    source = choose_source(bag, asked, player.image_topic, compute=compute)
    if source == "camera":
        camera_topic(bag, player.image_topic)
    unused = {"scene": (*_RECOMPUTING["commands"], *_RECOMPUTING["hands"])}
    unused["commands"] = ("profile", "fulcrum", "jaw")
    for name in changed & {*unused.get(source, ())}:
        better = "commands" if name in _RECOMPUTING["commands"] else "hands"
        raise LapsimError(f"'{name}' has no effect on a replay from {source}; use --from {better}")
    if source != "scene" and (player.loop or player.speed != 1.0):
        raise LapsimError(
            "speed and loop are for watching; use --fast to compute at full speed, "
            "then watch the new run"
        )
    return source


def _inherited(recorded: Mapping[str, Mapping[str, Any]]) -> dict[str, dict[str, Any]]:
    """Keep what was chosen, and not what followed from it, so that a new profile brings its own."""
    base = {}
    for node in _INHERITED:
        usual = flatten(table.settings_type(node)())
        if node == "simulator" and recorded.get("command_mapper", {}).get("profile") == "reference":
            usual |= REFERENCE_RATES
        base[node] = {
            name: value
            for name, value in _known(node, recorded.get(node, {})).items()
            if name not in _NOT_INHERITED.get(node, ())
            and (tuple(value) if isinstance(value, list) else value) != usual[name]
        }
    return base


def _first_layout(run: Run, seed: object) -> dict[str, int]:
    """Return the seed that gives a replay's first attempt the layout of the bag's first."""
    status = run.bag.first(topics.TASK_STATUS)
    if not (status and run.bag.has(topics.OBJECTS) and isinstance(seed, int)):
        return {}
    return {"seed": layout_seed(seed, status.trial.attempt)}


def _known(node: str, values: Mapping[str, Any]) -> dict[str, Any]:
    declared = parameters(table.settings_type(node))
    return {name: value for name, value in values.items() if name in declared}


def _with_player_told(plan: Plan) -> Plan:
    if "player" not in plan.nodes:
        raise LapsimError("a replay needs the player; leave out another node")
    player: PlayerSettings = plan.nodes["player"]
    viewer = plan.nodes.get("viewer")
    # A window or a page stays open at the end of watching, for another look.
    shown = "web" in plan.nodes or (viewer is not None and not viewer.headless)
    stays = player.source == "scene" and shown
    others = tuple(node for node in plan.nodes if node != "player")
    told = replace(player, wait_for=others, exit_at_end=not stays)
    return replace(plan, nodes=plan.nodes | {"player": told})
