"""Check the sections of a rig file against the dataclasses that declare their keys."""

from collections.abc import Collection, Mapping
from typing import Any, TypeVar

from lapsim_ros.core.errors import LapsimError, suggest
from lapsim_ros.core.parameters import build, parameters

T = TypeVar("T")

_OPTIONAL = {
    *("rate", "baud", "torque_at_exit", "role", "command_order"),
    *("port", "mechanism", "emulated_backlash", "emulated_sag"),
    *("board", "base_height", "tilt", "facing"),
    *("max_error", "multi_turn", "offset", "scale", "angle_offset"),
}


def read_section(kind: type[T], entries: Any, also: Collection[str] = ()) -> T:
    """Build a section from its entries, among which the keys in `also` may stand too."""
    known = tuple(parameters(kind))
    check_keys(entries, (*known, *also), [key for key in known if key not in _OPTIONAL])
    return build(kind, {key: value for key, value in entries.items() if key in known})


def check_keys(entries: Any, known: Collection[str], required: Collection[str]) -> None:
    """Refuse a section with a key that is unknown, or without one that is required."""
    if not isinstance(entries, Mapping):
        raise LapsimError(f"it needs entries of its own: {', '.join(required or known)}")
    for key in entries:
        if key not in known:
            raise LapsimError(f"unknown key '{key}'; {suggest(key, known)}")
    for key in required:
        if key not in entries:
            raise LapsimError(f"'{key}' is missing; add it, as in the files in config/rigs")
