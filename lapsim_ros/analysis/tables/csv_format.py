"""Tables as CSV files that a spreadsheet opens unharmed."""

import csv
import io
import math
from collections.abc import Callable, Iterable, Iterator, Sequence
from contextlib import contextmanager
from datetime import datetime
from pathlib import Path

from lapsim_ros.analysis.columns import Column
from lapsim_ros.analysis.spreadsheet import as_text, is_evaluated
from lapsim_ros.analysis.tables.format import Row
from lapsim_ros.analysis.track import Floats

_ENCODING = "utf-8-sig"  # without the mark, Excel garbles accents


class CsvFormat:
    """A `TableFormat` whose chunks are text. An undefined value is an empty cell."""

    suffix = ".csv"

    def encode(self, columns: Sequence[Column], rows: Iterable[Row]) -> str:
        """Return rows as lines."""
        return _lines([_cell(column, row.get(column.name)) for column in columns] for row in rows)

    def encode_numbers(self, columns: Sequence[Column], labels: Row, numbers: Floats) -> str:
        """Return lines that begin with `labels`, and go on with a row of `numbers`."""
        start = self.encode(columns[: len(labels)], [labels]).removesuffix("\n")
        rest = ",%.9g" * numbers.shape[1]
        return "".join(
            f"{start}{(rest % tuple(row)).replace('nan', '')}\n" for row in numbers.tolist()
        )

    @contextmanager
    def writer(self, path: Path, columns: Sequence[Column]) -> Iterator[Callable[[str], object]]:
        """Begin a file with its headings, and give the function that adds lines."""
        with path.open("w", encoding=_ENCODING, errors="backslashreplace", newline="") as file:
            file.write(_lines([[column.name for column in columns]]))
            yield file.write

    def runs_in(self, path: Path) -> list[str]:
        """Return the `run` column of a file."""
        with path.open(encoding=_ENCODING, newline="") as file:
            try:
                return [row.get("run") or "" for row in csv.DictReader(file)]
            except csv.Error as error:
                raise ValueError(error) from error


def _cell(column: Column, value: object) -> object:
    match value:
        case bool():
            return int(value)
        case float():
            return f"{value:.9g}" if math.isfinite(value) else None
        case datetime():
            return value.isoformat(timespec="milliseconds")
        case str() if column.name == "run":  # It must stay a path.
            return f"./{value}" if is_evaluated(value) else value
        case str():
            return as_text(value)
    return value


def _lines(rows: Iterable[Iterable[object]]) -> str:
    text = io.StringIO()
    csv.writer(text, lineterminator="\n").writerows(rows)
    return text.getvalue()
