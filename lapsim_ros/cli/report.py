"""`lapsim report`: the page for one run, or learning curves over many."""

import argparse
from contextlib import closing
from functools import partial
from pathlib import Path

from lapsim_ros.analysis.batch import Batch
from lapsim_ros.analysis.files import save_text
from lapsim_ros.analysis.metrics import analyse
from lapsim_ros.analysis.report import run_page
from lapsim_ros.analysis.samples import load_recording
from lapsim_ros.analysis.study.page import study_page
from lapsim_ros.analysis.study.summary import summarise, with_report
from lapsim_ros.cli.runs import (
    SOME_RUNS_FAILED,
    add_runs,
    analysis_settings,
    study_groups,
    warn_of_mismatches,
)
from lapsim_ros.recording.run_folder import REPORT_FILE, find_runs

_STUDY_FILE = "study.html"


def add_arguments(parser: argparse.ArgumentParser) -> None:
    """Add the runs and the page's place."""
    add_runs(parser)
    parser.add_argument(
        "--out",
        type=Path,
        metavar="PATH",
        help=f"An .html file or a folder (default: RUN/{REPORT_FILE}; for many, ./{_STUDY_FILE})",
    )


def run(arguments: argparse.Namespace) -> int:
    """Write the page and print its path. Exit 1 if some runs had to be skipped."""
    settings, runs = analysis_settings(arguments), find_runs(arguments.runs)
    groups = study_groups(arguments)
    if len(runs) == 1:
        recording = load_recording(runs[0])
        page = _page(arguments.out or recording.folder, REPORT_FILE)
        print(save_text(page, run_page(recording, analyse(recording, settings), settings)))
        return 0
    page = _page(arguments.out or Path(), _STUDY_FILE)
    batch = Batch(partial(summarise, settings, page), runs)
    with closing(iter(batch)) as results:
        summaries = [with_report(summary, page) for summary in results]
    save_text(page, study_page(summaries, groups, batch.failures.values(), settings))
    warn_of_mismatches(groups, (summary.saved for summary in summaries))
    print(page)
    return SOME_RUNS_FAILED if batch.failures else 0


def _page(out: Path, name: str) -> Path:
    return out if out.suffix.lower() in (".html", ".htm") else out / name
