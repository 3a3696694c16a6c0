"""The shortest task: one tool goes to one place."""

import math
from collections.abc import Iterator

from lapsim_ros.core.geometry.kinematics import contact_point
from lapsim_ros.core.types.basics import Point, Side
from lapsim_ros.core.types.objects import Snapshot
from lapsim_ros.core.types.task import TaskStatus, Totals
from lapsim_ros.exercises.objective import Objective
from lapsim_ros.exercises.short_tasks.task import ShortTask
from lapsim_ros.operator.move import Move
from lapsim_ros.sim.mechanics import Mechanics, Start

_HEIGHT = (0.009, 0.022)  # m above the board
_NEAREST = 0.02  # m from where the jaws start, so that no seed begins at the goal


class Reach(ShortTask):
    """Bring the right jaws into the ball."""

    episode_seconds = 2.0

    def lay_out(self) -> Point:
        """Hang the ball somewhere over the right half of the board."""
        box = self.description
        start = contact_point(box, Side.RIGHT, box.neutral(Side.RIGHT))
        return self.away_from(
            start, _NEAREST, lambda: self.anywhere(Side.RIGHT, self.random.uniform(*_HEIGHT))
        )

    def model(self) -> str:
        """Return the ball."""
        return f'<mujoco model="reach"><worldbody>{self.ball()}</worldbody></mujoco>'

    def make_mechanics(self, start: Start) -> Mechanics:
        """Simulate the tools alone. With nothing to touch, a search for contacts would be waste."""
        return super().make_mechanics(start._replace(mjcf="<mujoco/>", collides=False))

    def measure(self, seen: Snapshot, _totals: Totals) -> Objective:
        """Measure from the point between the jaws."""
        jaws = seen.tool(Side.RIGHT).contact
        return Objective(jaws, self.goal, math.dist(jaws, self.goal))

    def prompt(self) -> str:
        """Say the one rule."""
        return "Bring the right jaws into the ball"

    def demonstrate(self, _seen: Snapshot, _status: TaskStatus) -> Iterator[Move]:
        """Go straight there."""
        yield Move(Side.RIGHT, self.goal)
