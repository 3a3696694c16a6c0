"""`report.html`: one attempt, on a page that a supervisor can hand to a trainee."""

from pathlib import Path
from typing import NamedTuple

import numpy as np

from lapsim_ros.analysis.charts import Axis, Chart, polyline
from lapsim_ros.analysis.comparable import describe_setup
from lapsim_ros.analysis.metrics import HAND_METRICS, Analysis, analyse, tip_tracks
from lapsim_ros.analysis.pages import save_page
from lapsim_ros.analysis.samples import Recording, load_recording
from lapsim_ros.analysis.settings import AnalysisSettings
from lapsim_ros.core.types.basics import Side
from lapsim_ros.core.types.task import EventKind, TaskEvent

REPORT_FILE = "report.html"

_MILLIMETRES = 1000
_MARKS = {
    EventKind.HANDOFF: "hand-off",
    EventKind.TRANSFER: "transfer",
    EventKind.INCORRECT_PLACEMENT: "not counted",
    EventKind.DROP: "drop",
    EventKind.MISSED_GRASP: "missed grasp",
}
_NOTED = (EventKind.INCORRECT_PLACEMENT, EventKind.DROP, EventKind.PENALTY, EventKind.GAP)


class _Hold(NamedTuple):
    side: str
    ring: int
    start: float
    end: float


def write_report(folder: Path) -> Path:
    """Write a run folder's report with the default settings, and return its path."""
    recording, settings = load_recording(folder), AnalysisSettings()
    return save_report(folder / REPORT_FILE, recording, analyse(recording, settings), settings)


def save_report(
    path: Path, recording: Recording, analysis: Analysis, settings: AnalysisSettings
) -> Path:
    """Write the page for an analysed attempt."""
    result = recording.saved.result
    clock = Axis(0.0, max(result.totals.active_seconds, 1.0))
    active = np.flatnonzero(recording.samples.active)
    return save_page(
        path,
        "run.html",
        saved=recording.saved,
        result=result,
        setup=describe_setup(recording.saved),
        analysis=analysis,
        missing_share=recording.missing_share,
        settings=settings,
        description=recording.description,
        hand_metrics=HAND_METRICS,
        clock=clock,
        paths={side: _views(recording.samples.tool(side).tip[active]) for side in Side},
        speeds=_speed_charts(recording, clock, settings),
        holds=_holds(recording.events, result.totals.active_seconds),
        marks=[event for event in recording.events if event.kind in _MARKS],
        mark_names=_MARKS,
        notes=[event for event in recording.events if event.kind in _NOTED],
    )


def _views(tips: np.ndarray) -> dict[str, str]:
    """Return a path as seen from above and from the front, in millimetres with y down."""
    flipped = tips * [_MILLIMETRES, -_MILLIMETRES, -_MILLIMETRES]
    return {"above": polyline(flipped[:, [0, 1]]), "front": polyline(flipped[:, [0, 2]])}


def _speed_charts(recording: Recording, clock: Axis, settings: AnalysisSettings) -> list[Chart]:
    samples = recording.samples
    rows = np.flatnonzero(samples.active)
    times, tracks = tip_tracks(samples, rows, settings)
    peaks = [stretch.speeds.max() * _MILLIMETRES for side in Side for stretch in tracks[side]]
    charts = []
    for side in Side:
        chart = Chart(f"{side.capitalize()} tip, mm/s", clock, Axis.around(peaks), style=side)
        for stretch in tracks[side]:
            at = times[0] + stretch.ticks / settings.rate
            on_task_clock = np.interp(at, times, samples.active_seconds[rows])
            chart.add_line(on_task_clock, stretch.speeds * _MILLIMETRES)
        charts.append(chart)
    return charts


def _holds(events: tuple[TaskEvent, ...], end: float) -> list[_Hold]:
    holds, since = [], {}
    for event in events:
        grip = (event.side, event.ring)
        if event.kind is EventKind.GRASP:
            since[grip] = event.active_seconds
        elif event.kind is EventKind.RELEASE and grip in since:
            holds.append(_Hold(*grip, since.pop(grip), event.active_seconds))
    return holds + [_Hold(*grip, start, end) for grip, start in since.items()]
