"""The short tasks with a bar: lift it, place it, and pass it from one tool to the other."""

import math
from collections.abc import Iterator
from typing import ClassVar

from lapsim_ros.core.geometry import rotation
from lapsim_ros.core.geometry.kinematics import along
from lapsim_ros.core.types.basics import Point, Side
from lapsim_ros.core.types.objects import Snapshot
from lapsim_ros.core.types.task import TaskStatus, Totals
from lapsim_ros.exercises.objective import GOAL_TOLERANCE, Objective
from lapsim_ros.exercises.peg_transfer.places import across
from lapsim_ros.exercises.short_tasks.task import ShortTask
from lapsim_ros.operator.move import Move, parking_place
from lapsim_ros.sim.mjcf import numbers

BAR = "bar"

_RADIUS, _HALF_LENGTH = 0.002, 0.008  # m
_HEADING = 20.0  # degrees either way from pointing away, as unrolled jaws can take it
_LIFTED = 0.02  # m from the board to the middle of a lifted bar
_CARRIED = 0.008  # m, likewise, on its way to be placed
_OVER_THE_BAR = 0.005  # m from its axis to the point between the jaws, with their ends around it
_HOVER = 0.01  # m higher still, while the jaws are not yet above it
_GRASP_TRAVEL = 0.01  # m that a grasp or a release counts for, in what is left to do
_AJAR = 0.7  # of the jaws' range
_FAR = 3 * GOAL_TOLERANCE


class BarTask(ShortTask):
    """A bar lies on the board, on the side of the tool that is to take it first."""

    first_tool: ClassVar[Side] = Side.RIGHT

    def set_up(self) -> None:
        """Lay the bar down, and then choose the goal."""
        self.start = self.anywhere(self.first_tool, _RADIUS)
        self._heading = self.random.uniform(-_HEADING, _HEADING)
        super().set_up()

    def model(self) -> str:
        """Return the bar, and the ball if the goal is in the air."""
        # The damping stands in for rolling resistance.
        return f"""
        <mujoco model="bar"><worldbody>{self.ball() if self.goal.z > self.start.z else ""}
          <body name="{BAR}" pos="{numbers(self.start)}" euler="0 0 {self._heading}">
            <joint type="free" damping="5e-7"/>
            <geom name="{BAR}" type="capsule" size="{_RADIUS}" mass=".001" friction="1 .001"
                  fromto="0 {-_HALF_LENGTH} 0 0 {_HALF_LENGTH} 0" rgba=".62 .12 .14 1"/>
          </body>
        </worldbody></mujoco>"""

    def travel_to_grasp(self, seen: Snapshot, side: Side) -> float:
        """Return how far a tool is from holding the bar, in metres."""
        if seen.holds(side):
            return 0.0
        return math.dist(seen.tool(side).contact, _grip(seen)) + _GRASP_TRAVEL


class Lift(BarTask):
    """Grasp the bar with the right tool, and lift it into the ball."""

    episode_seconds = 5.0

    def lay_out(self) -> Point:
        """Hang the ball over the bar."""
        return self.start._replace(z=self.description.board_top.z + _LIFTED)

    def measure(self, seen: Snapshot, _totals: Totals) -> Objective:
        """Measure from the middle of the bar, which must be held."""
        bar = seen.body(BAR)
        travel = self.travel_to_grasp(seen, Side.RIGHT) + math.dist(bar.position, self.goal)
        return Objective(bar.position, self.goal, travel, (bool(bar.holders),))

    def prompt(self) -> str:
        """Say the one rule."""
        return "Pinch the bar with the right jaws, and lift it into the ball"

    def demonstrate(self, seen: Snapshot, _status: TaskStatus) -> Iterator[Move]:
        """Take the bar, and then raise it."""
        holds = seen.holds(Side.RIGHT)
        yield _carry(seen, Side.RIGHT, self.goal) if holds else _take(seen, Side.RIGHT)


