"""What RViz is given to draw, in metres in the trainer frame."""

from typing import NamedTuple

from lapsim_ros.core.types.basics import Point, Quaternion
from lapsim_ros.core.types.model import Rgba, Shape


class Solid(NamedTuple):
    """One shape. `group` and `number` identify it over time."""

    group: str
    number: int
    shape: Shape


class Lines(NamedTuple):
    """The links of a cloth or a thread."""

    group: str
    ends: list[tuple[Point, Point]]
    radius: float
    rgba: Rgba


class Frame(NamedTuple):
    """A named pose."""

    name: str
    position: Point
    orientation: Quaternion
