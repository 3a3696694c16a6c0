"""`result.json`: an attempt's result, with the settings and versions that produced it."""

import dataclasses
import json
import math
import os
from dataclasses import dataclass, field
from pathlib import Path
from typing import Any

from lapsim_ros.core.atomic_file import atomic_write
from lapsim_ros.core.errors import LapsimError
from lapsim_ros.core.types.basics import Point
from lapsim_ros.core.types.scoring import NO_METRICS, Metric, TaskMetrics
from lapsim_ros.core.types.task import (
    EventKind,
    Outcome,
    PauseInterval,
    TaskEvent,
    TaskResult,
    TipSample,
    Totals,
    Trial,
)

RESULT_FILE = "result.json"
SCHEMA_VERSION = 1

_RESERVED_BYTES = 1 << 20  # enough for full histories
_HEADLINE = (
    "active_seconds",
    "paused_seconds",
    "objects_completed",
    "objects_total",
    "successful_transfers",
)
_COUNTS = (
    "grasps",
    "releases",
    "handoffs",
    "drops",
    "incorrect_placements",
    "successful_placements",
    "missed_grasps",
    "collisions",
    "penalties",
)
_PROVENANCE = ("stamp", "simulator_id", "last_step", "missing_steps")
_HISTORIES = ("events", "tip_samples", "pause_intervals")


@dataclass(frozen=True, slots=True, kw_only=True)
class SettingChange:
    """One parameter that changed during an attempt, at a time on the task clock."""

    active_seconds: float
    node: str
    name: str
    old: Any
    new: Any


@dataclass(frozen=True, kw_only=True)
class SavedResult:
    """All of `result.json`. `settings` are by node, as the attempt began; `started_at` is UTC."""

    result: TaskResult
    metrics: TaskMetrics = NO_METRICS  # of which the file keeps the figures and their wording
    started_at: str = ""
    simulated_operator: bool = False
    replayed: bool = False
    settings: dict[str, dict[str, Any]] = field(default_factory=dict)
    setting_changes: tuple[SettingChange, ...] = ()
    versions: dict[str, str] = field(default_factory=dict)


def reserve_space(path: Path) -> None:
    """Set disk space aside for `write_result`, so that a bag that fills the disk spares it."""
    _partial(path).write_bytes(b" " * _RESERVED_BYTES)


def release_space(path: Path) -> None:
    """Give back what `reserve_space` took, if no result has used it."""
    _partial(path).unlink(missing_ok=True)


def write_result(path: Path, saved: SavedResult) -> None:
    """Write the file so that a reader sees all of it or none. It may raise `OSError`."""
    with (
        atomic_write(path, reserved=_partial(path)) as partial,
        partial.open("r+b" if partial.exists() else "wb") as file,
    ):
        file.write(_layout(to_document(saved)).encode(errors="backslashreplace"))
        file.truncate()
        file.flush()
        os.fsync(file.fileno())


def read_result(path: Path) -> SavedResult:
    """Read a `result.json`, or the one in a run folder."""
    path = path / RESULT_FILE if path.is_dir() else path
    try:
        document = json.loads(path.read_bytes())
        if document["schema_version"] > SCHEMA_VERSION:
            raise LapsimError(f"{path} was written by a later lapsim_ros; upgrade to read it")
        return _from_document(document)
    except OSError as error:
        raise LapsimError(f"cannot read {path}: {error.strerror}; give a run folder") from error
    except (KeyError, TypeError, ValueError, AttributeError, OverflowError) as error:
        cause = f"it has no {error}" if isinstance(error, KeyError) else error
        raise LapsimError(
            f"{path} is not a result: {cause}; move it away, and it is rebuilt from the bag"
        ) from error


