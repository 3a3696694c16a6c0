"""Prints the plan of a launch as JSON. Its arguments are those of `plan_launch`, as JSON."""

import json
import os
import sys
from collections.abc import Callable, Collection, Mapping
from functools import partial
from typing import TypedDict

from lapsim_ros.core.errors import BAD_INPUT_EXIT_CODE, LapsimError
from lapsim_ros.core.system import require_one_ros
from lapsim_ros.runtime.environment import CHECKED_PARAMETERS, node_environment
from lapsim_ros.runtime.live import admit, start_warnings
from lapsim_ros.runtime.options import options
from lapsim_ros.runtime.plan import Plan, make_plan
from lapsim_ros.runtime.replay_plan import plan_replay
from lapsim_ros.runtime.supervisor import parameter_file
from lapsim_ros.vision.cameras import find_device


class NodePlan(TypedDict):
    """The text of a node's parameter file, its topics' old and new names, and its variables."""

    parameters: str
    remappings: dict[str, str]
    environment: dict[str, str]


class LaunchPlan(TypedDict):
    """What to start."""

    namespace: str
    environment: dict[str, str]
    nodes: dict[str, NodePlan]
    warnings: list[str]


def plan_launch(
    mode: str, given: Mapping[str, str], inherited: Collection[str] = (), outer_namespace: str = ""
) -> LaunchPlan:
    """Plan a launch just as `lapsim` would, or raise `LapsimError`.

    Args:
        mode: `run`, `demo` or `replay`.
        given: The launch arguments that are options.
        inherited: Those of them that an including file has and did not pass. They may be its own.
        outer_namespace: The namespace that an including file has pushed.
    """
    make = plan_replay if mode == "replay" else partial(make_plan, mode)
    plan_for = partial(make, outer_namespace=outer_namespace)
    unusable = _unusable(plan_for, mode, given, inherited)
    plan = plan_for({name: text for name, text in given.items() if name not in unusable})
    admit(plan).close()  # The launch reserves the nodes again, for as long as it runs.
    warnings = [
        f"ignoring the including file's {name}:={given[name]}: {problem}"
        for name, problem in unusable.items()
    ]
    return LaunchPlan(
        namespace=plan.namespace,
        environment=node_environment(os.environ, network=plan.network) | {CHECKED_PARAMETERS: "1"},
        nodes={
            node: NodePlan(
                parameters=parameter_file(plan.parameters(node)),
                remappings=dict(plan.remappings(node)),
                environment=plan.environment(node),
            )
            for node in plan.nodes
        },
        warnings=[*warnings, *start_warnings(plan)],
    )


def _unusable(
    plan_for: Callable[[Mapping[str, str]], Plan],
    mode: str,
    given: Mapping[str, str],
    inherited: Collection[str],
) -> dict[str, str]:
    """Return the inherited arguments that the trainer cannot take, each with the reason."""

    def problem(arguments: Mapping[str, str]) -> str | None:
        try:
            camera = plan_for(arguments).nodes.get("camera")
            if camera and "camera" in inherited:
                find_device(camera)
        except LapsimError as error:
            return str(error)
        return None

    if not inherited or problem(given) is None:
        return {}
    kept = {name: text for name, text in given.items() if name not in inherited}
    unusable, before = {}, problem(kept)
    for name in (name for name in options(mode) if name in inherited):
        after = problem(kept | {name: given[name]})
        if after is None or after == before:
            kept[name], before = given[name], after
        else:
            unusable[name] = after
    return unusable


def main() -> int:
    """Print the plan, or one line on what is wrong with the options."""
    mode, *others = sys.argv[1:]
    try:
        require_one_ros()
        json.dump(plan_launch(mode, *map(json.loads, others)), sys.stdout)
    except LapsimError as error:
        sys.stderr.write(f"{error}\n")
        return BAD_INPUT_EXIT_CODE
    return 0
