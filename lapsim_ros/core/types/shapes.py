"""The scene as simple solids and frames, for tools that draw it themselves."""

from typing import Literal, NamedTuple

from lapsim_ros.core.types.basics import Point, Quaternion


class Shape(NamedTuple):
    """One solid, in metres in the trainer frame. `group` and `number` identify it over time.

    `size` is the full extent along each axis. A loop is a closed line through `points`, in the
    shape's own frame, as thick as `size.x`.
    """

    group: str
    number: int
    kind: Literal["box", "cylinder", "loop"]
    position: Point
    orientation: Quaternion
    size: Point
    rgba: tuple[float, float, float, float]
    points: tuple[Point, ...] = ()


class Frame(NamedTuple):
    """A named pose in the trainer frame."""

    name: str
    position: Point
    orientation: Quaternion
