"""`lapsim tasks`: list the exercises that `--task` takes."""

import argparse

from lapsim_ros.exercises.catalogue import SHORT_TASKS, TASKS, find_exercise


def add_arguments(parser: argparse.ArgumentParser) -> None:
    """Say what the names are for."""
    parser.epilog = "Give a name to `lapsim run --task` or `lapsim demo --task`."


def run(_: argparse.Namespace) -> int:
    """Print a line for each."""
    width = max(map(len, TASKS))
    for name in TASKS:
        exercise = find_exercise(name)
        levels = f" Levels: {', '.join(exercise.levels)}." * (len(exercise.levels) > 1)
        short = " For robot learning." * (name in SHORT_TASKS)
        print(f"{name:{width}}  {exercise.catalogue_line()}{levels}{short}")
    return 0
