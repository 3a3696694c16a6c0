"""What an exercise's rules tell the world, besides the referee's own totals."""

import math
from dataclasses import dataclass

from lapsim_ros.core.types.basics import Point
from lapsim_ros.core.types.model import Rgba


@dataclass(frozen=True, slots=True)
class Metric:
    """One figure of an exercise, in SI units. Its `value` is NaN while it is undefined."""

    name: str
    value: float
    unit: str = ""
    description: str = ""
    label: str = ""  # for people, where the name will not do

    @property
    def title(self) -> str:
        """What people call it."""
        return self.label or self.name.replace("_", " ")

    @property
    def shown_as(self) -> tuple[float, str]:
        """The factor and the unit for people, who read millimetres more easily than metres."""
        return (1000, "mm") if self.unit == "m" else (1, self.unit)

    def shown(self) -> tuple[str, str]:
        """Return its value and unit for people, with three digits or more."""
        scale, unit = self.shown_as
        value = self.value * scale
        if not math.isfinite(value):
            return "\N{EN DASH}", ""
        is_count = not unit and value == int(value)
        decimals = 0 if is_count or abs(value) >= 100 else 1 if abs(value) >= 10 else 2
        return f"{value:z.{decimals}f}", unit


@dataclass(frozen=True, slots=True, kw_only=True)
class TaskMetrics:
    """An attempt's own figures, up to `last_step`. `counted` names what its count is of."""

    stamp: float = 0.0
    attempt: int = 0
    simulator_id: int = 0
    last_step: int = 0
    title: str
    counted: str
    metrics: tuple[Metric, ...] = ()


# What a run stands for that was recorded with no metrics.
NO_METRICS = TaskMetrics(title="Peg transfer", counted="transfers")


@dataclass(frozen=True, slots=True)
class Tint:
    """Another colour for the geom of this name. An alpha of 0 hides it."""

    name: str
    rgba: Rgba


@dataclass(frozen=True, slots=True)
class Circle:
    """A circle on the board, straight below `position`, in metres. Line width 0 fills it."""

    position: Point
    radius: float
    rgba: Rgba
    line_width: float = 0.0
    is_aid: bool = False  # then it shows only while the viewer's aids are on


@dataclass(frozen=True, slots=True, kw_only=True)
class TaskMarks:
    """What the rules single out in the picture."""

    stamp: float = 0.0
    attempt: int = 0
    tints: tuple[Tint, ...] = ()
    circles: tuple[Circle, ...] = ()
