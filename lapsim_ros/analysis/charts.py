"""Lay out charts in percent, so that a page can stretch them while its labels stay legible."""

import math
from dataclasses import dataclass, field
from typing import NamedTuple

import numpy as np
from numpy.typing import ArrayLike

_TICK_STEPS = (1, 2, 5, 10)
_MOST_INTERVALS = 5
_MOST_POINTS = 1500  # of one line; more would not show, and would swell the page


class Tick(NamedTuple):
    """A labelled place on an axis."""

    percent: float
    label: str


@dataclass(frozen=True)
class Axis:
    """A range of values, with round ticks. `whole` keeps the ticks to whole numbers."""

    low: float
    high: float
    whole: bool = False

    @classmethod
    def around(cls, values: ArrayLike, *, whole: bool = False) -> "Axis":
        """Return an axis that holds zero and the values, and ends on ticks."""
        known = np.append(np.asarray(values, dtype=float), 0.0)
        tight = cls(float(known.min()), float(known.max()) or float(not known.any()), whole)
        step = tight.step
        return cls(math.floor(tight.low / step) * step, math.ceil(tight.high / step) * step, whole)

    @property
    def step(self) -> float:
        """The distance between ticks."""
        least = (self.high - self.low) / _MOST_INTERVALS
        decade = 10.0 ** math.floor(math.log10(least))
        step = next(decade * each for each in _TICK_STEPS if decade * each >= least * (1 - 1e-9))
        return max(step, 1.0) if self.whole else step

    @property
    def ticks(self) -> list[Tick]:
        """The round values within the range."""
        step = self.step
        multiples = range(math.ceil(self.low / step - 1e-9), int(self.high / step + 1e-9) + 1)
        return [Tick(self.percent(n * step), f"{n * step:g}") for n in multiples]

    def percent(self, value: float) -> float:
        """Return how far along the axis a value lies."""
        return round(100 * (value - self.low) / (self.high - self.low), 2)


class Dot(NamedTuple):
    """A point of a chart, in percent from its lower left corner, with a tooltip."""

    x: float
    y: float
    title: str


class Bar(NamedTuple):
    """An upright interval, in percent from the chart's lower left corner."""

    x: float
    low: float
    high: float


@dataclass(frozen=True)
class Chart:
    """Lines, dots and bars between two axes. `style` names their colour in the style sheet."""

    title: str
    x: Axis
    y: Axis
    style: str = ""
    lines: list[str] = field(default_factory=list)
    dots: list[Dot] = field(default_factory=list)
    bars: list[Bar] = field(default_factory=list)

    def add_line(self, xs: ArrayLike, ys: ArrayLike) -> None:
        """Draw a line through values."""
        x = 100 * (np.asarray(xs) - self.x.low) / (self.x.high - self.x.low)
        y = 100 * (self.y.high - np.asarray(ys)) / (self.y.high - self.y.low)
        self.lines.append(polyline(np.column_stack([x, y])))

    def add_bar(self, x: float, low: float, high: float) -> None:
        """Mark an interval."""
        self.bars.append(Bar(self.x.percent(x), self.y.percent(low), self.y.percent(high)))

    def add_dot(self, x: float, y: float, title: str) -> None:
        """Mark a value."""
        self.dots.append(Dot(self.x.percent(x), self.y.percent(y), title))


def polyline(points: np.ndarray) -> str:
    """Return the `points` attribute of an SVG polyline through points of shape (n, 2)."""
    kept = points[:: max(1, math.ceil(len(points) / _MOST_POINTS))]
    return " ".join(f"{x:.2f},{y:.2f}" for x, y in kept.tolist())
