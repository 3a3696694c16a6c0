"""Tables as Parquet files, with typed columns. This needs the extra `learn`."""

import math
from collections.abc import Callable, Iterable, Iterator, Sequence
from contextlib import contextmanager
from datetime import datetime
from pathlib import Path
from typing import Any

import numpy as np
import pyarrow as pa
import pyarrow.parquet as pq

from lapsim_ros.analysis.columns import Column
from lapsim_ros.analysis.tables.format import Row
from lapsim_ros.analysis.track import Floats

_TYPES = {
    str: pa.string(),
    int: pa.int64(),
    float: pa.float64(),
    bool: pa.bool_(),
    datetime: pa.timestamp("ms", "UTC"),
}
# A row group gathers chunks until it has this many of either, which bounds the memory.
_GROUP_ROWS, _GROUP_CHUNKS = 65_536, 256


class ParquetFormat:
    """A `TableFormat` whose chunks are Arrow tables. An undefined value is null."""

    suffix = ".parquet"

    def encode(self, columns: Sequence[Column], rows: Iterable[Row]) -> pa.Table:
        """Return rows as a table."""
        rows = list(rows)
        values = [[_value(column, row.get(column.name)) for row in rows] for column in columns]
        return pa.table(values, schema=_schema(columns))

    def encode_numbers(self, columns: Sequence[Column], labels: Row, numbers: Floats) -> pa.Table:
        """Return a table whose rows begin with `labels`, and go on with a row of `numbers`."""
        first = self.encode(columns[: len(labels)], [labels])
        arrays = [pa.repeat(column[0], len(numbers)) for column in first.columns]
        arrays += [pa.array(column, mask=~np.isfinite(column)) for column in numbers.T]
        schema = _schema(columns)
        return pa.table(arrays, names=schema.names).cast(schema)

    @contextmanager
    def writer(self, path: Path, columns: Sequence[Column]) -> Iterator[Callable[[Any], object]]:
        """Begin a file, and give the function that adds a table to it."""
        waiting: list[pa.Table] = []

        def flush() -> None:
            if any(map(len, waiting)):
                writer.write_table(pa.concat_tables(waiting))
            waiting.clear()

        def add(chunk: pa.Table) -> None:
            waiting.append(chunk)
            if len(waiting) >= _GROUP_CHUNKS or sum(map(len, waiting)) >= _GROUP_ROWS:
                flush()

        with path.open("wb") as file, pq.ParquetWriter(file, _schema(columns)) as writer:
            yield add
            flush()

    def runs_in(self, path: Path) -> list[str]:
        """Return the `run` column of a file."""
        with path.open("rb") as file:
            rows = pq.ParquetFile(file).read(["run"], use_threads=False).to_pylist()
        return [str(row.get("run")) for row in rows]


def _schema(columns: Sequence[Column]) -> pa.Schema:
    return pa.schema([(column.name, _TYPES[column.kind]) for column in columns])


def _value(column: Column, value: Any) -> object:
    if value is None or value == "" or (isinstance(value, float) and not math.isfinite(value)):
        return None
    if column.kind is datetime:
        return value
    if column.kind is str:  # A path may hold bytes that are no text.
        return str(value).encode(errors="backslashreplace").decode()
    return column.kind(value)
