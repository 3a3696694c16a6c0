"""`lapsim demo`: the trainer with a simulated operator in place of camera and tracker."""

import argparse

from lapsim_ros.cli.flags import add_options, given_options
from lapsim_ros.core.errors import LapsimError
from lapsim_ros.runtime import in_process
from lapsim_ros.runtime.live import run_live, warn
from lapsim_ros.runtime.plan import Plan, make_plan
from lapsim_ros.runtime.supervisor import stop_signals

_LONGEST_FAST_TRIAL = 1200.0  # virtual seconds; not every task has a time limit


def add_arguments(parser: argparse.ArgumentParser) -> None:
    """Add the options of the graph, and `--fast`."""
    add_options(parser, "demo")
    parser.add_argument(
        "--fast", action="store_true", help="Run in one process, at full speed and with no window"
    )


def run(arguments: argparse.Namespace) -> int:
    """Run the demo until the task ends."""
    given = given_options(arguments, "demo")
    if arguments.fast:
        return _run_fast(make_plan("demo", given | {"headless": True}))
    return run_live(make_plan("demo", given))


def _run_fast(plan: Plan) -> int:
    if "referee" not in plan.nodes:
        raise LapsimError("nothing would end a fast demo without the referee; keep it in")
    warn(plan.warnings)
    if plan.network:
        warn(["--network has no effect with --fast, which runs in one process"])
    seconds = _LONGEST_FAST_TRIAL * max(plan.nodes["referee"].trials, 1)
    with stop_signals() as stopping:
        scheduler = in_process.start(plan)
        try:
            scheduler.run(seconds, until=stopping)
        finally:
            scheduler.shut_down()
        if not (scheduler.finished or stopping()):
            raise LapsimError(
                f"the task did not end within {seconds:.0f} simulated seconds; "
                "check that the settings leave every object within reach"
            )
    return 0
