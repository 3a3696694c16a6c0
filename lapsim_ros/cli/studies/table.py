"""A study's scores as a table for reading, and as rows for a CSV file."""

import math
import statistics
from collections import defaultdict
from collections.abc import Iterator, Sequence
from dataclasses import replace

from lapsim_ros.analysis.columns import METRIC_PREFIX
from lapsim_ros.cli.studies.trial import Score, Trial

_COUNTS = {
    "successful_transfers": "transfers",
    "handoffs": "hand-offs",
    "missed_grasps": "missed grasps",
    "drops": "drops",
    "collisions": "collisions",
}


def row(trial: Trial, score: Score, metrics: Sequence[str]) -> dict[str, object]:
    """Return one trial's settings and figures by column name, with these of the tasks' own."""
    values = {
        metric.name: metric.value for metric in score.own.metrics if math.isfinite(metric.value)
    }
    return {
        "simulated_operator": 1,
        **trial.options,
        "seed": trial.seed,
        "outcome": score.outcome,
        "complete": int(score.is_complete),
        "seconds": round(score.seconds, 2),
        **{name: getattr(score.totals, name) for name in _COUNTS},
        **{METRIC_PREFIX + name: values.get(name) for name in metrics},
    }


def lines(scores: Sequence[tuple[Trial, Score]], compared: Sequence[str]) -> Iterator[str]:
    """Yield a Markdown table of means, with a row for each combination of the compared options."""
    groups: dict[tuple[str, ...], list[Score]] = defaultdict(list)
    for trial, score in scores:
        groups[tuple(str(trial.options[name]) for name in compared)].append(score)
    metrics = (metric for _, score in scores for metric in score.own.metrics)
    own = {metric.name: metric.title for metric in metrics if metric.name not in {*_COUNTS, "time"}}
    counted = "/".join(dict.fromkeys(score.own.counted for _, score in scores))
    header = [
        *compared,
        "complete",
        "seconds",
        *(_COUNTS | {"successful_transfers": counted}).values(),
        *own.values(),
    ]
    rows = [
        [*condition, *_figures(group), *(_mean(group, name) for name in own)]
        for condition, group in groups.items()
    ]
    widths = [max(map(len, column)) for column in zip(header, *rows, strict=True)]
    for cells in (header, ["-" * width for width in widths], *rows):
        yield f"| {' | '.join(map(str.ljust, cells, widths))} |"


def _figures(scores: Sequence[Score]) -> Iterator[str]:
    complete = sum(score.is_complete for score in scores)
    has_an_end = any(score.totals.objects_total for score in scores)
    yield f"{complete} of {len(scores)}" if has_an_end else "timed"
    yield f"{statistics.fmean(score.seconds for score in scores):.1f}"
    for name in _COUNTS:
        yield f"{statistics.fmean(getattr(score.totals, name) for score in scores):.2f}"


def _mean(scores: Sequence[Score], name: str) -> str:
    """Write the mean of one of a task's own metrics, over the runs in which it is defined."""
    known = [m for s in scores for m in s.own.metrics if m.name == name and math.isfinite(m.value)]
    if not known:
        return ""
    mean = replace(known[0], value=statistics.fmean(metric.value for metric in known))
    return " ".join(mean.shown()).strip()
