"""A study's scores as a table for reading, and as rows for a CSV file."""

import statistics
from collections import defaultdict
from collections.abc import Iterator, Sequence

from lapsim_ros.cli.studies.trial import Score, Trial

_COUNTS = {
    "successful_transfers": "transfers",
    "handoffs": "hand-offs",
    "missed_grasps": "missed grasps",
    "drops": "drops",
    "collisions": "collisions",
}


def row(trial: Trial, score: Score) -> dict[str, object]:
    """Return one trial's settings and figures by column name."""
    return {
        "simulated_operator": 1,
        **trial.options,
        "seed": trial.seed,
        "outcome": score.outcome,
        "complete": int(score.is_complete),
        "seconds": round(score.seconds, 2),
        **{name: getattr(score.totals, name) for name in _COUNTS},
    }


def lines(scores: Sequence[tuple[Trial, Score]], compared: Sequence[str]) -> Iterator[str]:
    """Yield a Markdown table of means, with a row for each combination of the compared options."""
    groups: dict[tuple[str, ...], list[Score]] = defaultdict(list)
    for trial, score in scores:
        groups[tuple(str(trial.options[name]) for name in compared)].append(score)
    header = [*compared, "complete", "seconds", *_COUNTS.values()]
    rows = [[*condition, *_figures(group)] for condition, group in groups.items()]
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
