"""The one description of the graph: which nodes run, with which parameters.

It feeds `lapsim run`, the launch files and the in-process scheduler. A value comes from the first
of: an option, the config file, what the graph's shape implies, the parameter's default.
"""

import os
import re
import secrets
from collections.abc import Mapping
from dataclasses import dataclass, field, replace
from pathlib import Path
from typing import TYPE_CHECKING, Any

from lapsim_ros.core import topics
from lapsim_ros.core.errors import LapsimError, suggest
from lapsim_ros.core.parameters import build, flatten
from lapsim_ros.core.paths import share_dir
from lapsim_ros.core.user_path import user_path
from lapsim_ros.core.yaml_file import prefix_errors
from lapsim_ros.exercises.catalogue import find_exercise, task_name
from lapsim_ros.exercises.checks import check_exercise, check_hands
from lapsim_ros.exercises.exercise import Exercise
from lapsim_ros.runtime import table
from lapsim_ros.runtime.config_file import RUN_SECTION, Config, read_config
from lapsim_ros.runtime.options import options
from lapsim_ros.runtime.transport import NO_PICTURES
from lapsim_ros.runtime.unused_options import unused_options
from lapsim_ros.runtime.web_plan import WebPlan
from lapsim_ros.ui.web.settings import TOKEN_VARIABLE

if TYPE_CHECKING:
    from lapsim_ros.hardware.rig import Rig

Sections = Mapping[str, Mapping[str, Any]]

_CORE = tuple(name for name, node in table.TABLE.items() if node.always)
_MAPPING = ("calibration", "command_mapper")
_COMMAND_SOURCES = ("command_mapper", "teleop", "leader", "crtk_bridge", "point_visitor", "policy")
_PLAY_THE_EXERCISE = ("simulator", "virtual_operator", "policy")
_INPUTS = {
    "hands": ("camera", "hand_tracker", *_MAPPING),
    "keyboard": ("teleop",),
    "gamepad": ("teleop",),
    "leader": ("leader",),
    "external": ("crtk_bridge",),
}
_PATH_OPTIONS = (
    *("config", "rig", "leaders", "points", "policy", "task", "camera", "out", "run"),
    *("web_cert", "web_key"),
)
_NAMESPACE = re.compile(r"([A-Za-z_]\w*(/[A-Za-z_]\w*)*)?", re.ASCII)


@dataclass(frozen=True)
class Plan:
    """The nodes to start on this host, each with its checked settings."""

    nodes: dict[str, Any]
    namespace: str = "lapsim"
    network: bool = False
    use_sim_time: bool = False
    intercept: bool = False
    warnings: tuple[str, ...] = ()  # of what was given and does not apply
    web_token: str = field(default_factory=secrets.token_urlsafe, repr=False, compare=False)

    def remappings(self, node: str) -> list[tuple[str, str]]:
        """Return a node's renamed topics, which leave room for a lab's own node."""
        if not (self.intercept and node in _COMMAND_SOURCES):
            return []
        return [(topic.name, f"{side}/raw_command") for side, topic in topics.COMMAND.items()]

    def environment(self, node: str) -> dict[str, str]:
        """Return the variables that a node needs besides those of all nodes."""
        if node == "simulator":
            return {"MUJOCO_GL": "disable"}  # it draws nothing, and looking for OpenGL is slow
        if node == "web":
            return {TOKEN_VARIABLE: self.web_token}
        return {} if self._may_read_pictures(node) else {NO_PICTURES: "1"}

    def _may_read_pictures(self, node: str) -> bool:
        settings = self.nodes[node]
        if node == "recorder":
            return bool(settings.camera or settings.topics)
        if node == "viewer":
            filmed = settings.input == "hands" and "virtual_operator" not in self.nodes
            return bool(filmed and settings.show_camera and not settings.headless)
        return True

    def parameters(self, node: str) -> dict[str, Any]:
        """Return the ROS parameters that give a node its settings: those not at their default."""
        defaults = flatten(table.settings_type(node)())
        values = {
            name: list(value) if isinstance(value, tuple) else value
            for name, value in flatten(self.nodes[node]).items()
            # Even a default must win over a lab's global parameter where it keeps servos still.
            if value != defaults[name] or name == "enable_at_start"
        }
        # ROS cannot tell the type of an empty list, and an empty text reads as one here.
        values = {name: "" if value == [] else value for name, value in values.items()}
        return values | {"use_sim_time": self.use_sim_time}


