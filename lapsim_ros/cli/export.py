"""`lapsim export`: tables of runs, or a dataset for robot learning."""

import argparse
from functools import partial
from pathlib import Path

from lapsim_ros.analysis.batch import Batch
from lapsim_ros.analysis.settings import AnalysisSettings
from lapsim_ros.analysis.tables.csv_format import CsvFormat
from lapsim_ros.analysis.tables.export import save_tables
from lapsim_ros.analysis.tables.format import TableFormat
from lapsim_ros.analysis.tables.rows import rows_of
from lapsim_ros.cli.runs import (
    SOME_RUNS_FAILED,
    add_runs,
    analysis_settings,
    study_groups,
    warn_of_mismatches,
)
from lapsim_ros.core.errors import LapsimError
from lapsim_ros.core.extras import require_extra
from lapsim_ros.core.user_path import user_path
from lapsim_ros.recording.run_folder import find_runs


def add_arguments(parser: argparse.ArgumentParser) -> None:
    """Add the runs and the place of the tables or the dataset."""
    add_runs(parser)
    parser.add_argument("--format", choices=("csv", "parquet"), help="Of the tables (default: csv)")
    place = parser.add_mutually_exclusive_group()
    place.add_argument(
        "--out", type=Path, default=Path("export"), metavar="DIR", help="(default: ./export)"
    )
    place.add_argument(
        "--lerobot",
        type=user_path,
        metavar="DIR",
        help="Write a LeRobot dataset with the endoscope's video to a new folder, and no tables",
    )


def run(arguments: argparse.Namespace) -> int:
    """Write the tables and say where. Exit 1 if some runs had to be skipped."""
    settings, runs = analysis_settings(arguments), find_runs(arguments.runs)
    if arguments.lerobot:
        if arguments.format or arguments.groups:
            raise LapsimError("--format and --groups are for tables; leave them out with --lerobot")
        return _export_dataset(runs, arguments.lerobot, settings)
    groups, file_format = study_groups(arguments), _table_format(arguments.format)
    batch = Batch(partial(rows_of, settings, groups, file_format), runs)
    warn_of_mismatches(groups, save_tables(arguments.out, batch, file_format, settings))
    print(f"{len(runs) - len(batch.failures)} of {len(runs)} runs are in {arguments.out}")
    return SOME_RUNS_FAILED if batch.failures else 0


def _table_format(name: str | None) -> TableFormat:
    if name != "parquet":
        return CsvFormat()
    require_extra("learn", "--format parquet", "pyarrow")
    from lapsim_ros.analysis.tables.parquet_format import ParquetFormat

    return ParquetFormat()


def _export_dataset(runs: list[Path], folder: Path, settings: AnalysisSettings) -> int:
    if settings != AnalysisSettings():
        raise LapsimError("a dataset has no measures of motion; leave out the options for them")
    require_extra("learn", "--lerobot", "av", "pyarrow")
    from lapsim_ros.media.lerobot.export import export_dataset

    exported = export_dataset(runs, folder)
    print(f"{exported} of {len(runs)} runs are in {folder}")
    return SOME_RUNS_FAILED if exported < len(runs) else 0
