"""`lapsim tasks`: list the exercises that `--task` takes."""

import argparse
import shutil
import sys
import textwrap

from lapsim_ros.exercises.catalogue import SHORT_TASKS, TASKS, find_exercise

_NARROWEST = 50  # columns


def add_arguments(parser: argparse.ArgumentParser) -> None:
    """Say what the names are for."""
    parser.epilog = "Give a name to `lapsim run --task` or `lapsim demo --task`."


def run(_: argparse.Namespace) -> int:
    """Print an entry for each, wrapped to fit a terminal. A pipe gets one line for each."""
    indent = max(map(len, TASKS)) + 2
    columns = max(shutil.get_terminal_size().columns, _NARROWEST) if sys.stdout.isatty() else 1000
    for name in TASKS:
        exercise = find_exercise(name)
        levels = f" Levels: {', '.join(exercise.levels)}." * (len(exercise.levels) > 1)
        short = " For robot learning." * (name in SHORT_TASKS)
        entry = f"{name:{indent}}{exercise.catalogue_line()}{levels}{short}"
        print(textwrap.fill(entry, columns, subsequent_indent=" " * indent, break_on_hyphens=False))
    return 0