def make_plan(
    mode: str,
    given: Mapping[str, object],
    *,
    overrides: Sections | None = None,
    base: Sections | None = None,
    nodes: tuple[str, ...] | None = None,
    outer_namespace: str = "",
    exercise: type[Exercise] | None = None,
) -> Plan:
    """Plan a `run`, `demo` or `replay`, or raise `LapsimError`.

    Args:
        mode: Which options apply, and which nodes they lead to.
        given: The options that the user gave, as text or typed.
        overrides: Node parameters that win over the config file.
        base: Node parameters that the config file wins over, such as a bag's.
        nodes: The nodes to run, where the caller knows better than the mode.
        outer_namespace: What a launch file puts in front of the `namespace` option.
        exercise: What to play, where the caller has the class; `task` is then only its name.
    """
    flags = _checked_flags(mode, given)
    config = Config({}, [])
    if flags.get("config"):
        file = shipped_or_own(flags["config"])
        config = read_config(file, flags.get("namespace"), outer_namespace)
    chosen, sections = _choose(mode, flags, config.sections, overrides or {}, base or {})
    graph = [*(nodes or _graph(mode, chosen))]
    if web := WebPlan.of(mode, flags, chosen):
        graph = web.graph(graph)
        sections["viewer"]["headless"] |= not web.keeps_window
        sections["web"] |= {} if web.port is None else {"port": web.port}
    if rig := _find_hardware(chosen, sections):
        graph.append("servo_bridge")
    graph = [node for node in table.NODES if node in graph and node not in chosen["without"]]

    implied = _implied(mode, chosen, graph, web, rig)
    here = _on_this_host(graph, chosen.get("only", ()))
    implied |= _implied_on_this_host(here, chosen.get("camera", ""))
    task = sections["referee"]["task"]
    exercise = exercise or _exercise(task, here)
    if exercise:
        _tell_the_exercise(exercise, task, sections)
        for node in ("viewer", "web"):
            implied.setdefault(node, {})["task_file"] = task if task.endswith(".py") else ""
    implied["policy"] = {name: on for name, on in sections["viewer"].items() if name == "aids"}
    implied |= _implied_by_the_rig(rig, here, sections["simulator"])
    settings: dict[str, Any] = {}
    for node in here:
        with prefix_errors(node):
            settings[node] = build(
                table.settings_type(node), implied.get(node, {}) | sections[node]
            )
    if exercise:
        _check_playable(exercise, task_name(task), settings)
    if {"servo_bridge", "leader"} & settings.keys():
        from lapsim_ros.runtime.rig_plan import check_hardware  # It needs the makers' SDKs.

        check_hardware(settings, rig, exercise)
    if "recorder" in settings:
        _check_out(settings["recorder"].out)
    return Plan(
        _start_together(settings),
        namespace=f"{outer_namespace}/{_namespace(chosen['namespace'])}".strip("/"),
        network=chosen.get("network", False),
        use_sim_time=chosen["use_sim_time"],
        intercept=chosen.get("intercept", False),
        warnings=(*config.warnings, *unused_options(mode, flags, chosen, graph, exercise)),
    )


def _checked_flags(mode: str, given: Mapping[str, object]) -> dict[str, Any]:
    known = options(mode)
    if unknown := given.keys() - known.keys():
        raise LapsimError(f"unknown option '{min(unknown)}'; {suggest(min(unknown), known)}")
    flags = {name: known[name].parameter.check(value) for name, value in given.items()}
    _check_homes(flags)
    return flags


