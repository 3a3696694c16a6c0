"""What a study's page needs of each run: a few figures, and a report to link to."""

import hashlib
import math
import os
from contextlib import suppress
from dataclasses import dataclass, replace
from pathlib import Path
from urllib.parse import quote

from lapsim_ros.analysis.columns import METRIC_PREFIX
from lapsim_ros.analysis.files import save_text
from lapsim_ros.analysis.metrics import Analysis, analyse
from lapsim_ros.analysis.motion import Figures
from lapsim_ros.analysis.report import run_page
from lapsim_ros.analysis.samples import Recording, load_recording
from lapsim_ros.analysis.settings import AnalysisSettings
from lapsim_ros.core.errors import LapsimError
from lapsim_ros.recording.result_file import RESULT_FILE, SavedResult
from lapsim_ros.recording.run_folder import REPORT_FILE

_MOST_MISSING = 0.01  # of a run's scenes; a shorter path would pass for progress


@dataclass(frozen=True)
class Summary:
    """One run. `link` leads from the study's page to its report."""

    path: Path
    saved: SavedResult
    figures: Figures
    link: str = ""
    unsaved_report: str = ""  # if its folder cannot take it


def summarise(settings: AnalysisSettings, page: Path, path: Path) -> Summary:
    """Analyse one run, and give it a report if it has none."""
    recording = load_recording(path)
    analysis = analyse(recording, settings)
    summary = Summary(path, recording.brief, _figures(recording, analysis))
    own = recording.folder / REPORT_FILE
    # Bags that are single files may share a folder, and Windows has no link between drives.
    has_own_folder = not path.is_file() or (recording.folder / RESULT_FILE).exists()
    if has_own_folder and own.absolute().drive == page.absolute().drive:
        with suppress(LapsimError):  # an archive may be read-only
            if not own.is_file():
                save_text(own, run_page(recording, analysis, settings))
            return replace(summary, link=_link(page, own))
    return replace(summary, unsaved_report=run_page(recording, analysis, settings))


def with_report(summary: Summary, page: Path) -> Summary:
    """Save a report that has no place yet in a folder beside the page."""
    if summary.link:
        return summary
    name = hashlib.sha256(bytes(summary.path.absolute())).hexdigest()[:16]
    report = page.with_name(f"{page.stem}-reports") / f"{name}-{REPORT_FILE}"
    save_text(report, summary.unsaved_report)
    return replace(summary, link=_link(page, report), unsaved_report="")


def _link(page: Path, target: Path) -> str:
    return quote(os.fsencode(Path(os.path.relpath(target, page.parent)).as_posix()))


def _figures(recording: Recording, analysis: Analysis) -> Figures:
    saved = recording.saved
    figures = analysis.run.whole | {"transfers": saved.result.totals.successful_transfers}
    figures |= {METRIC_PREFIX + metric.name: metric.value for metric in saved.metrics.metrics}
    if recording.missing_share > _MOST_MISSING:
        figures |= {"path": None, "movements": None}
    return {
        name: value for name, value in figures.items() if value is not None and math.isfinite(value)
    }
