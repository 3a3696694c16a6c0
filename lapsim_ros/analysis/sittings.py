"""Number each participant's sittings: their unbroken series of attempts in one launch."""

from collections import Counter
from collections.abc import Sequence
from datetime import UTC, datetime, timedelta

from lapsim_ros.core.names import name_key
from lapsim_ros.recording.ledger import TRAINER
from lapsim_ros.recording.result_file import SavedResult

_LONGEST_BREAK = timedelta(hours=1)  # A trainer may be left running for days.


def start_of(saved: SavedResult) -> datetime | None:
    """Return when an attempt began, if its result says so."""
    try:
        return datetime.fromisoformat(saved.started_at).astimezone(UTC)
    except ValueError:
        return None


def playing_order(saved: SavedResult) -> tuple[str, int]:
    """Return the key that sorts attempts by when they were played."""
    return saved.started_at, saved.result.trial.attempt


def sittings(runs: Sequence[SavedResult]) -> list[int | None]:
    """Return each run's sitting, from 1, or `None` for a run of a replay or of `Trainer`."""
    numbers: list[int | None] = [None] * len(runs)
    counts: Counter[tuple[str, bool]] = Counter()
    last_of: dict[tuple[str, bool], SavedResult] = {}
    last_on: dict[int, SavedResult] = {}  # by simulator
    for index, run in sorted(enumerate(runs), key=lambda each: playing_order(each[1])):
        if run.replayed or TRAINER in run.settings:
            continue
        who = (name_key(run.result.trial.participant), run.simulated_operator)
        before = last_of.get(who)
        if not (before and _continues(before, run, last_on.get(run.result.simulator_id))):
            counts[who] += 1
        last_of[who] = last_on[run.result.simulator_id] = run
        numbers[index] = counts[who]
    return numbers


def _continues(before: SavedResult, run: SavedResult, last_here: SavedResult | None) -> bool:
    # Each launch counts its attempts from 1, and under --fast all have one simulator id.
    later = run.result.trial.attempt - before.result.trial.attempt
    one_launch = run.result.simulator_id == before.result.simulator_id and later > 0
    return one_launch and (later == 1 or last_here is before) and not _long_break(before, run)


def _long_break(before: SavedResult, run: SavedResult) -> bool:
    first, second, totals = start_of(before), start_of(run), before.result.totals
    if first is None or second is None:
        return False
    beyond = (second - first - _LONGEST_BREAK).total_seconds()
    return beyond > totals.active_seconds + totals.paused_seconds
