"""Write the tables of many runs, with their column dictionary."""

from collections.abc import Iterable, Sequence
from contextlib import ExitStack, closing, suppress
from decimal import Decimal
from pathlib import Path

from lapsim_ros.analysis.batch import Batch
from lapsim_ros.analysis.columns import (
    ANALYSIS_SETTINGS,
    DICTIONARY,
    TABLES,
    Column,
    metric_columns,
)
from lapsim_ros.analysis.files import replacing_together
from lapsim_ros.analysis.settings import AnalysisSettings
from lapsim_ros.analysis.sittings import sittings
from lapsim_ros.analysis.tables.format import Row, TableFormat
from lapsim_ros.analysis.tables.rows import RunRows
from lapsim_ros.analysis.tables.setting_columns import setting_columns
from lapsim_ros.core.errors import LapsimError
from lapsim_ros.core.parameters import flatten
from lapsim_ros.recording.result_file import SavedResult

_STREAMED = ("transfers", "samples", "events")  # The columns of trials depend on all the runs.


def save_tables(
    folder: Path, batch: Batch[RunRows], file_format: TableFormat, settings: AnalysisSettings
) -> list[SavedResult]:
    """Replace all the tables in a folder or none, and return the results of the runs in them."""
    with replacing_together(folder) as new:
        runs = _stream(new, batch, file_format)
        _refuse_to_lose(batch.failures, folder / f"trials{file_format.suffix}", file_format)
        trial_columns, trials = _trials(runs)
        entries = (
            {"table": table, "column": name, "unit": unit, "meaning": meaning}
            for table, columns in (TABLES | {"trials": trial_columns}).items()
            for name, unit, meaning, _ in columns
        )
        # As decimals, so that CSV has them in full where it would round a measurement.
        used = ({"name": n, "value": Decimal(str(v))} for n, v in flatten(settings).items())
        for name, columns, rows in (
            ("trials", trial_columns, trials),
            ("columns", DICTIONARY, entries),
            ("analysis_settings", ANALYSIS_SETTINGS, used),
        ):
            with file_format.writer(new / f"{name}{file_format.suffix}", columns) as write:
                write(file_format.encode(columns, rows))
    return [run.saved for run in runs]


def _stream(folder: Path, batch: Batch[RunRows], file_format: TableFormat) -> list[RunRows]:
    """Write the long tables as the runs come in, and return the rest of each run."""
    runs = []
    with ExitStack() as stack:
        writers = {
            name: stack.enter_context(
                file_format.writer(folder / f"{name}{file_format.suffix}", TABLES[name])
            )
            for name in _STREAMED
        }
        for run in stack.enter_context(closing(iter(batch))):
            for name, chunk in run.chunks:
                writers[name](chunk)
            runs.append(run._replace(chunks=[]))
    return runs


def _trials(runs: Sequence[RunRows]) -> tuple[tuple[Column, ...], Iterable[Row]]:
    results = [run.saved for run in runs]
    own = metric_columns(
        (saved.result.trial.task, metric) for saved in results for metric in saved.metrics.metrics
    )
    settings = setting_columns(results)
    added = {"sitting": sittings(results)} | {each.name: settings[each] for each in settings}
    rows = (
        {**run.trial, **{name: values[index] for name, values in added.items()}}
        for index, run in enumerate(runs)
    )
    return (*TABLES["trials"], *own, *settings), rows


def _refuse_to_lose(unreadable: Iterable[Path], earlier: Path, file_format: TableFormat) -> None:
    """Keep an earlier export that may be all that is left of a run."""
    if damaged := {run.resolve() for run in unreadable}:
        with suppress(OSError, ValueError):
            for run in file_format.runs_in(earlier):
                if Path(run).resolve() in damaged:
                    raise LapsimError(
                        f"{earlier} has rows of {run}, which can no longer be read, so it was "
                        "kept; choose another place with --out"
                    )
