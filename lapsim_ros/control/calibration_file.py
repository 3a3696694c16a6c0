"""Calibrations saved under a name, as YAML."""

import hashlib
import os
import typing
from pathlib import Path
from typing import Any

import yaml

from lapsim_ros.control.calibration_settings import PROFILES, CalibrationSettings
from lapsim_ros.control.record import check_record
from lapsim_ros.core.atomic_file import atomic_write
from lapsim_ros.core.errors import LapsimError, suggest
from lapsim_ros.core.names import name_key
from lapsim_ros.core.parameter_values import Rule, coerce
from lapsim_ros.core.paths import user_data_dir
from lapsim_ros.core.types.basics import Point, Side
from lapsim_ros.core.types.calibration import Calibration, HandCalibration
from lapsim_ros.core.yaml_file import dotted, prefix_errors, read_mapping

SCHEMA_VERSION = 1

_SUFFIXES = (".yaml", ".yml", ".json")
_HAND_FIELDS = {
    name: kind for name, kind in typing.get_type_hints(HandCalibration).items() if name != "side"
}
_HEAD_FIELDS = ("schema_version", "profile", "image_width", "image_height")
_KEYS = (*_HEAD_FIELDS, *(f"{side}.{name}" for side in Side for name in _HAND_FIELDS))
_PIXELS = Rule(unit="px", low=1, high=100_000)


def locate(name: str) -> Path:
    """Return the file for a name. One with a folder or a YAML suffix is a path as it stands."""
    if os.sep in name or name.lower().endswith(_SUFFIXES):
        return Path(os.path.expanduser(name))  # noqa: PTH111 - pathlib raises on an unknown user
    return _folder() / f"{name}.yaml"


def remembered(participant: str) -> str:
    """Return the path of a person's own calibration. Any text will do as their name."""
    digest = hashlib.sha256(name_key(participant).encode()).hexdigest()[:16]
    return str(_folder() / "participants" / f"{digest}.yaml")


def save(record: Calibration, name: str) -> Path:
    """Write a record, whole or not at all, and return where."""
    content: dict[str, Any] = {"schema_version": SCHEMA_VERSION}
    content |= {field: getattr(record, field) for field in _HEAD_FIELDS[1:]}
    for hand in record.hands:
        values = {field: getattr(hand, field) for field in _HAND_FIELDS}
        content[str(hand.side)] = {
            field: list(value) if isinstance(value, tuple) else value
            for field, value in values.items()
        }
    path = locate(name)
    try:
        path.parent.mkdir(parents=True, exist_ok=True)
        text = yaml.safe_dump(content, sort_keys=False, default_flow_style=None)
        with atomic_write(path) as partial:
            partial.write_text(text, encoding="utf-8")
    except OSError as error:
        raise LapsimError(
            f"cannot save the calibration as {path} ({error.strerror}); choose another name or path"
        ) from None
    return path


def load(settings: CalibrationSettings) -> Calibration:
    """Read the record that `settings.load` names, for the profile and the hands in use."""
    path = locate(settings.load)
    if path.parent == _folder() and not os.path.exists(path):  # noqa: PTH110 - never raises
        names = sorted(saved.stem for saved in _folder().glob("*.yaml"))
        fix = suggest(settings.load, names) if names else "save one first"
        raise LapsimError(f"no calibration is saved as '{settings.load}'; {fix}")
    tree = read_mapping(path)
    with prefix_errors(path):
        record = _parse(dotted(tree), settings.sides)
        check_record(record, settings.profile)
    return record


def camera_warning(record: Calibration, width: int, height: int) -> str:
    """Say so if a record was made in another camera mode; otherwise return nothing."""
    if (record.image_width, record.image_height) == (width, height):
        return ""
    return (
        f"the calibration was made at {record.image_width} x {record.image_height} but the camera "
        f"gives {width} x {height}; calibrate again if the tools feel off"
    )


def _folder() -> Path:
    return user_data_dir() / "calibrations"


def _parse(values: dict[str, Any], sides: tuple[Side, ...]) -> Calibration:
    version = _value(values, "schema_version", int, Rule(low=1))
    if version > SCHEMA_VERSION:
        raise LapsimError(
            f"its schema_version is {version} and this release reads {SCHEMA_VERSION}; "
            "upgrade lapsim_ros or calibrate again"
        )
    for key in values:
        if key not in _KEYS:
            raise LapsimError(f"unknown key '{key}'; {suggest(key, _KEYS)}")
    return Calibration(
        stamp=0.0,
        profile=_value(values, "profile", str, Rule(choices=PROFILES)),
        image_width=_value(values, "image_width", int, _PIXELS),
        image_height=_value(values, "image_height", int, _PIXELS),
        hands=tuple(_parse_hand(values, side) for side in sides),
    )


def _parse_hand(values: dict[str, Any], side: Side) -> HandCalibration:
    if not any(key.startswith(f"{side}.") for key in values):
        raise LapsimError(f"it has no {side} hand; set 'hands' to {side.other} or calibrate again")
    fields: dict[str, Any] = {
        name: Point(*_value(values, f"{side}.{name}", tuple[float, ...], Rule(length=3)))
        if kind is Point
        else _value(values, f"{side}.{name}", kind, Rule())
        for name, kind in _HAND_FIELDS.items()
    }
    return HandCalibration(side=side, **fields)


def _value(values: dict[str, Any], key: str, kind: Any, rule: Rule) -> Any:
    if key not in values:
        raise LapsimError(f"'{key}' is missing; name a file that calibration saved")
    return coerce(key, values[key], kind, rule)
