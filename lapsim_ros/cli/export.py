"""`lapsim export`: CSV tables of runs."""

import argparse
from functools import partial
from pathlib import Path

from lapsim_ros.analysis.batch import Batch
from lapsim_ros.analysis.export import save_tables, tables_of
from lapsim_ros.cli.runs import SOME_RUNS_FAILED, add_runs, analysis_settings
from lapsim_ros.recording.run_folder import find_runs


def add_arguments(parser: argparse.ArgumentParser) -> None:
    """Add the runs and the tables' place."""
    add_runs(parser)
    parser.add_argument(
        "--out", type=Path, default=Path("export"), metavar="DIR", help="(default: ./export)"
    )


def run(arguments: argparse.Namespace) -> int:
    """Write the tables and say where. Exit 1 if some runs had to be skipped."""
    settings, runs = analysis_settings(arguments), find_runs(arguments.runs)
    batch = Batch(partial(tables_of, settings), runs)
    save_tables(arguments.out, batch, settings)
    print(f"{len(runs) - len(batch.failures)} of {len(runs)} runs are in {arguments.out}")
    return SOME_RUNS_FAILED if batch.failures else 0
