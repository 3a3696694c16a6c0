"""Sides, points and joint values."""

from enum import StrEnum
from typing import NamedTuple, TypeVar

NO_INDEX = -1
Values = TypeVar("Values", bound=tuple[float, ...])  # a named tuple, such as `Joints`


class Side(StrEnum):
    """A hand, and the tool that it steers."""

    LEFT = "left"
    RIGHT = "right"

    @property
    def other(self) -> "Side":
        """The opposite side."""
        return Side.RIGHT if self is Side.LEFT else Side.LEFT


class Point(NamedTuple):
    """A point or vector; in metres in the trainer frame unless its owner says otherwise."""

    x: float
    y: float
    z: float


class Quaternion(NamedTuple):
    """A rotation, in ROS order. MuJoCo puts `w` first."""

    x: float = 0.0
    y: float = 0.0
    z: float = 0.0
    w: float = 1.0


class Joints(NamedTuple):
    """One value for each joint of a tool: radians, with insertion in metres."""

    yaw: float
    pitch: float
    insertion: float
    roll: float
    jaw: float


def clip(value: float, low: float, high: float) -> float:
    """Return the nearest value in a range, in a third of the time that `min` and `max` take."""
    return low if value < low else high if value > high else value  # noqa: FURB136


def between(start: Values, end: Values, share: float) -> Values:
    """Return the values a share of the way from one pose to another."""
    return type(start)(*(a + share * (b - a) for a, b in zip(start, end, strict=True)))  # type: ignore[arg-type]


ZERO_JOINTS = Joints(0.0, 0.0, 0.0, 0.0, 0.0)
JOINT_NAMES = tuple(f"{side}_{joint}" for side in Side for joint in Joints._fields)
