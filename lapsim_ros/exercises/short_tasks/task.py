"""What the short tasks share: one goal, shown as a ball, and reached or not."""

import math
from abc import abstractmethod
from collections import Counter
from collections.abc import Callable, Iterator
from typing import TYPE_CHECKING, ClassVar

from lapsim_ros.core import palette
from lapsim_ros.core.types.basics import Point, Side
from lapsim_ros.core.types.objects import Snapshot
from lapsim_ros.core.types.scoring import Circle, Metric
from lapsim_ros.core.types.task import EventKind, TaskStatus, Totals
from lapsim_ros.exercises.event import Event
from lapsim_ros.exercises.exercise import Exercise
from lapsim_ros.exercises.objective import GOAL_TOLERANCE, Objective
from lapsim_ros.operator.move import outward
from lapsim_ros.sim.mjcf import numbers

if TYPE_CHECKING:
    from lapsim_ros.operator.demonstrator import Demonstrator

# Where things lie, in shares of the board's width from its middle, and of its depth.
_ACROSS, _DEEP = (0.08, 0.31), (-0.24, 0.16)
_LINE = 0.0007  # m
_TRIES = 100


class ShortTask(Exercise):
    """Complete as soon as its objective is met. The clock starts at once."""

    counted = "goals"
    steered_tools: ClassVar[tuple[Side, ...]] = (Side.RIGHT,)
    has_one_goal = True

    def set_up(self) -> None:
        """Lay it out."""
        self.total = 1
        self.goal = self.lay_out()
        self._counts: Counter[EventKind] = Counter()

    @abstractmethod
    def lay_out(self) -> Point:
        """Choose where things start, and return the goal."""

    @abstractmethod
    def measure(self, seen: Snapshot, totals: Totals) -> Objective:
        """Return the objective, after so many grasps and hand-offs."""

    def anywhere(self, side: Side, height: float) -> Point:
        """Return a random point over one tool's half of the board."""
        (width, depth), uniform = self.layout_size(), self.random.uniform
        x = outward(side) * width * uniform(*_ACROSS)
        return self.on_board(x, depth * uniform(*_DEEP), height)

    def away_from(self, point: Point, distance: float, draw: Callable[[], Point]) -> Point:
        """Draw places until one is that far from a point; a tiny board may have none."""
        for _ in range(_TRIES):
            if math.dist(place := draw(), point) >= distance:
                break
        return place

    def ball(self) -> str:
        """Return the geom that shows the goal. Nothing touches it."""
        return (
            f'<geom name="goal" class="visual" type="sphere" size="{GOAL_TOLERANCE}" '
            f'pos="{numbers(self.goal)}" rgba="{numbers(palette.fractions(palette.GOOD, 0.45))}"/>'
        )

    def starts(self, _seen: Snapshot) -> bool:
        """Start at once."""
        return True

    def follow_step(self, seen: Snapshot, *, started: bool) -> Iterator[Event]:
        """Count the grasps and hand-offs, which are told before `update` runs."""
        for event in super().follow_step(seen, started=started):
            self._counts[event.kind] += 1
            yield event

    def update(self, seen: Snapshot) -> Iterator[Event]:
        """Count the goal once it is reached."""
        grasps, handoffs = self._counts[EventKind.GRASP], self._counts[EventKind.HANDOFF]
        if self.measure(seen, Totals(grasps=grasps, handoffs=handoffs)).is_met:
            self.completed = 1
            yield Event.success("Done", Side.RIGHT)

    def objective(self, seen: Snapshot, status: TaskStatus) -> Objective:
        """Return the very objective that the rules judge."""
        return self.measure(seen, status.totals)

    def metrics(self) -> Iterator[Metric]:
        """Return the time."""
        yield Metric("time", self.seconds, "s", "From the first command to the goal.")

    def marks(self) -> Iterator[Circle]:
        """Circle the place under the goal."""
        yield Circle(self.goal, GOAL_TOLERANCE + _LINE, palette.fractions(palette.GOOD), _LINE)

    def make_demonstrator(self) -> "Demonstrator":
        """Return one that has no memory, so that a policy can learn its rule from states alone."""
        from lapsim_ros.operator.demonstrator import ReactiveDemonstrator

        return ReactiveDemonstrator(self.demonstrate)
