"""Signals to messages and back.

A signal has the name and the fields of its message, with `stamp` (seconds) standing for the
header, so one rule converts nearly all of them. The message classes come from the caller, which
lets the same code serve rclpy's generated classes and a bag's.
"""

import dataclasses
import typing
from collections.abc import Callable
from enum import Enum
from operator import attrgetter
from typing import Any, NamedTuple, TypeVar

from lapsim_ros.core.conversions import images
from lapsim_ros.core.types.hands import Hands
from lapsim_ros.core.types.health import Diagnostics, Level, NodeHealth
from lapsim_ros.core.types.standard import Image

T = TypeVar("T")
Constructor = Callable[..., Any]

FIXED_FRAME = "trainer"
_NANOSECONDS = 1_000_000_000
_CAMERA_SIGNALS = (Image, Hands)
_FOREIGN_TYPES = {
    "Bool": "std_msgs/msg/Bool",
    "Diagnostics": "diagnostic_msgs/msg/DiagnosticArray",
    "Image": "sensor_msgs/msg/Image",
    "JointState": "sensor_msgs/msg/JointState",
    "Joy": "sensor_msgs/msg/Joy",
    "Point": "geometry_msgs/msg/Point",
    "Quaternion": "geometry_msgs/msg/Quaternion",
}


def message_type(signal_type: type) -> str:
    """Return the ROS type that carries a signal, such as `lapsim_ros/msg/Scene`."""
    name = signal_type.__name__
    return _FOREIGN_TYPES.get(name, f"lapsim_ros/msg/{name}")


def seconds(time: Any) -> float:
    """Return a `builtin_interfaces/Time` in seconds."""
    return float(time.sec + time.nanosec / _NANOSECONDS)


class _Codec(NamedTuple):
    encode: Callable[[Any], Any]
    decode: Callable[[Any], Any]


class Converter:
    """Converts for one trainer, whose namespace prefixes frames and diagnostic names."""

    def __init__(self, constructor_for: Callable[[str], Constructor], namespace: str) -> None:
        """`constructor_for` gives, for a ROS type name, a maker that takes fields by keyword."""
        self._constructor_for = constructor_for
        self._namespace = namespace.strip("/")
        self._time = constructor_for("builtin_interfaces/msg/Time")
        self._header = constructor_for("std_msgs/msg/Header")
        self._codecs: dict[Any, _Codec] = {
            Diagnostics: _Codec(self._encode_diagnostics, self._decode_diagnostics),
            Image: _Codec(self._encode_image, self._decode_image),
        }

    def to_message(self, signal: object) -> Any:
        """Return the message for a signal."""
        return self._codec(type(signal)).encode(signal)

    def to_signal(self, signal_type: type[T], message: Any) -> T:
        """Return the signal in a message; raise `ValueError` if it makes no sense."""
        signal: T = self._codec(signal_type).decode(message)
        return signal

    def frame(self, name: str = FIXED_FRAME) -> str:
        """Return a frame's full name."""
        return f"{self._namespace}/{name}".lstrip("/")

    def header(self, stamp: float, frame: str = FIXED_FRAME) -> Any:
        """Return a header for a stamp in seconds."""
        whole = int(stamp // 1)
        carry, nanosec = divmod(round((stamp - whole) * _NANOSECONDS), _NANOSECONDS)
        time = self._time(sec=whole + carry, nanosec=nanosec)
        return self._header(stamp=time, frame_id=self.frame(frame))

    def _codec(self, kind: Any) -> _Codec:
        if kind not in self._codecs:
            self._codecs[kind] = self._make_codec(kind)
        return self._codecs[kind]

    def _make_codec(self, kind: Any) -> _Codec:
        if typing.get_origin(kind) is tuple:
            return self._list_codec(typing.get_args(kind)[0])
        if issubclass(kind, Enum):
            return _Codec(str, kind)
        if dataclasses.is_dataclass(kind) or issubclass(kind, tuple):
            return self._record_codec(kind)
        # Generated code aborts the process on an int in a float field, so always cast.
        return _Codec(kind, kind)

    def _list_codec(self, item_kind: Any) -> _Codec:
        encode, decode = self._codec(item_kind)

        def decode_list(items: Any) -> tuple[Any, ...]:
            is_array = hasattr(items, "tolist")  # numbers come as an `array` or a numpy array
            return tuple(items.tolist() if is_array else map(decode, items))

        return _Codec(lambda items: list(map(encode, items)), decode_list)

    def _record_codec(self, kind: Any) -> _Codec:
        kinds = typing.get_type_hints(kind)
        stamped = kinds.pop("stamp", None) is not None
        fields = [(name, *self._codec(field_kind)) for name, field_kind in kinds.items()]
        make = self._constructor_for(message_type(kind))
        frame = "camera" if kind in _CAMERA_SIGNALS else FIXED_FRAME

        def encode_record(signal: Any) -> Any:
            values = {name: encode(getattr(signal, name)) for name, encode, _ in fields}
            if stamped:
                values["header"] = self.header(signal.stamp, frame)
            return make(**values)

        def decode_record(message: Any) -> Any:
            values = {name: decode(getattr(message, name)) for name, _, decode in fields}
            if stamped:
                values["stamp"] = seconds(message.header.stamp)
            return kind(**values)

        # Points, quaternions and joints are most of what is received, and need no casts.
        if issubclass(kind, tuple) and len(kinds) > 1 and set(kinds.values()) == {float}:
            values_of = attrgetter(*kinds)
            return _Codec(encode_record, lambda message: tuple.__new__(kind, values_of(message)))
        return _Codec(encode_record, decode_record)

    def _encode_image(self, image: Image) -> Any:
        make = self._constructor_for(message_type(Image))
        return images.message_of(make, self.header(image.stamp, "camera"), image.pixels)

    def _decode_image(self, message: Any) -> Image:
        return Image(stamp=seconds(message.header.stamp), pixels=images.pixels_of(message))

    def _encode_diagnostics(self, diagnostics: Diagnostics) -> Any:
        make_status = self._constructor_for("diagnostic_msgs/msg/DiagnosticStatus")
        make_pair = self._constructor_for("diagnostic_msgs/msg/KeyValue")
        statuses = [
            make_status(
                level=bytes([report.level]),
                name=self.frame(report.node),
                message=report.message,
                hardware_id=f"/{self._namespace}",
                values=[make_pair(key=key, value=value) for key, value in report.values],
            )
            for report in diagnostics.reports
        ]
        make = self._constructor_for(message_type(Diagnostics))
        return make(header=self.header(diagnostics.stamp), status=statuses)

    def _decode_diagnostics(self, message: Any) -> Diagnostics:
        # The topic is shared with other trainers and the rest of the lab.
        reports = tuple(
            NodeHealth(
                node=status.name.rpartition("/")[2],
                level=Level(ord(status.level) if isinstance(status.level, bytes) else status.level),
                message=status.message,
                values=tuple((pair.key, pair.value) for pair in status.values),
            )
            for status in message.status
            if status.hardware_id == f"/{self._namespace}"
        )
        return Diagnostics(stamp=seconds(message.header.stamp), reports=reports)
