"""Balls at different depths light up one after another, for the left tool and the right in turn."""

import math
import statistics
from collections.abc import Iterator
from typing import NamedTuple

from lapsim_ros.core import palette
from lapsim_ros.core.types.basics import Point, Side
from lapsim_ros.core.types.objects import Snapshot
from lapsim_ros.core.types.scoring import Circle, Metric, Tint
from lapsim_ros.core.types.task import TaskStatus
from lapsim_ros.exercises.event import Event
from lapsim_ros.exercises.exercise import Exercise
from lapsim_ros.exercises.targets.reaches import Reach
from lapsim_ros.operator.move import Move, outward
from lapsim_ros.sim.mjcf import numbers
from lapsim_ros.sim.settings import LEVELS, PRACTICE, STANDARD


class _Level(NamedTuple):
    targets: int
    radius: float  # m


_LEVELS = {PRACTICE: _Level(8, 0.005), STANDARD: _Level(12, 0.003)}
_DWELL = 0.3  # s inside a target, so that passing through is no touch
# Where targets lie: shares of the board's width from its middle and of its depth, and metres up.
_ACROSS, _DEEP, _HIGH = (0.1, 0.3), (-0.25, 0.13), (0.011, 0.027)
_WAYS = (("go left", "go right"), ("come nearer", "go further back"), ("go down", "go up"))
_CANDIDATES = 3  # of which the furthest from the tool's last target is taken
_STEM_RADIUS = 0.0002  # m
_LINE = 0.0007  # m


class Targets(Exercise):
    """Touch targets in depth with each tool in turn. It teaches the controls, so start here."""

    counted = "targets"
    levels = LEVELS
    needs_both_hands = True

    def set_up(self) -> None:
        """Scatter each tool's targets over its own half of the board."""
        self.total, self._radius = _LEVELS[self.level]
        self._centres: list[Point] = []
        for index in range(self.total):
            places = [self._anywhere(_side_of(index)) for _ in range(_CANDIDATES)]
            last = self._centres[index - len(Side)] if index >= len(Side) else places[0]
            self._centres.append(max((math.dist(place, last), place) for place in places)[1])
        self._jaws: Point | None = None  # of the tool whose turn it is
        self._reach: Reach | None = None
        self._timed: list[Reach] = []  # all but the first, which starts the clock

    def model(self) -> str:
        """Return the balls, each on a stem that shows its height. The marks make them visible."""
        board = self.description.board_top.z
        geoms = "".join(
            f'<geom name="target_{index}" class="visual" type="sphere" size="{self._radius}" '
            f'pos="{numbers(centre)}" rgba="1 1 1 0"/>'
            f'<geom name="stem_{index}" class="visual" type="cylinder" size="{_STEM_RADIUS}" '
            f'fromto="{numbers(centre)} {numbers(centre._replace(z=board))}" rgba="1 1 1 0"/>'
            for index, centre in enumerate(self._centres)
        )
        return f'<mujoco model="targets"><worldbody>{geoms}</worldbody></mujoco>'

    def starts(self, seen: Snapshot) -> bool:
        """Start at the first target, so that there is time to try the controls."""
        self._jaws = seen.tool(_side_of(0)).contact
        return math.dist(self._jaws, self._centres[0]) <= self._radius

    def update(self, seen: Snapshot) -> Iterator[Event]:
        """Count a target once the point between its tool's jaws has stayed in it."""
        side = _side_of(self.completed)
        point = self._jaws = seen.tool(side).contact
        reach = self._reach = self._reach or Reach(
            point, self._centres[self.completed], self._radius
        )
        reach.follow(point, seen.scene.duration)
        if reach.seconds_inside >= _DWELL:
            if self.completed:
                self._timed.append(reach)
            self._reach = self._jaws = None
            self.completed += 1
            yield Event.success(f"Target {self.completed}", side)

    def prompt(self) -> str:
        """Name the tool whose turn it is; at first, and for practice, also the way to go."""
        if self._is_inside():
            return "Hold it there"
        asked = f"Bring the {_side_of(self.completed)} jaws around the ball"
        if self._jaws is None or (self.level != PRACTICE and self.completed >= len(Side)):
            return asked
        gaps = zip(_WAYS, self._centres[self.completed], self._jaws, strict=True)
        ways = (way[to > at] for way, to, at in gaps if abs(to - at) > self._radius / math.sqrt(3))
        return f"{asked}: {next(ways, 'nearly there')}"

    def metrics(self) -> Iterator[Metric]:
        """Return the time, and the means over the targets after the first."""
        rates = [rate for reach in self._timed if (rate := reach.throughput()) is not None]
        yield Metric("time", self.seconds, "s", "From entering the first target to the last touch.")
        yield Metric(
            "overshoot",
            statistics.fmean([reach.overshoot for reach in self._timed] or [math.nan]),
            "m",
            "How far the jaws went past a target's far side, along the straight way; the mean.",
        )
        yield Metric(
            "throughput",
            statistics.fmean(rates or [math.nan]),
            "bit/s",
            "Fitts throughput: log2(distance / diameter + 1) over the time taken; the mean.",
        )

    def marks(self) -> Iterator[Tint | Circle]:
        """Show the present target in its tool's colour, and green while the jaws are in it."""
        if (index := self.completed) >= self.total:
            return
        colour = palette.GOOD if self._is_inside() else palette.SIDES[_side_of(index)]
        yield Tint(f"target_{index}", palette.fractions(colour, 0.75))
        yield Tint(f"stem_{index}", palette.fractions(palette.LINE))
        yield Circle(self._centres[index], self._radius + _LINE, palette.fractions(colour), _LINE)

    def demonstrate(self, _seen: Snapshot, status: TaskStatus) -> Iterator[Move]:
        """Go straight to the target that is lit."""
        if (index := status.totals.objects_completed) < self.total:
            yield Move(_side_of(index), self._centres[index], within=0.7 * self._radius)

    def _anywhere(self, side: Side) -> Point:
        (width, depth), uniform = self.layout_size(), self.random.uniform
        x = outward(side) * width * uniform(*_ACROSS)
        return self.on_board(x, depth * uniform(*_DEEP), uniform(*_HIGH))

    def _is_inside(self) -> bool:
        return self._reach is not None and self._reach.seconds_inside > 0


def _side_of(target: int) -> Side:
    return Side.RIGHT if target % 2 else Side.LEFT
