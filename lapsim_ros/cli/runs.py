"""What `report` and `export` have in common: which runs, and how they are analysed."""

import argparse
import sys
from collections.abc import Iterable
from pathlib import Path

from lapsim_ros.analysis.groups import Groups, read_groups
from lapsim_ros.analysis.settings import AnalysisSettings
from lapsim_ros.core.parameters import build, parameters
from lapsim_ros.core.user_path import user_path
from lapsim_ros.recording.result_file import SavedResult

SOME_RUNS_FAILED = 1  # the exit code


def add_runs(parser: argparse.ArgumentParser) -> None:
    """Add the runs, their groups, and a flag for each analysis setting."""
    parser.add_argument(
        "runs", nargs="+", type=Path, metavar="RUN", help="A run folder, a bag, or a folder of them"
    )
    parser.add_argument(
        "--groups",
        type=user_path,
        metavar="FILE",
        help="A CSV table with the columns participant and group, such as P01,novice",
    )
    group = parser.add_argument_group("how motion is measured")
    for name, parameter in parameters(AnalysisSettings).items():
        rule = parameter.rule
        group.add_argument(
            f"--{name.replace('_', '-')}",
            default=parameter.default,
            metavar=rule.unit.upper(),
            help=f"{rule.description} (default: {parameter.default:g})",
        )


def analysis_settings(arguments: argparse.Namespace) -> AnalysisSettings:
    """Return the checked settings."""
    values = {name: getattr(arguments, name) for name in parameters(AnalysisSettings)}
    return build(AnalysisSettings, values)


def study_groups(arguments: argparse.Namespace) -> Groups:
    """Return the table of groups, which is empty if none was given."""
    return read_groups(arguments.groups) if arguments.groups else Groups()


def warn_of_mismatches(groups: Groups, runs: Iterable[SavedResult]) -> None:
    """Say where the table of groups and the runs name different people."""
    for mismatch in groups.mismatches(run.result.trial.participant for run in runs):
        print(mismatch, file=sys.stderr)
