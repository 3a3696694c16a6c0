"""Little-endian CDR straight to one of this package's signals.

It gives what rosbags and `Converter` give together, at a third of the cost, by building no message
in between. Every node receives through it, and scoring a run again spends much of its time here.
"""

import functools
import struct
import typing
from collections.abc import Callable
from typing import Any

from rosbags.interfaces import Nodetype

from lapsim_ros.core.conversions.convert import message_type
from lapsim_ros.core.conversions.message_types import fields

# Takes a message's body and an offset in it; gives a value and the offset after it.
Reader = Callable[[bytes, int], tuple[Any, int]]

_CODES = {
    "bool": "?",
    "int8": "b",
    "uint8": "B",
    "int16": "h",
    "uint16": "H",
    "int32": "i",
    "uint32": "I",
    "int64": "q",
    "uint64": "Q",
    "float32": "f",
    "float64": "d",
}
_FLOAT = (Nodetype.BASE, ("float64", 0))
_NANOSECONDS = 1_000_000_000
_unpack_length = struct.Struct("<I").unpack_from
_unpack_header = struct.Struct("<iII").unpack_from  # seconds, nanoseconds, the frame's length


@functools.cache
def reader_for(signal_type: Any) -> Reader:
    """Return a signal's reader. On nonsense, that raises `ValueError` or `struct.error`."""
    described = fields(message_type(signal_type))
    if issubclass(signal_type, tuple) and all(field == _FLOAT for _, field in described):
        return _floats(signal_type, len(described))
    kinds = typing.get_type_hints(signal_type)
    readers = [
        ("stamp", _read_stamp) if name == "header" else (name, _field(kinds[name], field))
        for name, field in described
    ]

    def read_record(body: bytes, at: int) -> tuple[Any, int]:
        values = {}
        for name, read in readers:
            values[name], at = read(body, at)
        return signal_type(**values), at

    return read_record


def _field(kind: Any, field: Any) -> Reader:
    node, detail = field
    if node == Nodetype.NAME:
        return reader_for(kind)
    if node == Nodetype.BASE:
        return _text(kind) if detail[0] == "string" else _number(_CODES[detail[0]])
    item = _field(typing.get_args(kind)[0], detail[0])
    return _list(item, detail[1] if node == Nodetype.ARRAY else None)


def _read_stamp(body: bytes, at: int) -> tuple[float, int]:
    at += -at % 4
    seconds, nanoseconds, frame_length = _unpack_header(body, at)
    return seconds + nanoseconds / _NANOSECONDS, at + 12 + frame_length


def _number(code: str) -> Reader:
    unpack, size = struct.Struct(f"<{code}").unpack_from, struct.calcsize(f"<{code}")

    def read_number(body: bytes, at: int) -> tuple[Any, int]:
        at += -at % size
        return unpack(body, at)[0], at + size

    return read_number


def _floats(kind: Any, count: int) -> Reader:
    unpack = struct.Struct(f"<{count}d").unpack_from

    def read_floats(body: bytes, at: int) -> tuple[Any, int]:
        at += -at % 8
        return tuple.__new__(kind, unpack(body, at)), at + 8 * count

    return read_floats


def _text(kind: Callable[[str], str]) -> Reader:
    def read_text(body: bytes, at: int) -> tuple[Any, int]:
        at += -at % 4 + 4
        end = at + _unpack_length(body, at - 4)[0]
        if end > len(body):
            raise ValueError("a string runs past the end of its message")
        return kind(body[at : end - 1].decode()), end

    return read_text


def _list(read_item: Reader, fixed_length: int | None) -> Reader:
    def read_list(body: bytes, at: int) -> tuple[Any, int]:
        length = fixed_length
        if length is None:
            at += -at % 4 + 4
            (length,) = _unpack_length(body, at - 4)
        items = []
        for _ in range(length):
            item, at = read_item(body, at)
            items.append(item)
        return tuple(items), at

    return read_list