def to_document(saved: SavedResult) -> dict[str, Any]:
    """Return the file's content. A number that is not finite becomes `None`."""
    result, trial, totals = saved.result, saved.result.trial, saved.result.totals
    document = {
        "schema_version": SCHEMA_VERSION,
        "task": trial.task,
        "outcome": result.outcome,
        "reason": result.reason,
        "participant": trial.participant,
        "condition": trial.condition,
        "trial": trial.number,
        "trials_planned": trial.planned,
        "attempt": trial.attempt,
        "started_at": saved.started_at,
        "simulated_operator": saved.simulated_operator,
        "replayed": saved.replayed,
        **{name: getattr(totals, name) for name in _HEADLINE},
        "title": saved.metrics.title,
        "counted": saved.metrics.counted,
        "metrics": saved.metrics.metrics,
        "counts": {name: getattr(totals, name) for name in _COUNTS},
        "path_metres": {
            "left": totals.left_path,
            "right": totals.right_path,
            "total": totals.left_path + totals.right_path,
        },
        "peak_force_newtons": totals.peak_force,
        **{name: getattr(result, name) for name in _PROVENANCE},
        "versions": saved.versions,
        "settings": saved.settings,
        "setting_changes": saved.setting_changes,
    }
    for name in _HISTORIES:
        document[f"{name}_truncated"] = getattr(result, f"{name}_truncated")
        document[name] = getattr(result, name)
    return {key: _plain(value) for key, value in document.items()}


def _partial(path: Path) -> Path:
    return path.with_name(f".{path.name}.partial")


def _plain(value: Any) -> Any:
    if dataclasses.is_dataclass(value):
        return {part.name: _plain(getattr(value, part.name)) for part in dataclasses.fields(value)}
    if isinstance(value, dict):
        return {key: _plain(item) for key, item in value.items()}
    if isinstance(value, list | tuple):
        return [_plain(item) for item in value]
    return None if isinstance(value, float) and not math.isfinite(value) else value


def _layout(document: dict[str, Any]) -> str:
    """Indent, but give each entry of a history one line."""
    entries = []
    for key, value in document.items():
        if isinstance(value, list) and value:
            lines = ",\n  ".join(json.dumps(item, ensure_ascii=False) for item in value)
            text = f"[\n  {lines}\n]"
        else:
            text = json.dumps(value, indent=2, ensure_ascii=False)
        entries.append(f'  "{key}": ' + text.replace("\n", "\n  "))
    return "{\n" + ",\n".join(entries) + "\n}\n"


def _from_document(document: dict[str, Any]) -> SavedResult:
    return SavedResult(
        result=_result(document),
        metrics=_metrics(document) if "metrics" in document else NO_METRICS,
        started_at=str(document["started_at"]),
        simulated_operator=bool(document["simulated_operator"]),
        replayed=bool(document["replayed"]),
        settings={node: dict(values) for node, values in document["settings"].items()},
        setting_changes=tuple(_known(SettingChange, item) for item in document["setting_changes"]),
        versions=dict(document["versions"]),
    )


def _result(document: dict[str, Any]) -> TaskResult:
    return TaskResult(
        trial=Trial(
            attempt=int(document["attempt"]),
            task=str(document["task"]),
            participant=str(document["participant"]),
            condition=str(document["condition"]),
            number=int(document["trial"]),
            planned=int(document["trials_planned"]),
        ),
        outcome=Outcome(document["outcome"]),
        reason=str(document["reason"]),
        totals=Totals(
            **{name: _number(document[name]) for name in _HEADLINE},
            **{name: _number(document["counts"][name]) for name in _COUNTS},
            left_path=_number(document["path_metres"]["left"]),
            right_path=_number(document["path_metres"]["right"]),
            peak_force=_number(document["peak_force_newtons"]),
        ),
        events=tuple(
            _known(TaskEvent, item | {"kind": EventKind(item["kind"])})
            for item in document["events"]
        ),
        tip_samples=tuple(
            _known(TipSample, item | {"left": Point(*item["left"]), "right": Point(*item["right"])})
            for item in document["tip_samples"]
        ),
        pause_intervals=tuple(_known(PauseInterval, item) for item in document["pause_intervals"]),
        **{name: _number(document[name]) for name in _PROVENANCE},
        **{f"{name}_truncated": document[f"{name}_truncated"] for name in _HISTORIES},
    )


def _metrics(document: dict[str, Any]) -> TaskMetrics:
    return TaskMetrics(
        title=str(document["title"]),
        counted=str(document["counted"]),
        metrics=tuple(
            _known(Metric, {k: str(v) for k, v in item.items()} | {"value": _number(item["value"])})
            for item in document["metrics"]
        ),
    )


def _number(value: object) -> Any:
    if not isinstance(value, int | float | None):
        raise TypeError(f"{value!r} stands where a number belongs")
    return math.nan if value is None else value


def _known(kind: Any, values: dict[str, Any]) -> Any:
    """Build a dataclass, ignoring keys that a later release may add."""
    return kind(**{part.name: values[part.name] for part in dataclasses.fields(kind)})
