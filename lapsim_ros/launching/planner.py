"""Prints the plan of a launch as JSON. Its arguments are the mode and the options, as JSON."""

import json
import os
import sys
from collections.abc import Mapping
from typing import TypedDict

from lapsim_ros.errors import BAD_INPUT_EXIT_CODE, LapsimError
from lapsim_ros.graph.environment import node_environment
from lapsim_ros.graph.plan import make_plan
from lapsim_ros.graph.replay_plan import plan_replay
from lapsim_ros.graph.supervisor import parameter_file
from lapsim_ros.install.system import require_one_ros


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


def plan_launch(mode: str, given: Mapping[str, str]) -> LaunchPlan:
    """Plan a `run`, `demo` or `replay` just as `lapsim` would, or raise `LapsimError`."""
    plan = plan_replay(given) if mode == "replay" else make_plan(mode, given)
    return LaunchPlan(
        namespace=plan.namespace,
        environment=node_environment(os.environ, network=plan.network),
        nodes={
            node: NodePlan(
                parameters=parameter_file(plan.parameters(node)),
                remappings=dict(plan.remappings(node)),
                environment=plan.environment(node),
            )
            for node in plan.nodes
        },
    )


def main() -> int:
    """Print the plan, or one line on what is wrong with the options."""
    mode, given = sys.argv[1:]
    try:
        require_one_ros()
        json.dump(plan_launch(mode, json.loads(given)), sys.stdout)
    except LapsimError as error:
        sys.stderr.write(f"{error}\n")
        return BAD_INPUT_EXIT_CODE
    return 0
