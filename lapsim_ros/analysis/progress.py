"""A person's progress as the page shows it, and as a table to download."""

import csv
import io
import math
from collections import defaultdict
from collections.abc import Sequence
from typing import Any

from lapsim_ros.analysis.columns import METRIC_PREFIX
from lapsim_ros.analysis.history import Attempt, History, best_of
from lapsim_ros.analysis.spreadsheet import as_text
from lapsim_ros.ui import figures, wording

_COLUMNS = (
    *("started_at", "participant", "task", "level", "input", "outcome"),
    *("simulated_operator", "time", "completed", "total", "collisions", "tip_path"),
)


class Progress:
    """Answers a page's questions, by the names in `ui/web/static/types.js`."""

    def __init__(self, history: History) -> None:
        self._history = history

    def progress(self, name: str) -> dict[str, Any]:
        """Return a person's attempts by exercise, level and input, the latest played first."""
        by_series = defaultdict(list)
        for attempt in self._history.of(name):
            by_series[attempt.series].append(attempt)
        played = sorted(by_series.values(), key=lambda each: each[-1].started_at, reverse=True)
        return {"series": [self._series(attempts) for attempts in played]}

    def attempt(self, key: str) -> dict[str, Any] | None:
        """Return an attempt beside the best of those before it, once it is saved."""
        attempts = self._history.attempts()
        saved = [attempt for attempt in attempts if attempt.key == key]
        if not saved:
            return None
        attempt = next(filter(self._history.counts, saved), saved[0])  # Scoring again keeps a key.
        counts = self._history.counts(attempt)
        own = self._history.own(attempt.participant, attempts) if counts else []
        earlier = (each for each in own if each.started_at < attempt.started_at)
        best = best_of(each for each in earlier if each.series == attempt.series)
        return self._row(attempt) | {
            "comparison": _comparison(attempt, best) if counts else "",
            "is_best": counts and best_of(filter(None, (best, attempt))) is attempt,
            "best_figures": best and figures.result_figures(best.totals, best.metrics),
        }

    def report(self, run_id: str) -> bytes | None:
        """Return a run's report, if it has one."""
        self._history.attempts()
        folder = self._history.folder(run_id)
        file = self._history.report_file(folder) if folder else None
        return file.read_bytes() if file else None

    def table(self, name: str) -> bytes:
        """Return a person's attempts as CSV, in seconds and metres."""
        rows = [_cells(attempt) for attempt in self._history.of(name)]
        own = sorted({column for row in rows for column in row} - {*_COLUMNS})
        text = io.StringIO()
        writer = csv.DictWriter(text, [*_COLUMNS, *own], lineterminator="\n")
        writer.writeheader()
        writer.writerows(rows)
        return text.getvalue().encode("utf-8-sig", "backslashreplace")  # Excel needs the mark.

    def _series(self, attempts: Sequence[Attempt]) -> dict[str, Any]:
        task, level, steering = attempts[0].series
        best = best_of(attempts)
        return {
            "exercise": task,
            "title": wording.task_heading(task),
            "level": level,
            "input": steering,
            "simulated": attempts[0].simulated,
            "best": best and {"id": best.id, "score": _score(best)},
            "attempts": [self._row(attempt) for attempt in attempts],
            "curves": _curves(attempts),
        }

    def _row(self, attempt: Attempt) -> dict[str, Any]:
        return {
            "id": attempt.id,
            "started_at": attempt.started_at,
            "outcome": wording.OUTCOMES[attempt.outcome],
            "figures": figures.result_figures(attempt.totals, attempt.metrics),
            "has_report": self._history.report_file(attempt.folder) is not None,
        }


def _score(attempt: Attempt) -> str:
    totals = attempt.totals
    if attempt.by_count:
        return f"{totals.objects_completed} {attempt.metrics.counted}"
    return f"{totals.active_seconds:.1f} s"


def _comparison(attempt: Attempt, best: Attempt | None) -> str:
    if not attempt.finished:
        return f"Your best is {_score(best)}." if best else "Play it to its end to set a best."
    if best is None:
        return "Your first result: this is the one to beat."
    more = attempt.totals.objects_completed - best.totals.objects_completed
    sooner = round(best.totals.active_seconds, 1) - round(attempt.totals.active_seconds, 1)
    if more > 0:
        return f"A new best: {more} more than before."
    if more < 0:
        return f"{-more} fewer than your best."
    if sooner > 0:
        return f"A new best: {sooner:.1f} s faster than before."
    return f"{-sooner:.1f} s slower than your best." if sooner else "Level with your best."


def _curves(attempts: Sequence[Attempt]) -> list[dict[str, Any]]:
    """Return each figure over the attempts. An unfinished one would flatter, and is a gap."""
    curves: dict[tuple[str, str], list[float | None]] = defaultdict(lambda: [None] * len(attempts))
    for index, attempt in enumerate(attempts):
        if not attempt.finished:
            continue
        totals = attempt.totals
        values: dict[tuple[str, str], float] = (
            {(attempt.metrics.counted, ""): totals.objects_completed}
            if attempt.by_count
            else {("time", "s"): totals.active_seconds}
        )
        for metric in figures.own_metrics(totals, attempt.metrics):
            scale, unit = metric.shown_as
            values[metric.title, unit] = metric.value * scale
        values["tip path", "m"] = totals.left_path + totals.right_path
        for label, value in values.items():
            if math.isfinite(value):
                curves[label][index] = value
    return [{"name": name, "unit": unit, "values": each} for (name, unit), each in curves.items()]


def _cells(attempt: Attempt) -> dict[str, object]:
    totals = attempt.totals
    texts = (attempt.participant, *attempt.series, attempt.outcome)
    numbers = (
        int(attempt.simulated),
        *(totals.active_seconds, totals.objects_completed, totals.objects_total),
        *(totals.collisions, totals.left_path + totals.right_path),
    )
    row = dict(zip(_COLUMNS, (attempt.started_at, *map(as_text, texts), *numbers), strict=True))
    row |= {METRIC_PREFIX + metric.name: metric.value for metric in attempt.metrics.metrics}
    return {
        name: (f"{value:.9g}" if math.isfinite(value) else "")
        if isinstance(value, float)
        else value
        for name, value in row.items()
    }
