"""Signals to the bytes that ROS sends and bags hold, and back, without ROS."""

import struct
from collections.abc import Callable
from functools import cache, partial
from typing import Any, NamedTuple, TypeVar

import numpy as np
from rosbags.interfaces import Nodetype
from rosbags.serde import SerdeError
from rosbags.typesys import get_types_from_msg

from lapsim_ros.core.conversions.convert import Constructor, Converter, message_type
from lapsim_ros.core.conversions.message_types import fields, store_with
from lapsim_ros.core.types.objects import ObjectStates

T = TypeVar("T")

ENCAPSULATION_BYTES = 4  # before the fields; alignment counts from after them
_BIG_ENDIAN, _LITTLE_ENDIAN = b"\x00\x00", b"\x00\x01"
# The fields that a `Scene` begins with, up to its directive's attempt.
_SCENE_START = """
std_msgs/Header header
uint32 simulator_id
uint64 step
uint32 physics_steps
float64 timestep
std_msgs/Header directive_header
uint32 attempt
"""
_OBJECTS_START = "std_msgs/Header header\nuint32 simulator_id\nuint64 step\nuint32 attempt"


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
        message = decode_message(message_type(signal_type), data)
        return self._converter.to_signal(signal_type, message)


def decode_message(type_name: str, data: bytes) -> Any:
    """Return an object with a message's fields; raise `ValueError` if they cannot be read."""
    if not data.startswith((_LITTLE_ENDIAN, _BIG_ENDIAN)):
        raise ValueError(f"a {type_name} is not in CDR")
    # `deserialize_cdr` would refuse the spare bytes that rclpy's `serialize_message` can leave.
    store = store_with(type_name)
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
    start = decode_message(_leading_type("SceneStart", _SCENE_START), data)
    return ScenePlace(start.simulator_id, start.step, start.attempt)


def place_of_objects(data: bytes) -> ObjectStates:
    """Read a serialized `ObjectStates` as far as its attempt, and leave its objects out."""
    start = decode_message(_leading_type("ObjectStatesStart", _OBJECTS_START), data)
    return ObjectStates(simulator_id=start.simulator_id, step=start.step, attempt=start.attempt)


@cache
def _leading_type(name: str, text: str) -> str:
    name = f"lapsim_ros/msg/{name}"
    store_with("std_msgs/msg/Header").register(get_types_from_msg(text, name))
    return name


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