class Place(BarTask):
    """Pick the bar up with the right tool, and put it down in the circle."""

    episode_seconds = 8.0

    def lay_out(self) -> Point:
        """Choose a place on the board that is well away from the bar."""
        return self.away_from(self.start, _FAR, lambda: self.anywhere(Side.RIGHT, _RADIUS))

    def measure(self, seen: Snapshot, totals: Totals) -> Objective:
        """Measure from the middle of the bar, which must lie free and still after a grasp."""
        bar = seen.body(BAR)
        travel = math.dist(bar.position, self.goal)
        if bar.holders:
            travel += _GRASP_TRAVEL
        elif across(bar.position, self.goal) >= GOAL_TOLERANCE or not totals.grasps:
            travel += self.travel_to_grasp(seen, Side.RIGHT) + _GRASP_TRAVEL
        return Objective(bar.position, self.goal, travel, (bar.at_rest and totals.grasps > 0,))

    def prompt(self) -> str:
        """Say the one rule."""
        return "Pinch the bar with the right jaws, and put it down in the circle"

    def demonstrate(self, seen: Snapshot, status: TaskStatus) -> Iterator[Move]:
        """Take the bar, carry it low over the board, and let it go."""
        bar, side = seen.body(BAR).position, Side.RIGHT
        off = across(bar, self.goal)
        laid = off < 0.9 * GOAL_TOLERANCE and not seen.holds(side)
        if status.totals.grasps and (laid or math.dist(bar, self.goal) < GOAL_TOLERANCE / 2):
            yield Move(side, seen.tool(side).contact, jaw=_AJAR + 0.1)
        elif seen.holds(side):
            yield _carry(seen, side, self.goal._replace(z=self.goal.z + min(off, _CARRIED)))
        else:
            yield _take(seen, side)


class Handoff(BarTask):
    """Pick the bar up with the left tool, pass it to the right one, and bring it into the ball."""

    episode_seconds = 12.0
    steered_tools = tuple(Side)
    needs_both_hands = True
    first_tool = Side.LEFT

    def lay_out(self) -> Point:
        """Hang the ball over the right half of the board."""
        self._meeting = self.on_board(0.0, 0.0, _LIFTED)
        return self.anywhere(Side.RIGHT, _LIFTED)

    def measure(self, seen: Snapshot, totals: Totals) -> Objective:
        """Measure from the middle of the bar, which the right tool must hold after a pass."""
        bar = seen.body(BAR)
        passed = totals.handoffs > 0 and bar.holders == (Side.RIGHT,)
        travel = math.dist(bar.position, self.goal)
        if not passed:
            travel += sum(self.travel_to_grasp(seen, side) for side in Side) + _GRASP_TRAVEL
        return Objective(bar.position, self.goal, travel, (passed,))

    def prompt(self) -> str:
        """Say the one rule."""
        return "Lift the bar with the left jaws, pass it to the right, and bring it into the ball"

    def demonstrate(self, seen: Snapshot, status: TaskStatus) -> Iterator[Move]:
        """Take one end with the left tool, offer the other, let go, and carry it on."""
        bar, box = seen.body(BAR), self.description
        left, right = Side
        waiting = Move(right, parking_place(box, right), jaw=_AJAR)
        if bar.holders == (right,) and status.totals.handoffs:
            yield Move(left, parking_place(box, left), jaw=_AJAR)
            yield _carry(seen, right, self.goal)
        elif bar.holders == (left, right):
            yield Move(left, seen.tool(left).contact, jaw=1.0)
            yield Move(right, seen.tool(right).contact, jaw=0.0)
        elif bar.holders[:1] == (left,):
            yield _carry(seen, left, self._meeting)
            offered = math.dist(bar.position, self._meeting) < 2 * GOAL_TOLERANCE
            yield _take(seen, right, 0.7 * _HALF_LENGTH) if offered else waiting
        else:
            yield _take(seen, left, -0.7 * _HALF_LENGTH)
            yield waiting


def _grip(seen: Snapshot, offset: float = 0.0) -> Point:
    """Return where the jaws go to take the bar, `offset` along it beyond its middle."""
    bar = seen.body(BAR)
    axis = rotation.axes(bar.orientation)[1]
    point = along(bar.position, axis, offset * math.copysign(1.0, axis.y))
    return point._replace(z=point.z + _OVER_THE_BAR)


def _take(seen: Snapshot, side: Side, offset: float = 0.0) -> Move:
    """Come down on the bar as through a funnel, and close once it is in reach."""
    bar, grip = seen.body(BAR), _grip(seen, offset)
    off = across(seen.tool(side).contact, grip)
    closes = side in bar.in_reach_of and off < GOAL_TOLERANCE
    above = grip._replace(z=grip.z + min(off, _HOVER))
    return Move(side, above, jaw=0.0 if closes else _AJAR)


def _carry(seen: Snapshot, side: Side, place: Point) -> Move:
    """Bring the middle of the held bar to a place."""
    hanging = along(seen.body(BAR).position, seen.tool(side).contact, -1.0)
    return Move(side, along(place, hanging, -1.0), jaw=0.0)
