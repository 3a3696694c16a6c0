"""Signals to the bytes that ROS sends and bags hold, and back, without ROS."""

import struct
from collections.abc import Callable
from functools import partial
from typing import Any, NamedTuple, TypeVar, cast

import numpy as np
from rosbags.interfaces import Nodetype
from rosbags.serde import SerdeError

from lapsim_ros.core.conversions.convert import Constructor, Converter, message_type
from lapsim_ros.core.conversions.message_types import fields, is_own, store_with, typestore
from lapsim_ros.core.conversions.quick_decode import reader_for

T = TypeVar("T")

ENCAPSULATION_BYTES = 4  # before the fields; alignment counts from after them
_BIG_ENDIAN, _LITTLE_ENDIAN = b"\x00\x00", b"\x00\x01"
_STAMP_BYTES = 8


class Codec:
    """Serializes for one trainer, whose namespace prefixes frames and diagnostic names."""

    def __init__(self, namespace: str) -> None:
        self._converter = Converter(_constructor, namespace)

    def encode(self, signal: object) -> bytes:
        """Return a signal as CDR."""
        message = self._converter.to_message(signal)
        type_name = message.__msgtype__
        return bytes(store_with(type_name).serialize_cdr(message, type_name))

    def decode(self, signal_type: type[T], data: bytes) -> T:
        """Return the signal in some CDR; raise `ValueError` if it makes no sense."""
        type_name = message_type(signal_type)
        if not (is_own(type_name) and data.startswith(_LITTLE_ENDIAN)):
            return self._converter.to_signal(signal_type, decode_message(type_name, data))
        read = reader_for(cast("type", signal_type))
        try:
            signal: T = read(data[ENCAPSULATION_BYTES:], 0)[0]
        except struct.error as error:
            raise ValueError(f"a {type_name} is cut short") from error
        return signal


def decode_message(type_name: str, data: bytes) -> Any:
    """Return an object with a message's fields; raise `ValueError` if they cannot be read."""
    if not data.startswith((_LITTLE_ENDIAN, _BIG_ENDIAN)):
        raise ValueError(f"a {type_name} is not in CDR")
    # `deserialize_cdr` would refuse the spare bytes that rclpy's `serialize_message` can leave.
    store = typestore()
    layout = store.get_msgdef(type_name)
    read = layout.deserialize_cdr_le if data[1] else layout.deserialize_cdr_be
    try:
        return read(data[ENCAPSULATION_BYTES:], 0, layout.cls, store)[0]
    except (struct.error, SerdeError) as error:
        raise ValueError(f"a {type_name} is cut short") from error


class ScenePlace(NamedTuple):
    """Where a scene belongs."""

    simulator_id: int
    step: int
    attempt: int


def place_of_scene(data: bytes) -> ScenePlace:
    """Read three fields of a serialized `Scene`, for a small part of the cost of decoding it."""
    try:
        order = "<" if data[1] else ">"
        body = memoryview(data)[ENCAPSULATION_BYTES:]
        at = _after_header(body, 0, order)
        (simulator_id,) = struct.unpack_from(f"{order}I", body, at)
        at = _aligned(at + 4, 8)
        step_fields = f"{order}QI4xd"  # step, physics_steps, padding, timestep
        step, _, _ = struct.unpack_from(step_fields, body, at)
        at = _after_header(body, at + struct.calcsize(step_fields), order)
        (attempt,) = struct.unpack_from(f"{order}I", body, at)
    except (IndexError, struct.error) as error:
        raise ValueError("the scene is cut short") from error
    return ScenePlace(simulator_id, step, attempt)


def _after_header(body: memoryview, at: int, order: str) -> int:
    (frame_length,) = struct.unpack_from(f"{order}I", body, at + _STAMP_BYTES)
    return _aligned(at + _STAMP_BYTES + 4 + frame_length, 4)


def _aligned(offset: int, size: int) -> int:
    return offset + -offset % size


def _constructor(type_name: str) -> Constructor:
    """Make rosbags' class for a type take what rclpy's takes."""
    make: Constructor = store_with(type_name).types[type_name]
    casts = [(name, change) for name, field in fields(type_name) if (change := _cast(*field))]

    def make_with_casts(**values: Any) -> Any:
        for name, change in casts:
            values[name] = change(values[name])
        return make(**values)

    return make_with_casts if casts else make


def _cast(kind: Nodetype, detail: Any) -> Callable[[Any], Any] | None:
    if kind == Nodetype.BASE:
        return ord if detail[0] == "byte" else None
    if kind == Nodetype.NAME:
        return None
    item_kind, item = detail[0]
    is_number = item_kind == Nodetype.BASE and item[0] != "string"
    return partial(np.asarray, dtype=item[0]) if is_number else None
