"""The file of picked points, in the order in which the tools visit them."""

import math
import os
from dataclasses import dataclass
from pathlib import Path
from typing import Any

import yaml

from lapsim_ros.core.errors import LapsimError
from lapsim_ros.core.geometry.kinematics import along
from lapsim_ros.core.parameter_values import Rule, coerce
from lapsim_ros.core.types.basics import Point, Side
from lapsim_ros.core.user_path import user_path
from lapsim_ros.core.yaml_file import prefix_errors, read_mapping
from lapsim_ros.reach.fields import SCHEMA_VERSION, check_keys, check_version, write_whole
from lapsim_ros.reach.surface import BOARD
from lapsim_ros.reach.uv_table import Pixel

MAX_POINTS = 1000  # their file stays within the limit for files that people write
DEFAULT_STANDOFF = 0.002  # m
STANDOFF_RULE = Rule(unit="m", low=0.0, high=0.05)
_POSITION_RULE = Rule(unit="m", low=-2.0, high=2.0, length=3)
_UP = (0.0, 0.0, 1.0)
_HEADING = "# Points for `lapsim run --points`: metres, in the trainer frame.\n"


@dataclass(frozen=True, kw_only=True)
class PickedPoint:
    """A point on a surface, the tool that visits it, and its pixel if it came from the map."""

    tool: Side
    position: Point
    normal: Point
    pixel: Pixel | None = None


@dataclass(frozen=True, kw_only=True)
class PointSequence:
    """Points on one surface: a pose file, or None for the board."""

    surface: Path | None = None
    standoff: float = DEFAULT_STANDOFF
    points: tuple[PickedPoint, ...] = ()

    def target(self, point: PickedPoint) -> Point:
        """Return where the tool's end should stop: `standoff` metres off the surface."""
        return along(point.position, point.normal, self.standoff)


def save_sequence(path: Path, sequence: PointSequence) -> None:
    """Write every digit of a sequence, whole or not at all."""
    surface = sequence.surface
    content = {
        "schema_version": SCHEMA_VERSION,
        "surface": os.path.relpath(surface, path.resolve().parent) if surface else BOARD,
        "standoff": sequence.standoff,
        "points": [
            {"tool": str(point.tool), "position": [*point.position], "normal": [*point.normal]}
            | ({"pixel": [*point.pixel]} if point.pixel else {})
            for point in sequence.points
        ],
    }
    text = yaml.safe_dump(
        content, sort_keys=False, default_flow_style=None, allow_unicode=True, width=math.inf
    )
    try:
        write_whole(path, _HEADING + text)
    except OSError as error:
        raise LapsimError(
            f"cannot save {path} ({error.strerror}); choose another file with --points"
        ) from None


def read_sequence(path: Path) -> PointSequence:
    """Read a sequence, or raise `LapsimError` naming the point and the key at fault."""
    content = read_mapping(path)
    with prefix_errors(path):
        check_version(content)
        check_keys(content, ["points"], ["schema_version", "surface", "standoff"])
        entries = content["points"] or []
        if not isinstance(entries, list) or len(entries) > MAX_POINTS:
            raise LapsimError(f"'points' must list at most {MAX_POINTS}; start each one with '- '")
        surface = coerce("surface", content.get("surface", BOARD), str, Rule())
        own = user_path(path).resolve().parent / user_path(surface)
        standoff = content.get("standoff", DEFAULT_STANDOFF)
        return PointSequence(
            surface=None if surface.strip().lower() == BOARD else own.resolve(),
            standoff=coerce("standoff", standoff, float, STANDOFF_RULE),
            points=tuple(_point(number, entry) for number, entry in enumerate(entries, start=1)),
        )


def _point(number: int, entry: Any) -> PickedPoint:
    with prefix_errors(f"point {number}"):
        if not isinstance(entry, dict):
            raise LapsimError("it has no keys; write '- {tool: left, position: [x, y, z]}'")
        check_keys(entry, ["tool", "position"], ["normal", "pixel"])
        normal = coerce("normal", entry.get("normal", _UP), tuple[float, ...], Rule(length=3))
        length = math.hypot(*normal)
        if not math.isclose(length, 1) and length:  # a saved one keeps its last digits
            normal = [value / length for value in normal]
        pixel = entry.get("pixel")
        return PickedPoint(
            tool=Side(coerce("tool", entry["tool"], str, Rule(choices=("left", "right")))),
            position=Point(
                *coerce("position", entry["position"], tuple[float, ...], _POSITION_RULE)
            ),
            normal=Point(*normal),
            pixel=coerce("pixel", pixel, tuple[int, ...], Rule(length=2)) if pixel else None,
        )
