"""`report.html`: one attempt, on a page that a supervisor can hand to a trainee."""

import math
from pathlib import Path
from typing import NamedTuple

import numpy as np

from lapsim_ros.analysis import work
from lapsim_ros.analysis.charts import Axis, Chart, polyline
from lapsim_ros.analysis.comparable import describe_setup
from lapsim_ros.analysis.files import save_text
from lapsim_ros.analysis.glossary import METRICS, Metric, of_exercise
from lapsim_ros.analysis.metrics import HAND_METRICS, Analysis, analyse, tip_tracks
from lapsim_ros.analysis.pages import render_page
from lapsim_ros.analysis.samples import Recording, load_recording
from lapsim_ros.analysis.settings import AnalysisSettings
from lapsim_ros.core.geometry.shapes import outline
from lapsim_ros.core.types.basics import NO_INDEX, Side
from lapsim_ros.core.types.task import EventKind, TaskEvent
from lapsim_ros.exercises.peg_transfer.marks import peg_shapes
from lapsim_ros.recording.result_file import SavedResult
from lapsim_ros.recording.run_folder import REPORT_FILE

_MILLIMETRES = 1000
_MARKS = {
    EventKind.HANDOFF: "hand-off",
    EventKind.TRANSFER: "counted",
    EventKind.INCORRECT_PLACEMENT: "not counted",
    EventKind.DROP: "drop",
    EventKind.MISSED_GRASP: "missed grasp",
    EventKind.PENALTY: "penalty",
}
_ALWAYS_IN_LEGEND = (EventKind.TRANSFER, EventKind.MISSED_GRASP, EventKind.PENALTY)
_OF_RIGID_OBJECTS = ("transfers", "sparc", "ldlj", "peak_force")
_SHOWN_IF_ANY = ("handoffs", "drops")
_NOTED = (EventKind.INCORRECT_PLACEMENT, EventKind.DROP, EventKind.PENALTY, EventKind.GAP)


class _Hold(NamedTuple):
    side: str
    name: str
    start: float
    end: float


def write_report(folder: Path) -> Path:
    """Write a run folder's report with the default settings, and return its path."""
    recording, settings = load_recording(folder), AnalysisSettings()
    return save_text(
        folder / REPORT_FILE, run_page(recording, analyse(recording, settings), settings)
    )


def run_page(recording: Recording, analysis: Analysis, settings: AnalysisSettings) -> str:
    """Return the page for an analysed attempt."""
    result = recording.saved.result
    clock = Axis(0.0, max(result.totals.active_seconds, 1.0))
    active = np.flatnonzero(recording.samples.active)
    has_transfers, unfit = not work.is_deformable(recording), _unfit_metrics(recording, analysis)
    kinds = {*_ALWAYS_IN_LEGEND, *(event.kind for event in recording.events)}
    return render_page(
        "run.html",
        saved=recording.saved,
        result=result,
        setup=describe_setup(recording.saved),
        analysis=analysis,
        missing_share=recording.missing_share,
        settings=settings,
        description=recording.description,
        hand_metrics=[name for name in HAND_METRICS if name not in unfit],
        explained=[name for name in METRICS if name not in unfit],
        has_transfers=has_transfers,
        is_fls_style=work.is_fls_style(recording),
        aids=work.aids(recording),
        drawing=work.drawing(recording),
        clock=clock,
        cards=_cards(recording.saved, analysis),
        things=_fixed_things(recording),
        object_name=_object_name,
        paths={
            side: {name: polyline(flat) for name, flat in _views(tips).items()}
            for side in Side
            for tips in [recording.samples.tool(side).tip[active]]
        },
        speeds=_speed_charts(recording, clock, settings),
        holds=_holds(recording.events, result.totals.active_seconds),
        marks=[event for event in recording.events if event.kind in _MARKS],
        mark_names={kind: name for kind, name in _MARKS.items() if has_transfers or kind in kinds},
        notes=[event for event in recording.events if event.kind in _NOTED],
    )


def _unfit_metrics(recording: Recording, analysis: Analysis) -> set[str]:
    """Return the usual figures that say nothing about a cut, a loop or a stitch."""
    if not work.is_deformable(recording):
        return set()
    return {*_OF_RIGID_OBJECTS, *(name for name in _SHOWN_IF_ANY if not analysis.run.whole[name])}


def _cards(saved: SavedResult, analysis: Analysis) -> list[tuple[Metric, float | None]]:
    """Return the headline figures: the exercise's own, between those that every run has."""
    own = {
        metric.name: (of_exercise(metric), metric.value if math.isfinite(metric.value) else None)
        for metric in saved.metrics.metrics
    }
    names = ("time", "path", *(own or ("handoffs", "drops")), "collisions")
    usual = {name: (METRICS[name], value) for name, value in analysis.run.whole.items()}
    return [(usual | own | {"time": usual["time"]})[name] for name in dict.fromkeys(names)]


def _views(points: np.ndarray) -> dict[str, np.ndarray]:
    """Return points as seen from above and from the front, in millimetres with y down."""
    flipped = points * [_MILLIMETRES, -_MILLIMETRES, -_MILLIMETRES]
    return {"above": flipped[:, [0, 1]], "front": flipped[:, [0, 2]]}


def _fixed_things(recording: Recording) -> dict[str, list[tuple[str, float]]]:
    """Return what stands in the box, in each view, as lines with their widths; 0 is filled."""
    model = recording.model
    shapes = model.shapes if model else peg_shapes(recording.description)
    things: dict[str, list[tuple[str, float]]] = {"above": [], "front": []}
    for points, radius in (outline(shape) for shape in shapes if not shape.body):
        for name, flat in _views(points).items():
            line = polyline(flat if radius else _around_centre(flat))
            things[name].append((line, round(2 * radius * _MILLIMETRES, 2)))
    return things


def _around_centre(points: np.ndarray) -> np.ndarray:
    x, y = (points - points.mean(axis=0)).T
    return points[np.argsort(np.arctan2(y, x))]


def _object_name(event: TaskEvent) -> str:
    return event.text if event.ring == NO_INDEX else str(event.ring + 1)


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
        grip = (event.side, _object_name(event))
        if event.kind is EventKind.GRASP:
            since[grip] = event.active_seconds
        elif event.kind is EventKind.RELEASE and grip in since:
            holds.append(_Hold(*grip, since.pop(grip), event.active_seconds))
    return holds + [_Hold(*grip, start, end) for grip, start in since.items()]
