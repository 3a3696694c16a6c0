"""`lapsim study`: compare settings with the simulated operator, over many seeds."""

import argparse
import csv
import itertools
import multiprocessing
import os
import signal
from collections.abc import Iterator, Mapping, Sequence
from contextlib import contextmanager
from pathlib import Path
from typing import TextIO

from tqdm import tqdm

from lapsim_ros.cli.flags import add_options, given_options
from lapsim_ros.cli.studies import table
from lapsim_ros.cli.studies.trial import Score, Trial, play
from lapsim_ros.core.errors import LapsimError
from lapsim_ros.core.parameter_values import Rule, coerce
from lapsim_ros.core.system import usable_cores
from lapsim_ros.core.user_path import user_path
from lapsim_ros.runtime.options import options

_FACTORS = (
    "task",
    "level",
    "profile",
    "grasp",
    "operator",
    "fulcrum",
    "jaw",
    "hands",
    "dominant_hand",
    "config",
)


def add_arguments(parser: argparse.ArgumentParser) -> None:
    """Add the settings to compare, and the size of the study."""
    parser.epilog = (
        "Give a setting several values, as in --profile precise,reference, to compare them. "
        "Every combination plays the same seeds."
    )
    add_options(parser, "demo", _FACTORS)
    parser.add_argument("--seeds", default=30, metavar="N", help="Runs of each (default: 30)")
    parser.add_argument("--first-seed", default=0, metavar="N", help="Count from (default: 0)")
    parser.add_argument(
        "--limit", default=300, metavar="S", help="Stop a run at this task time (default: 300)"
    )
    parser.add_argument("--jobs", metavar="N", help="Runs at once (default: one for each core)")
    parser.add_argument("--csv", type=Path, metavar="FILE", help="Write a row for each run")


def run(arguments: argparse.Namespace) -> int:
    """Play every trial and print the table; after Ctrl-C, that of the trials so far."""
    levels = _levels(given_options(arguments, "demo"))
    trials = _trials(levels, arguments)
    jobs = coerce("jobs", arguments.jobs or usable_cores(), int, Rule(low=1))
    scores: list[tuple[Trial, Score]] = []
    own = sorted(
        {name for trial in trials if trial.seed == trials[0].seed for name in trial.metrics()}
    )
    try:
        with _opened(arguments.csv) as file:
            for trial, score in zip(trials, _play_all(trials, jobs), strict=True):
                scores.append((trial, score))
                _write_row(file, table.row(trial, score, own), with_header=len(scores) == 1)
    finally:
        if scores:
            _print_table(scores, list(levels))
    return 0


def _levels(given: Mapping[str, object]) -> dict[str, list[str]]:
    """Return the values of each option that was given, checked and without repeats."""
    levels = {}
    for name in (name for name in _FACTORS if name in given):
        check = options("demo")[name].parameter.check
        values = dict.fromkeys(check(word.strip()) for word in str(given[name]).split(","))
        levels[name] = [{True: "on", False: "off"}.get(value, value) for value in values]
    return levels


def _trials(levels: Mapping[str, list[str]], arguments: argparse.Namespace) -> list[Trial]:
    """Return the trials seed by seed, so that a study cut short is still balanced."""
    count = coerce("seeds", arguments.seeds, int, Rule(low=1, high=10_000))
    first = coerce("first-seed", arguments.first_seed, int, Rule(low=0))
    limit = coerce("limit", arguments.limit, float, Rule(unit="s", low=1))
    conditions = [
        dict(zip(levels, values, strict=True)) for values in itertools.product(*levels.values())
    ]
    seeds = range(first, first + count)
    for condition in conditions:  # refuse bad settings before anything has run
        Trial(condition, seeds[-1], limit).plan()
    return [Trial(condition, seed, limit) for seed in seeds for condition in conditions]


def _play_all(trials: Sequence[Trial], jobs: int) -> Iterator[Score]:
    # Unlike an executor, a pool can end its workers in the middle of a trial.
    with multiprocessing.Pool(min(jobs, len(trials)), _leave_stopping_to_the_parent) as pool:
        before = signal.signal(signal.SIGTERM, signal.default_int_handler)
        try:
            yield from tqdm(pool.imap(play, trials), total=len(trials), unit="run")
        finally:
            signal.signal(signal.SIGTERM, before)


def _leave_stopping_to_the_parent() -> None:
    signal.signal(signal.SIGINT, signal.SIG_IGN)


@contextmanager
def _opened(path: Path | None) -> Iterator[TextIO]:
    path = user_path(path or os.devnull)
    try:
        path.parent.mkdir(parents=True, exist_ok=True)
        with path.open("w", encoding="utf-8", newline="", buffering=1) as file:
            yield file
    except OSError as error:
        raise LapsimError(f"cannot write {path}: {error.strerror}; choose another --csv") from None


def _write_row(file: TextIO, row: Mapping[str, object], *, with_header: bool) -> None:
    writer = csv.DictWriter(file, row, lineterminator="\n")
    if with_header:
        writer.writeheader()
    writer.writerow(row)


def _print_table(scores: Sequence[tuple[Trial, Score]], compared: Sequence[str]) -> None:
    first, last = scores[0][0], scores[-1][0]
    print(
        f"Simulated operator, not a person. Means for a run, over seeds {first.seed} to "
        f"{last.seed}; an unfinished run counts as {first.limit:g} s.\n"
    )
    print("\n".join(table.lines(scores, compared)))
