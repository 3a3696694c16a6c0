"""Message layouts, definitions and type hashes, from `.msg` texts and without ROS."""

import functools
import os
import sys
from collections.abc import Iterator
from pathlib import Path
from typing import Any

from rosbags.interfaces import Nodetype
from rosbags.typesys import Stores, get_types_from_msg, get_typestore
from rosbags.typesys.store import Typestore

from lapsim_ros.core.paths import PACKAGE, share_dir

_parsed = functools.cache(get_types_from_msg)  # both stores need ours, and parsing is slow
_SEPARATOR = "=" * 80
# The standard messages that ours contain. Loading all of ROS's would slow every node's start.
_CONTAINED = {
    "builtin_interfaces/msg/Time": "int32 sec\nuint32 nanosec",
    "std_msgs/msg/Header": "builtin_interfaces/Time stamp\nstring frame_id",
    "geometry_msgs/msg/Point": "float64 x\nfloat64 y\nfloat64 z",
    "geometry_msgs/msg/Quaternion": "float64 x\nfloat64 y\nfloat64 z\nfloat64 w",
}


@functools.cache
def typestore() -> Typestore:
    """Return ROS 2's standard messages together with this package's."""
    return _with_own_types(get_typestore(Stores.ROS2_JAZZY), {})


def store_with(type_name: str) -> Typestore:
    """Return a store that knows a type, and is the quickest to load."""
    return _small_store() if is_own(type_name) or type_name in _CONTAINED else typestore()


def is_own(type_name: str) -> bool:
    """Tell whether a type is one of this package's."""
    return type_name.startswith(f"{PACKAGE}/")


def fields(type_name: str) -> list[tuple[str, Any]]:
    """Return the name and rosbags' description of each field of a known type."""
    return list(store_with(type_name).fielddefs[type_name][1])


@functools.cache
def type_hash(type_name: str) -> str:
    """Return a type's RIHS01 hash, or nothing if the type is unknown."""
    store = typestore()
    return store.hash_rihs01(type_name) if type_name in store.fielddefs else ""


@functools.cache
def definition(type_name: str) -> str:
    """Return a type's text and those it uses, joined as rosbag2 does; empty if one is unknown."""
    texts: dict[str, str] = {}
    wanted = [type_name]
    while wanted:
        name = wanted.pop(0)
        if name in texts:
            continue
        if (text := _text(name)) is None:
            return ""
        texts[name] = text
        wanted += _nested(name, text)
    own_text = texts.pop(type_name)
    return own_text + "".join(
        f"\n{_SEPARATOR}\nMSG: {name.replace('/msg/', '/')}\n{text}" for name, text in texts.items()
    )


@functools.cache
def _small_store() -> Typestore:
    return _with_own_types(get_typestore(Stores.EMPTY), _CONTAINED)


def _with_own_types(store: Typestore, others: dict[str, str]) -> Typestore:
    paths = sorted((share_dir() / "msg").glob("*.msg"))
    texts = others | {f"{PACKAGE}/msg/{path.stem}": path.read_text("utf-8") for path in paths}
    types: dict[str, Any] = {}
    for name, text in texts.items():
        types |= _parsed(text, name)
    store.register(types)
    return store


def _text(type_name: str) -> str | None:
    package, _, relative = type_name.partition("/")
    if package == PACKAGE:
        folders = [share_dir()]
    elif type_name in typestore().fielddefs:
        return typestore().gendefhash(type_name, {}, ros_version=2)[0]
    else:
        prefixes = [*os.environ.get("AMENT_PREFIX_PATH", "").split(os.pathsep), sys.prefix]
        folders = [Path(prefix, "share", package) for prefix in prefixes if prefix]
    paths = (folder / f"{relative}.msg" for folder in folders)
    return next((path.read_text("utf-8") for path in paths if path.is_file()), None)


def _nested(type_name: str, text: str) -> Iterator[str]:
    known = typestore().fielddefs.get(type_name)
    described: Any = (known or get_types_from_msg(text, type_name)[type_name])[1]
    for _, (kind, detail) in described:
        is_list = kind in (Nodetype.ARRAY, Nodetype.SEQUENCE)
        item_kind, item = detail[0] if is_list else (kind, detail)
        if item_kind == Nodetype.NAME:
            yield str(item)
