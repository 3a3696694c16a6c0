"""What a file format must do to hold the tables."""

from collections.abc import Callable, Iterable, Mapping, Sequence
from contextlib import AbstractContextManager
from pathlib import Path
from typing import Any, Protocol

from lapsim_ros.analysis.columns import Column
from lapsim_ros.analysis.track import Floats

Row = Mapping[str, Any]  # by column; None, NaN or no entry is undefined


class TableFormat(Protocol):
    """Workers encode chunks of a table, and one process writes them in order."""

    suffix: str

    def encode(self, columns: Sequence[Column], rows: Iterable[Row]) -> Any:
        """Return rows as a chunk."""

    def encode_numbers(self, columns: Sequence[Column], labels: Row, numbers: Floats) -> Any:
        """Return a chunk whose rows all begin with `labels`, and go on with a row of `numbers`."""

    def writer(
        self, path: Path, columns: Sequence[Column]
    ) -> AbstractContextManager[Callable[[Any], object]]:
        """Open a new file, and give the function that adds a chunk to it."""

    def runs_in(self, path: Path) -> list[str]:
        """Return the `run` column of a file. It may raise `OSError` or `ValueError`."""
