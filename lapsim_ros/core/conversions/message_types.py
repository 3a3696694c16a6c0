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

_OWN_STORE = get_typestore(Stores.EMPTY)  # filled as types are asked for, since parsing is slow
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
    store = get_typestore(Stores.ROS2_JAZZY)
    names = (f"{PACKAGE}/msg/{path.stem}" for path in sorted((share_dir() / "msg").glob("*.msg")))
    store.register({name: _parsed(name) for name in names})
    return store


@functools.cache
def store_with(type_name: str) -> Typestore:
    """Return a store that knows a type, and is the quickest to load."""
    if not (is_own(type_name) or type_name in _CONTAINED):
        return typestore()
    if type_name not in _OWN_STORE.fielddefs:
        for nested in _nested(_parsed(type_name)):
            store_with(nested)
        _OWN_STORE.register({type_name: _parsed(type_name)})
    return _OWN_STORE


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
        wanted += _nested(typestore().fielddefs.get(name) or get_types_from_msg(text, name)[name])
    own_text = texts.pop(type_name)
    return own_text + "".join(
        f"\n{_SEPARATOR}\nMSG: {name.replace('/msg/', '/')}\n{text}" for name, text in texts.items()
    )


@functools.cache
def _parsed(type_name: str) -> Any:
    """Return the constants and fields of one of our types, or of one that they contain."""
    text = _CONTAINED.get(type_name) or _text(type_name)
    if text is None:
        raise KeyError(type_name)
    return get_types_from_msg(text, type_name)[type_name]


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


def _nested(parsed: Any) -> Iterator[str]:
    _constants, described = parsed
    for _, (kind, detail) in described:
        is_list = kind in (Nodetype.ARRAY, Nodetype.SEQUENCE)
        item_kind, item = detail[0] if is_list else (kind, detail)
        if item_kind == Nodetype.NAME:
            yield str(item)
