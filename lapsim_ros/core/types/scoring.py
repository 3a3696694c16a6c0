"""What an exercise's rules tell the world, besides the referee's own totals."""

import math
import re
from dataclasses import dataclass

from lapsim_ros.core.types.basics import Point
from lapsim_ros.core.types.model import Rgba

_METRIC_NAME = re.compile(r"[a-z][a-z0-9_]*")
_set = object.__setattr__  # for the frozen classes that labs fill in with any kind of number


@dataclass(frozen=True, slots=True)
class Metric:
    """One figure of an exercise, in SI units. Its `value` is NaN while it is undefined."""

    name: str
    value: float
    unit: str = ""
    description: str = ""
    label: str = ""  # for people, where the name will not do

    def __post_init__(self) -> None:
        if not _METRIC_NAME.fullmatch(self.name):
            raise ValueError(f"name the metric '{self.name}' with lower-case letters, digits and _")
        given: float | None = self.value
        value = math.nan if given is None else float(given)
        _set(self, "value", value if math.isfinite(value) else math.nan)

    @property
    def title(self) -> str:
        """What people call it."""
        return self.label or self.name.replace("_", " ")

    @property
    def shown_as(self) -> tuple[float, str]:
        """The factor and the unit for people, who read millimetres more easily than metres."""
        return {"m": (1e3, "mm"), "m²": (1e6, "mm²")}.get(self.unit, (1.0, self.unit))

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
    """Another colour for the geom, free body, cloth or thread of this name. Alpha 0 hides it."""

    name: str
    rgba: Rgba

    def __post_init__(self) -> None:
        _set(self, "rgba", _checked_colour(self.rgba))


@dataclass(frozen=True, slots=True)
class Circle:
    """A circle on the board, straight below `position`, in metres. Line width 0 fills it."""

    position: Point
    radius: float
    rgba: Rgba
    line_width: float = 0.0
    is_aid: bool = False  # then it shows only while the viewer's aids are on

    def __post_init__(self) -> None:
        _set(self, "position", Point(*map(float, self.position)))
        _set(self, "rgba", _checked_colour(self.rgba))


@dataclass(frozen=True, slots=True, kw_only=True)
class TaskMarks:
    """What the rules single out in the picture."""

    stamp: float = 0.0
    attempt: int = 0
    tints: tuple[Tint, ...] = ()
    circles: tuple[Circle, ...] = ()


def _checked_colour(given: Rgba) -> Rgba:
    if len(given) not in (3, 4) or not all(0 <= value <= 1 for value in given):
        raise ValueError(f"give the colour {given} as red, green, blue and alpha, from 0 to 1")
    return (*map(float, given), 1.0)[:4]
