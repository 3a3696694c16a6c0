"""`lapsim run`: start the trainer."""

import argparse

from lapsim_ros.cli.flags import add_options, given_options
from lapsim_ros.core.system import require_one_ros
from lapsim_ros.runtime.live import run_live
from lapsim_ros.runtime.plan import make_plan


def add_arguments(parser: argparse.ArgumentParser) -> None:
    """Add the options of the graph."""
    add_options(parser, "run")


def run(arguments: argparse.Namespace) -> int:
    """Run the graph until the window closes, the video ends or a signal comes."""
    require_one_ros("`lapsim run`")
    return run_live(make_plan("run", given_options(arguments, "run")))
