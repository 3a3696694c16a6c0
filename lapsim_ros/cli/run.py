"""`lapsim run`: start the trainer."""

import argparse

from lapsim_ros.cli.flags import add_options, given_options
from lapsim_ros.graph.plan import make_plan
from lapsim_ros.graph.supervisor import run_processes


def add_arguments(parser: argparse.ArgumentParser) -> None:
    """Add the options of the graph."""
    add_options(parser, "run")


def run(arguments: argparse.Namespace) -> int:
    """Run the graph until the window closes, the video ends or a signal comes."""
    return run_processes(make_plan("run", given_options(arguments, "run")))
