"""Learning curves over many runs, with runs of different settings kept apart."""

import math
import os
from collections import defaultdict
from collections.abc import Iterable, Mapping
from contextlib import suppress
from dataclasses import dataclass, replace
from pathlib import Path
from urllib.parse import quote

from lapsim_ros.analysis.charts import Axis, Chart
from lapsim_ros.analysis.columns import METRIC_PREFIX
from lapsim_ros.analysis.comparable import describe_setup, setup_of
from lapsim_ros.analysis.glossary import METRICS, Metric, of_exercise
from lapsim_ros.analysis.metrics import analyse
from lapsim_ros.analysis.motion import Figures
from lapsim_ros.analysis.pages import save_page
from lapsim_ros.analysis.report import save_report
from lapsim_ros.analysis.samples import load_recording
from lapsim_ros.analysis.settings import AnalysisSettings
from lapsim_ros.core.errors import LapsimError
from lapsim_ros.core.types.task import Outcome
from lapsim_ros.recording.result_file import RESULT_FILE, SavedResult
from lapsim_ros.recording.run_folder import REPORT_FILE

_ALWAYS_CHARTED = ("path", "drops", "collisions")
_MOST_MISSING = 0.01  # of a run's scenes; a shorter path would pass for progress
_TABULATED = ("time", "transfers", "path", "movements", "drops", "missed_grasps", "collisions")


@dataclass(frozen=True)
class Summary:
    """The little of a run that a study's page shows."""

    folder: Path
    saved: SavedResult
    figures: Figures


@dataclass(frozen=True)
class _Learner:
    name: str
    runs: list[Summary]
    charts: list[Chart]


@dataclass(frozen=True)
class _Group:
    example: SavedResult
    setup: list[str]
    differences: dict[str, str]
    learners: list[_Learner]
    columns: dict[str, Metric]  # how each tabulated figure is shown


def summarise(settings: AnalysisSettings, path: Path) -> Summary:
    """Analyse one run, and give it its own report if it has none, as after a crash."""
    recording = load_recording(path)
    analysis = analyse(recording, settings)
    folder, result = recording.folder, recording.saved.result
    has_own_folder = (folder / RESULT_FILE).exists() or not path.is_file()
    if has_own_folder and not (folder / REPORT_FILE).exists():
        with suppress(LapsimError):  # an archive may be read-only
            save_report(folder / REPORT_FILE, recording, analysis, settings)
    light = replace(recording.saved, result=replace(result, events=(), tip_samples=()))
    figures = analysis.run.whole | {"transfers": result.totals.successful_transfers}
    figures |= {
        METRIC_PREFIX + metric.name: metric.value if math.isfinite(metric.value) else None
        for metric in recording.saved.metrics.metrics
    }
    if recording.missing_share > _MOST_MISSING:
        figures |= {"path": None, "movements": None}
    return Summary(folder, light, figures)


def save_curves(
    path: Path, runs: Iterable[Summary], failures: Mapping[Path, str], settings: AnalysisSettings
) -> Path:
    """Write the page for a study."""
    alike: dict[tuple[tuple[str, str], ...], list[Summary]] = defaultdict(list)
    for run in sorted(runs, key=lambda run: (run.saved.started_at, run.saved.result.trial.attempt)):
        alike[tuple(sorted(setup_of(run.saved).items()))].append(run)
    setups = [dict(setup) for setup in alike]
    return save_page(
        path,
        "study.html",
        groups=[_group(members, setups) for members in alike.values()],
        run_count=sum(map(len, alike.values())),
        failures=failures,
        settings=settings,
        tabulated=_TABULATED,
        link=lambda run: quote(os.fsencode(os.path.relpath(run.folder / REPORT_FILE, path.parent))),
    )


def _group(runs: list[Summary], all_setups: list[dict[str, str]]) -> _Group:
    example = runs[0].saved
    setup = setup_of(example)
    peers = [other for other in all_setups if other["task"] == setup["task"]]
    differences = {
        name: value
        for name, value in setup.items()
        if any(other.get(name, value) != value for other in peers)
    }
    by_name: dict[str, list[Summary]] = defaultdict(list)
    for run in runs:
        by_name[run.saved.result.trial.participant].append(run)
    # A task that only time ends always takes the same time.
    charted = ["time" if example.result.totals.objects_total else "transfers", *_ALWAYS_CHARTED]
    totals = (run.saved.result.totals for run in _finished(runs))
    if any(total.objects_completed < total.objects_total for total in totals):
        charted.append("transfers")  # or a run cut short by lost objects would pass for a quick one
    longest = max(len(_finished(own)) for own in by_name.values())
    of_its_own = {
        METRIC_PREFIX + metric.name: of_exercise(metric)
        for run in runs
        for metric in run.saved.metrics.metrics
        if metric.name not in METRICS
    }
    counted = METRICS["transfers"]._replace(label=example.metrics.counted.capitalize())
    shown = METRICS | of_its_own | {"transfers": counted}
    charted[1:1] = of_its_own
    learners = [
        _Learner(
            name,
            own,
            [_curve(m, shown[m], _finished(own), _finished(runs), longest) for m in charted],
        )
        for name, own in sorted(by_name.items())
    ]
    columns = {name: shown[name] for name in (*_TABULATED, *of_its_own)}
    return _Group(example, describe_setup(example), differences, learners, columns)


def _finished(runs: list[Summary]) -> list[Summary]:
    return [run for run in runs if run.saved.result.outcome is not Outcome.STOPPED]


def _curve(
    name: str, metric: Metric, own: list[Summary], everyone: list[Summary], longest: int
) -> Chart:
    scale = Axis.around(
        [(run.figures.get(name) or 0.0) * metric.shown_scale for run in everyone],
        whole=not metric.decimals or name == "time",
    )
    title = f"{metric.label}, {metric.shown_unit}" if metric.shown_unit else metric.label
    chart = Chart(title, Axis(0.5, max(longest, 1) + 0.5, whole=True), scale, style="left")
    points = []
    for number, run in enumerate(own, start=1):
        if (value := run.figures.get(name)) is not None:
            points.append((number, value * metric.shown_scale))
            chart.add_dot(*points[-1], f"Trial {number}: {metric.show(value)} {metric.shown_unit}")
    if points:
        chart.add_line(*zip(*points, strict=True))
    return chart