def _choose(
    mode: str, flags: Mapping[str, Any], config: Sections, overrides: Sections, base: Sections
) -> tuple[dict[str, Any], dict[str, dict[str, Any]]]:
    """Return every option's value, and every node's parameters that anyone has set."""
    flags = {**config.get(RUN_SECTION, {}), **flags}
    own = {node: {**config.get(node, {}), **overrides.get(node, {})} for node in table.NODES}
    sections = {node: {**base.get(node, {}), **own[node]} for node in table.NODES}
    chosen = {}
    for name, option in options(mode).items():
        targets = [target.split(".", 1) for target in option.targets]
        values = [flags[name]] if name in flags else []
        values += [s[node][key] for s in (own, sections) for node, key in targets if key in s[node]]
        chosen[name] = option.parameter.check(values[0]) if values else option.default(mode)
        for node, key in targets:
            sections[node][key] = chosen[name]
    _check_homes(chosen)
    if chosen.get("policy"):
        _check_policy(chosen)
    if chosen.get("points"):
        sections["point_visitor"]["points"] = chosen["points"]
        sections["referee"]["task"] = "structured"  # it has no time limit to cut a visit short
    return chosen, sections


def _find_hardware(chosen: dict[str, Any], sections: dict[str, dict[str, Any]]) -> "Rig | None":
    """Put in the paths of the rig's and the leaders' files, and return the rig if there is one."""
    if chosen.get("leaders"):
        sections["leader"]["file"] = str(shipped_or_own(chosen["leaders"]))
    if chosen["rig"]:
        from lapsim_ros.hardware.rig_file import load_rig

        sections["servo_bridge"]["rig"] = chosen["rig"] = str(shipped_or_own(chosen["rig"]))
        return load_rig(Path(chosen["rig"]))
    if chosen.get("enable_servos"):
        raise LapsimError("there are no servos to enable; name a rig file with --rig")
    return None


def _implied_by_the_rig(
    rig: "Rig | None", here: list[str], simulator: Mapping[str, Any]
) -> dict[str, dict[str, Any]]:
    """Return the tasks that the rig's bridge announces as out of its reach."""
    if rig is None or "servo_bridge" not in here:
        return {}
    from lapsim_ros.runtime.rig_plan import unreachable_tasks
    from lapsim_ros.sim.settings import SimulatorSettings

    with prefix_errors("simulator"):
        settings = build(SimulatorSettings, simulator)
    return {"servo_bridge": {"unreachable": unreachable_tasks(rig, settings)}}


def _exercise(task: str, here: list[str]) -> type[Exercise] | None:
    """Return the exercise if this host needs it. Only the referee needs a `Task` file."""
    if "referee" in here:
        return find_exercise(task)
    if {*_PLAY_THE_EXERCISE} & {*here} and (not task.endswith(".py") or user_path(task).exists()):
        return find_exercise(task)
    return None


def _tell_the_exercise(
    exercise: type[Exercise], task: str, sections: dict[str, dict[str, Any]]
) -> None:
    """Give the other nodes the referee's exercise, at a level that it has."""
    for node in _PLAY_THE_EXERCISE:
        own = sections[node].get("exercise")
        if own and find_exercise(own).exercise_name() != exercise.exercise_name():
            raise LapsimError(
                f"{node} is set to the exercise '{own}', but the task is '{task}'; "
                "leave that setting out, and choose with --task"
            )
        sections[node]["exercise"] = task if exercise.has_object_states else ""
    if sections["simulator"]["level"] not in exercise.levels:
        del sections["simulator"]["level"]


def _check_playable(exercise: type[Exercise], name: str, settings: Mapping[str, Any]) -> None:
    if "referee" in settings:
        check_hands(exercise, name, settings["referee"].hands)
    if "simulator" in settings:
        check_exercise(exercise, name, settings["simulator"])
    if "virtual_operator" in settings and not exercise.has_demonstrator():
        raise LapsimError(
            f"task '{name}' has no demonstrator, so the virtual operator cannot play it; "
            "give it a method demonstrate(), or play it yourself with `lapsim run`"
        )


def _check_homes(values: Mapping[str, Any]) -> None:
    for name in _PATH_OPTIONS:
        try:
            user_path(values.get(name, ""))
        except LapsimError as error:
            raise LapsimError(f"for '{name}' the path {error}") from None


def _check_policy(chosen: Mapping[str, Any]) -> None:
    if chosen["points"]:
        raise LapsimError("--policy and --points would both steer; leave one out")
    if "referee" in chosen["without"]:
        raise LapsimError("a policy observes the referee's task; keep the referee in")
    if not chosen["policy"].endswith(".py"):
        raise LapsimError(
            f"the policy {chosen['policy']} is no .py file; "
            "write one whose act(observation) calls your model, as in docs/learn.md"
        )


