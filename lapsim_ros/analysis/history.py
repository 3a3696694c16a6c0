"""Each person's attempts under one folder, from their `result.json` files alone."""

import hashlib
import math
import threading
from collections.abc import Iterable
from contextlib import suppress
from dataclasses import dataclass
from pathlib import Path

from lapsim_ros.analysis.comparable import headline_setup, level_of
from lapsim_ros.core.errors import LapsimError
from lapsim_ros.core.names import name_key
from lapsim_ros.core.types.scoring import TaskMetrics
from lapsim_ros.core.types.task import Outcome, Totals
from lapsim_ros.recording.result_file import RESULT_FILE, SavedResult, read_result
from lapsim_ros.recording.run_folder import REPORT_FILE
from lapsim_ros.ui.figures import result_key


@dataclass(frozen=True, kw_only=True)
class Attempt:
    """What progress needs of a result. Only those of one `series` are compared."""

    id: str
    key: str
    folder: Path
    started_at: str
    participant: str
    simulated: bool
    replayed: bool
    series: tuple[str, str, str]  # task, level and input
    outcome: Outcome
    totals: Totals
    metrics: TaskMetrics

    @classmethod
    def of(cls, folder: Path, saved: SavedResult) -> "Attempt":
        """Keep that much, and not the histories."""
        result = saved.result
        return cls(
            id=hashlib.sha256(bytes(folder)).hexdigest()[:16],
            key=result_key(result),
            folder=folder,
            started_at=saved.started_at,
            participant=result.trial.participant,
            simulated=saved.simulated_operator,
            replayed=saved.replayed,
            series=(result.trial.task, level_of(saved), headline_setup(saved)["input"]),
            outcome=result.outcome,
            totals=result.totals,
            metrics=saved.metrics,
        )

    @property
    def by_count(self) -> bool:
        """Whether its exercise is to do as much as possible until time is up."""
        return self.outcome is Outcome.TIMEOUT and not self.totals.objects_total

    @property
    def finished(self) -> bool:
        """Whether it was played to its end, and so can be a best."""
        ended = self.outcome is Outcome.COMPLETE or self.by_count
        return ended and math.isfinite(self.totals.active_seconds + self.totals.objects_completed)


def best_of(attempts: Iterable[Attempt]) -> Attempt | None:
    """Return the finished attempt that did most, and of those the quickest and earliest."""
    finished = (attempt for attempt in attempts if attempt.finished)
    return min(
        finished,
        key=lambda each: (-each.totals.objects_completed, each.totals.active_seconds),
        default=None,
    )


class History:
    """Reads each result once. A damaged one is left out, and nothing outside `root` is read."""

    def __init__(self, root: Path) -> None:
        self.simulated = False  # then the virtual operator's attempts count, and nobody else's
        self._root = root.resolve()
        self._read: dict[tuple[Path, int], Attempt | None] = {}  # by file and time of change
        self._lock = threading.Lock()

    def attempts(self) -> list[Attempt]:
        """Look at the folder again, and return every attempt, oldest first."""
        with self._lock:
            found = {}
            for path in self._root.rglob(RESULT_FILE):
                with suppress(OSError):
                    key = (path, path.stat().st_mtime_ns)
                    found[key] = self._read[key] if key in self._read else self._attempt(path)
            self._read = found
        return sorted(filter(None, found.values()), key=lambda attempt: attempt.started_at)

    def of(self, name: str) -> list[Attempt]:
        """Look at the folder again, and return a person's attempts, oldest first."""
        return self.own(name, self.attempts())

    def own(self, name: str, attempts: Iterable[Attempt]) -> list[Attempt]:
        """Pick out a person's own attempts whose clock ran."""
        person = name_key(name)
        return [
            attempt
            for attempt in attempts
            if self.counts(attempt) and attempt.totals.active_seconds > 0
            if name_key(attempt.participant) == person
        ]

    def counts(self, attempt: Attempt) -> bool:
        """Tell whether an attempt belongs in anyone's progress."""
        return attempt.simulated == self.simulated and not attempt.replayed

    def folder(self, run_id: str) -> Path | None:
        """Return the folder of an attempt that has been listed, without touching the disk."""
        listed = filter(None, self._read.values())
        return next((attempt.folder for attempt in listed if attempt.id == run_id), None)

    def report_file(self, folder: Path) -> Path | None:
        """Return an attempt's report, if it has one."""
        path = folder / REPORT_FILE
        return path if self._holds(path) else None

    def _attempt(self, path: Path) -> Attempt | None:
        try:
            return Attempt.of(path.parent, read_result(path)) if self._holds(path) else None
        except (LapsimError, TypeError):  # the latter for settings of another shape
            return None

    def _holds(self, path: Path) -> bool:
        return path.is_file() and path.resolve().is_relative_to(self._root)
