"""The start of a run in real time, which shares a machine and a network with other runs."""

import logging
import os
import subprocess
import sys
from collections.abc import Iterable
from contextlib import ExitStack

from lapsim_ros.core.system import require_one_ros
from lapsim_ros.runtime.claims import already_running, reserve
from lapsim_ros.runtime.environment import exposure, node_environment
from lapsim_ros.runtime.plan import Plan
from lapsim_ros.runtime.supervisor import run_processes

_SEARCH_SECONDS = 15.0  # a middleware may wait for ever, as Zenoh does for its router
_logger = logging.getLogger("lapsim")


def run_live(plan: Plan) -> int:
    """Run a plan as processes unless one of its nodes is running, and return the exit code."""
    require_one_ros("running in real time", instead="add --fast")
    with admit(plan):
        warn(start_warnings(plan))
        return run_processes(plan)


def admit(plan: Plan) -> ExitStack:
    """Reserve a plan's nodes until the result is closed, or raise `LapsimError` if any runs."""
    with reserve(plan.namespace, plan.nodes) as reserved:
        if exposure(os.environ, network=plan.network) and (node := _running_elsewhere(plan)):
            raise already_running(plan.namespace, node, "the network")
        return reserved.pop_all()


def start_warnings(plan: Plan) -> list[str]:
    """Return what the user should know before a plan's nodes start."""
    return [*plan.warnings, *filter(None, [exposure(os.environ, network=plan.network)])]


def warn(warnings: Iterable[str]) -> None:
    """Print warnings as the command's own."""
    for warning in warnings:
        _logger.warning("lapsim: warning: %s", warning)


def _running_elsewhere(plan: Plan) -> str | None:
    """Ask ROS for one of a plan's nodes. If ROS itself fails, the nodes will say why."""
    module = "lapsim_ros.runtime.ros.find_running"
    try:
        search = subprocess.run(
            [sys.executable, "-P", "-m", module, f"/{plan.namespace}", *plan.nodes],
            env=os.environ | node_environment(os.environ, network=plan.network),
            stdin=subprocess.DEVNULL,
            capture_output=True,
            text=True,
            timeout=_SEARCH_SECONDS,
            check=False,
        )
    except subprocess.TimeoutExpired:
        return None
    return next((line for line in search.stdout.splitlines() if line in plan.nodes), None)