def _check_out(out: str) -> None:
    """Refuse what could never be a folder. The recorder bears with a disk that may recover."""
    folder = user_path(out)
    for path in (folder, *folder.parents):
        if os.path.isfile(path):  # noqa: PTH113 - pathlib raises where it may not look
            raise LapsimError(
                f"{path} is a file, so no run can be saved in it; choose another --out"
            )


def _graph(mode: str, chosen: Mapping[str, Any]) -> list[str]:
    if mode == "demo":
        graph = ["virtual_operator", *_MAPPING]
    elif chosen.get("points"):
        graph = ["point_visitor"]
    elif chosen.get("policy"):
        graph = ["policy"]
    else:
        graph = [*_INPUTS[chosen["input"]]]
        if chosen["camera"] == "topic" and "camera" in graph:
            graph.remove("camera")
    return [*graph, *(["crtk_bridge"] if chosen.get("crtk") else []), *_CORE]


def _implied(
    mode: str, chosen: Mapping[str, Any], graph: list[str], web: WebPlan | None, rig: "Rig | None"
) -> dict[str, dict[str, Any]]:
    """Return the parameters that follow from which nodes there are."""
    from lapsim_ros.sim.settings import REFERENCE_RATES

    by_program = chosen.get("points") or chosen.get("policy")
    steering = "external" if by_program else chosen.get("input", "hands")
    implied: dict[str, dict[str, Any]] = {
        "simulator": {"wait_for_referee": "referee" in graph},
        "referee": {"wait_for_calibration": "calibration" in graph},
        "calibration": {"fist": chosen["jaw"] == "fist"},
        "viewer": {"input": steering},
        "crtk_bridge": {"accept_commands": chosen.get("input") == "external" and not by_program},
    }
    if "teleop" in graph:
        implied["teleop"] = {"device": steering}
    if steering == "hands" and chosen["profile"] == "reference":
        implied["simulator"] |= REFERENCE_RATES
    if rig:
        implied["simulator"]["rig_tools"] = rig.tools
    if mode == "demo" or (chosen.get("policy") and chosen["headless"]):
        implied["referee"]["exit_when_done"] = True
        if chosen["headless"] and not web:
            implied["referee"]["result_seconds"] = 0.5
    for node, values in (web.implied(chosen, steering) if web else {}).items():
        implied[node] = implied.get(node, {}) | values
    return implied


def _start_together(settings: dict[str, Any]) -> dict[str, Any]:
    """Return the settings with which the first attempt waits for all of this host's nodes.

    So a node that refuses its input leaves no empty run, and a short run is recorded whole.
    """
    if not (referee := settings.get("referee")):
        return settings
    awaited = [node for node in settings if node != "referee"]
    awaited += (node for node in referee.wait_for if node not in settings)
    return settings | {"referee": replace(referee, wait_for=tuple(awaited))}


def _implied_on_this_host(here: list[str], camera: str) -> dict[str, dict[str, Any]]:
    """Return the parameters that follow from the referee running beside a node."""
    implied = {"recorder": {"wait_for_referee": "referee" in here}}
    is_video = os.path.isfile(user_path(camera))  # noqa: PTH113 - pathlib raises where it may not look
    if is_video and {"camera", "simulator", "referee"} <= {*here}:
        implied["camera"] = {"wait_for_referee": True}
        implied["hand_tracker"] = {"pictures_may_stop": True}  # since the video may have to wait
    return implied


def _on_this_host(graph: list[str], only: tuple[str, ...]) -> list[str]:
    if absent := [node for node in only if node not in graph]:
        raise LapsimError(f"'{absent[0]}' is not in this graph; {suggest(absent[0], graph)}")
    if not graph:
        raise LapsimError("no node is left to run; leave out fewer")
    return [node for node in graph if node in only or not only]


def _namespace(text: str) -> str:
    namespace = text.strip("/")
    if not _NAMESPACE.fullmatch(namespace):
        raise LapsimError(
            f"'{text}' is no ROS namespace; use letters, digits and _, and start with a letter"
        )
    return namespace


def shipped_or_own(text: str) -> Path:
    """Let `config/...` name a shipped file from any folder."""
    path = user_path(text)
    shipped = share_dir() / path
    return shipped if not path.exists() and shipped.is_file() else path
