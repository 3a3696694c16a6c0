"""One run's rows of the tables of trials, transfers, samples and events."""

import hashlib
import json
from collections.abc import Iterator
from pathlib import Path
from typing import Any, NamedTuple

import numpy as np

from lapsim_ros.analysis.columns import METRIC_PREFIX, TABLES
from lapsim_ros.analysis.comparable import headline_setup, level_of, setup_of
from lapsim_ros.analysis.groups import Groups
from lapsim_ros.analysis.metrics import Analysis, analyse
from lapsim_ros.analysis.samples import Recording, load_recording
from lapsim_ros.analysis.settings import AnalysisSettings
from lapsim_ros.analysis.sittings import start_of
from lapsim_ros.analysis.tables.format import Row, TableFormat
from lapsim_ros.analysis.track import Floats
from lapsim_ros.core.types.basics import NO_INDEX, Side
from lapsim_ros.core.types.task import EventKind
from lapsim_ros.recording.result_file import SavedResult


class RunRows(NamedTuple):
    """One run's part of the tables."""

    saved: SavedResult  # without its histories
    trial: Row  # without the columns that depend on other runs
    chunks: list[tuple[str, Any]]  # of the other tables, each with its table's name


def rows_of(
    settings: AnalysisSettings, groups: Groups, file_format: TableFormat, path: Path
) -> RunRows:
    """Read and analyse one run."""
    recording = load_recording(path)
    analysis = analyse(recording, settings)
    identity = _identity(recording.saved, groups, path)
    chunks = [
        (name, file_format.encode(TABLES[name], ({**identity, **row} for row in rows)))
        for name, rows in (("transfers", _transfers(analysis)), ("events", _events(recording)))
    ]
    for side in Side:
        labels, numbers = {"run": identity["run"], "side": side}, _samples(recording, side)
        chunks.append(("samples", file_format.encode_numbers(TABLES["samples"], labels, numbers)))
    trial = {**identity, **_trial(recording), **analysis.run.flat()}
    return RunRows(recording.brief, trial, chunks)


def _identity(saved: SavedResult, groups: Groups, path: Path) -> Row:
    trial = saved.result.trial
    return {
        "run": str(path),
        "participant": trial.participant,
        "condition": trial.condition,
        "trial": trial.number,
        "task": trial.task,
        "simulated_operator": saved.simulated_operator,
        "group": groups.of(trial.participant),
    }


def _trial(recording: Recording) -> Row:
    saved, totals = recording.saved, recording.saved.result.totals
    setup = json.dumps(setup_of(saved), sort_keys=True)
    return {
        "started_at": start_of(saved),
        "replayed": saved.replayed,
        **headline_setup(saved),
        "setup": f"s{hashlib.sha256(setup.encode()).hexdigest()[:8]}",
        "outcome": saved.result.outcome,
        "paused_time": totals.paused_seconds,
        "transfers": totals.successful_transfers,
        "incorrect_placements": totals.incorrect_placements,
        "penalties": totals.penalties,
        "missing_share": recording.missing_share,
        "level": level_of(saved),
        **{METRIC_PREFIX + metric.name: metric.value for metric in saved.metrics.metrics},
    }


def _transfers(analysis: Analysis) -> Iterator[Row]:
    for number, transfer in enumerate(analysis.transfers, start=1):
        lift, placement = transfer.lift, transfer.placement
        yield {
            "transfer": number,
            **_indices(ring=lift.ring, from_seat=lift.seat, to_seat=placement.seat),
            "picked_by": lift.side,
            "placed_by": placement.side,
            "start": lift.active_seconds,
            **transfer.measures.flat(),
        }


def _events(recording: Recording) -> Iterator[Row]:
    """Yield the referee's events, and the changes of settings, which a result keeps apart."""
    rows: list[Row] = [
        {name: getattr(event, name) for name in ("step", "active_seconds", "kind", "side", "text")}
        | _indices(ring=event.ring, seat=event.seat)
        for event in recording.events
        if event.kind is not EventKind.SETTING_CHANGED
    ]
    rows += (
        {
            "active_seconds": change.active_seconds,
            "kind": EventKind.SETTING_CHANGED,
            "text": f"{change.node}.{change.name} = {json.dumps(change.new, ensure_ascii=False)}",
        }
        for change in recording.saved.setting_changes
    )
    yield from sorted(rows, key=lambda row: row["active_seconds"])


def _samples(recording: Recording, side: Side) -> Floats:
    samples, tool = recording.samples, recording.samples.tool(side)
    clock = (samples.step, samples.time, samples.active_seconds, samples.active)
    forces = (tool.grip_force, tool.collision_force)
    return np.column_stack([*clock, tool.tip, tool.measured, tool.setpoint, tool.command, *forces])


def _indices(**indices: int) -> dict[str, int]:
    return {name: index for name, index in indices.items() if index != NO_INDEX}
