"""Tidy CSV tables of trials, transfers and samples."""

import csv
import hashlib
import io
import json
import math
from collections.abc import Iterable, Iterator, Sequence
from contextlib import ExitStack
from pathlib import Path
from typing import NamedTuple

import numpy as np

from lapsim_ros.analysis.columns import METRIC_PREFIX, TABLES, Column, metric_columns
from lapsim_ros.analysis.comparable import headline_setup, level_of, setup_of
from lapsim_ros.analysis.files import replacing
from lapsim_ros.analysis.metrics import Analysis, analyse
from lapsim_ros.analysis.samples import Recording, load_recording
from lapsim_ros.analysis.settings import AnalysisSettings
from lapsim_ros.analysis.spreadsheet import as_text, is_evaluated
from lapsim_ros.core.parameters import flatten
from lapsim_ros.core.types.basics import NO_INDEX, Side
from lapsim_ros.core.types.scoring import Metric

_Row = dict[str, object]

_ENCODING = "utf-8-sig"  # without the mark, Excel garbles accents


class Rows(NamedTuple):
    """One run's part of the tables."""

    trial: list[object]  # without the exercise's own metrics
    task: str
    metrics: tuple[Metric, ...]
    texts: dict[str, str]  # of the other tables, as CSV


def tables_of(settings: AnalysisSettings, path: Path) -> Rows:
    """Return one run's rows of each table."""
    recording = load_recording(path)
    analysis, saved = analyse(recording, settings), recording.saved
    identity = _identity(recording, path)
    trial = identity | _trial(recording) | analysis.run.flat()
    transfers = (identity | transfer for transfer in _transfers(analysis))
    texts = {
        "transfers": _csv(_cells(row, TABLES["transfers"]) for row in transfers),
        "samples": "".join(_samples(recording, identity["run"], side) for side in Side),
    }
    cells = _cells(trial, TABLES["trials"])
    return Rows(cells, saved.result.trial.task, saved.metrics.metrics, texts)


def save_tables(folder: Path, runs: Iterable[Rows], settings: AnalysisSettings) -> None:
    """Write the tables, the column dictionary and the settings that the metrics used."""
    with ExitStack() as stack:
        files = {
            name: stack.enter_context(replacing(folder / f"{name}.csv", _ENCODING))
            for name in (*TABLES, "columns", "analysis_settings")
        }
        for name in ("transfers", "samples"):
            files[name].write(_csv([[column.name for column in TABLES[name]]]))
        trials = []
        for run in runs:
            trials.append(run._replace(texts={}))
            for name, text in run.texts.items():
                files[name].write(text)
        own = metric_columns((run.task, metric) for run in trials for metric in run.metrics)
        tables = TABLES | {"trials": (*TABLES["trials"], *own)}
        files["trials"].write(_csv([[column.name for column in tables["trials"]]]))
        files["trials"].write(_csv(run.trial + _metric_cells(run.metrics, own) for run in trials))
        entries = [(name, *column) for name, columns in tables.items() for column in columns]
        files["columns"].write(_csv([("table", "column", "unit", "meaning"), *entries]))
        files["analysis_settings"].write(_csv([("name", "value"), *flatten(settings).items()]))


def _metric_cells(metrics: Iterable[Metric], columns: Sequence[Column]) -> list[object]:
    known = {METRIC_PREFIX + m.name: m.value for m in metrics if math.isfinite(m.value)}
    return _cells({column.name: known.get(column.name) for column in columns}, columns)


def _identity(recording: Recording, path: Path) -> _Row:
    trial = recording.saved.result.trial
    return {
        "run": f"./{path}" if is_evaluated(str(path)) else str(path),
        "participant": as_text(trial.participant),
        "condition": as_text(trial.condition),
        "trial": trial.number,
        "task": as_text(trial.task),
        "simulated_operator": int(recording.saved.simulated_operator),
    }


def _trial(recording: Recording) -> _Row:
    saved, totals = recording.saved, recording.saved.result.totals
    setup = json.dumps(setup_of(saved), sort_keys=True)
    return {
        "started_at": saved.started_at,
        "replayed": int(saved.replayed),
        **{name: as_text(value) for name, value in headline_setup(saved).items()},
        "setup": f"s{hashlib.sha256(setup.encode()).hexdigest()[:8]}",
        "outcome": saved.result.outcome,
        "paused_time": totals.paused_seconds,
        "transfers": totals.successful_transfers,
        "incorrect_placements": totals.incorrect_placements,
        "penalties": totals.penalties,
        "missing_share": recording.missing_share,
        "level": as_text(level_of(saved)),
    }


def _transfers(analysis: Analysis) -> Iterator[_Row]:
    for number, transfer in enumerate(analysis.transfers, start=1):
        lift, placement = transfer.lift, transfer.placement
        places = {"ring": lift.ring, "from_seat": lift.seat, "to_seat": placement.seat}
        yield {
            "transfer": number,
            **{name: None if index == NO_INDEX else index for name, index in places.items()},
            "picked_by": as_text(lift.side),
            "placed_by": as_text(placement.side),
            "start": lift.active_seconds,
            **transfer.measures.flat(),
        }


def _samples(recording: Recording, run: object, side: Side) -> str:
    samples, tool = recording.samples, recording.samples.tool(side)
    clock = (samples.step, samples.time, samples.active_seconds, samples.active)
    forces = (tool.grip_force, tool.collision_force)
    table = np.column_stack([*clock, tool.tip, tool.measured, tool.setpoint, tool.command, *forces])
    start, numbers = _csv([(run, side)]).rstrip(), ",%.9g" * table.shape[1]
    return "".join(
        f"{start}{(numbers % tuple(row)).replace('nan', '')}\n" for row in table.tolist()
    )


def _cells(row: _Row, columns: Sequence[Column]) -> list[object]:
    values = (row[column.name] for column in columns)
    return [f"{value:.9g}" if isinstance(value, float) else value for value in values]


def _csv(rows: Iterable[Iterable[object]]) -> str:
    text = io.StringIO()
    csv.writer(text, lineterminator="\n").writerows(rows)
    return text.getvalue()
