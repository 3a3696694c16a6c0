"""Run a plan in this process, on the virtual clock."""

from dataclasses import replace

from lapsim_ros.core.errors import LapsimError
from lapsim_ros.runtime import table
from lapsim_ros.runtime.plan import Plan
from lapsim_ros.runtime.scheduler import Scheduler


def check(plan: Plan) -> None:
    """Raise `LapsimError` if a plan cannot run in one process."""
    for node in plan.nodes:
        if table.TABLE[node].real_time:
            raise LapsimError(f"{node} works only in real time; leave out --fast")
    if plan.intercept:
        raise LapsimError("no other node can join a graph in one process; leave out --fast")


def start(plan: Plan, scheduler: Scheduler | None = None) -> Scheduler:
    """Start a plan's nodes. The caller runs the scheduler, and shuts it down."""
    check(plan)
    scheduler = scheduler or Scheduler()
    # The recorder goes first, so that it records every node's first messages.
    for name in sorted(plan.nodes, key=lambda name: name != "recorder"):
        settings = plan.nodes[name]
        if name == "referee":  # every node is up, and hears the rest, before the clock runs
            settings = replace(settings, wait_for=())
        node = scheduler.add(name, table.wiring(name), settings)
        if name == "recorder":
            scheduler.tap(node.tap)
    return scheduler
