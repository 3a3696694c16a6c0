"""Chosen fields of many serialized messages as arrays.

Strings and sequences give each message its own layout. So a cursor is kept for every message,
and all the cursors walk through the type's fields together, in numpy. Decoding each scene with
rosbags takes 0.3 s a minute instead of 0.02 s, which is all the margin that scoring `beans` again
has to its target of 10 times real time.
"""

from collections.abc import Iterable, Sequence
from typing import Any

import numpy as np
from numpy.typing import NDArray
from rosbags.interfaces import Nodetype

from lapsim_ros.core.conversions.cdr import ENCAPSULATION_BYTES
from lapsim_ros.core.conversions.message_types import fields

Columns = dict[str, NDArray[Any]]
_Rows = NDArray[np.intp]

_HEADER = "std_msgs/msg/Header"
_ALIASES = {"byte": "uint8", "char": "uint8"}
_NANOSECONDS = 1e9


def read_columns(type_name: str, messages: Sequence[bytes], paths: Iterable[str]) -> Columns:
    """Return an array for each dotted path, with a row for each message.

    A path is spelled as in the signal, so `stamp` is a header in seconds. A record of floats,
    such as `left.tip`, adds an axis for its fields. Each sequence on a path adds an axis as long
    as its longest, padded with NaN, 0 or "". The path of a sequence of records gives its lengths.
    Raise `ValueError` if a message is cut short, and `KeyError` for an unknown path.
    """
    walk = _Walk(messages, set(paths))
    walk.record(type_name, "", np.arange(len(messages)), ())
    return {path: walk.assemble(path) for path in walk.wanted}


def join_columns(batches: Sequence[Columns]) -> Columns:
    """Return what `read_columns` would have given for the messages of all batches together."""
    return {path: _joined([batch[path] for batch in batches]) for path in batches[0]}


def _joined(parts: list[NDArray[Any]]) -> NDArray[Any]:
    widest = map(max, zip(*(part.shape[1:] for part in parts), strict=True))
    column = _blank((sum(map(len, parts)), *widest), parts)
    row = 0
    for part in parts:
        column[(slice(row, row + len(part)), *map(slice, part.shape[1:]))] = part
        row += len(part)
    return column


def _blank(shape: tuple[int, ...], parts: Iterable[NDArray[Any]]) -> NDArray[Any]:
    """Return an array of padding that can take any of the parts' values."""
    column = np.zeros(shape, np.result_type(*{part.dtype for part in parts}))
    if column.dtype.kind == "f":
        column.fill(np.nan)
    return column


