"""What `report` and `export` have in common: which runs, and how they are analysed."""

import argparse
from pathlib import Path

from lapsim_ros.analysis.settings import AnalysisSettings
from lapsim_ros.core.parameters import build, parameters

SOME_RUNS_FAILED = 1  # the exit code


def add_runs(parser: argparse.ArgumentParser) -> None:
    """Add the runs, and a flag for each analysis setting."""
    parser.add_argument(
        "runs", nargs="+", type=Path, metavar="RUN", help="A run folder, a bag, or a folder of them"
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