class _Walk:
    """Steps through a type's fields in all messages at once, and keeps those wanted."""

    def __init__(self, messages: Sequence[bytes], wanted: set[str]) -> None:
        self.wanted = wanted
        sizes = np.fromiter(map(len, messages), np.intp, len(messages))
        self._bytes = np.frombuffer(b"".join(messages), np.uint8)
        self._ends = np.cumsum(sizes)
        self._starts = self._ends - sizes + ENCAPSULATION_BYTES
        self._cursors = self._starts.copy()
        self._check(np.arange(len(messages)))
        self._big_endian = self._bytes[self._starts - ENCAPSULATION_BYTES + 1] == 0
        self._longest: dict[str, int] = {}  # by the path of each list, outer ones first
        self._found: dict[str, list[tuple[_Rows, tuple[int, ...], NDArray[Any]]]] = {}

    def record(self, type_name: str, prefix: str, rows: _Rows, index: tuple[int, ...]) -> None:
        for name, field in fields(type_name):
            self._field(field, prefix + ("stamp" if name == "header" else name), rows, index)

    def assemble(self, path: str) -> NDArray[Any]:
        pieces = self._found[path]
        _, first_index, first_values = pieces[0]
        around = [n for name, n in self._longest.items() if f"{path}.".startswith(f"{name}.")]
        lengths = around[: len(first_index)]
        shape = (len(self._cursors), *lengths, *first_values.shape[1:])
        column = _blank(shape, (values for _, _, values in pieces))
        for rows, index, values in pieces:
            if rows.size:
                place: tuple[_Rows | int, ...] = (rows, *index)
                column[place] = values
        return column

    def _field(self, field: Any, path: str, rows: _Rows, index: tuple[int, ...]) -> None:
        kind, detail = field
        values: NDArray[Any] | None
        if kind in (Nodetype.ARRAY, Nodetype.SEQUENCE):
            values = self._list(field, path, rows, index)
        elif kind == Nodetype.BASE:
            values = self._plain(_ALIASES.get(detail[0], detail[0]), rows, path in self.wanted)
        elif detail == _HEADER:
            values = self._numbers("int32", rows, 2) @ np.array([1.0, 1.0 / _NANOSECONDS])
            self._strings(rows, keep=False)
        elif (width := _float_count(detail)) and not self._wants_inside(path):
            values = self._floats(width, rows, path in self.wanted)
        else:
            self.record(detail, f"{path}.", rows, index)
            return
        if values is not None and path in self.wanted:
            self._found.setdefault(path, []).append((rows, index, values))

    def _list(
        self, field: Any, path: str, rows: _Rows, index: tuple[int, ...]
    ) -> NDArray[Any] | None:
        kind, (item, fixed_length) = field
        lengths = np.full(rows.size, fixed_length) if kind == Nodetype.ARRAY else self._sizes(rows)
        longest = int(lengths.max(initial=0))
        self._longest[path] = max(longest, self._longest.get(path, 0))
        # At least one round, so that a list that is always empty still gives its columns.
        for place in range(max(1, longest)):
            self._field(item, path, rows[lengths > place], (*index, place))
        return lengths if item[0] == Nodetype.NAME and not _float_count(item[1]) else None

    def _wants_inside(self, path: str) -> bool:
        return any(wanted.startswith(f"{path}.") for wanted in self.wanted)

    def _plain(self, name: str, rows: _Rows, keep: bool) -> NDArray[Any] | None:
        if name == "string":
            return self._strings(rows, keep)
        if keep:
            return self._numbers(name, rows, 1)[:, 0]
        self._advance(rows, np.dtype(name).itemsize, 1)
        return None

    def _floats(self, count: int, rows: _Rows, keep: bool) -> NDArray[Any] | None:
        if keep:
            return self._numbers("float64", rows, count)
        self._advance(rows, 8, count)
        return None

    def _strings(self, rows: _Rows, keep: bool) -> NDArray[Any] | None:
        sizes = self._sizes(rows)
        at = self._advance(rows, 1, sizes)
        if not keep:
            return None
        places = np.arange(sizes.max(initial=1))
        letters = self._bytes.take(at[:, None] + places, mode="clip") * (places < sizes[:, None])
        texts, which = np.unique(letters.view(f"S{places.size}")[:, 0], return_inverse=True)
        return np.array([text.decode() for text in texts], np.str_)[which]

    def _sizes(self, rows: _Rows) -> _Rows:
        sizes = self._numbers("uint32", rows, 1)[:, 0].astype(np.intp)
        self._check(rows, sizes)  # each item takes at least a byte
        return sizes

    def _numbers(self, name: str, rows: _Rows, count: int) -> NDArray[Any]:
        dtype = np.dtype(name).newbyteorder("<")
        at = self._advance(rows, dtype.itemsize, count)
        self._check(rows)
        places = at[:, None] + np.arange(dtype.itemsize * count)
        values: NDArray[Any] = self._bytes[places].view(dtype)
        swapped = self._big_endian[rows]
        if swapped.any():
            values[swapped] = values[swapped].byteswap()
        return values

    def _advance(self, rows: _Rows, size: int, count: int | _Rows) -> _Rows:
        """Step over `count` aligned items, and return where the first of them is."""
        at = self._cursors[rows]
        at += (self._starts[rows] - at) & (size - 1)
        self._cursors[rows] = at + size * count
        return at

    def _check(self, rows: _Rows, more: int | _Rows = 0) -> None:
        if (self._cursors[rows] + more > self._ends[rows]).any():
            raise ValueError("a message is cut short")


def _float_count(type_name: str) -> int:
    """Return the number of fields in a record of nothing but float64, else 0."""
    kinds = [field for _, field in fields(type_name)]
    return len(kinds) if all(kind == (Nodetype.BASE, ("float64", 0)) for kind in kinds) else 0
