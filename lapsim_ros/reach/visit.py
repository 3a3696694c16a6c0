"""Take the tools to each point of a sequence, and note where they really got."""

import math
from collections.abc import Generator, Iterator
from dataclasses import dataclass

import numpy as np

from lapsim_ros.core.errors import LapsimError
from lapsim_ros.core.geometry.reach import Floats, best_pose, tool_end
from lapsim_ros.core.types.basics import Joints, Point, Side
from lapsim_ros.core.types.scene import Limit, Scene
from lapsim_ros.reach.routes import Routes
from lapsim_ros.reach.sequence import PickedPoint, PointSequence
from lapsim_ros.reach.settings import PointVisitorSettings

STEP_SECONDS = 1 / 30
_LONGEST_LEAD = 0.005  # m that a command may run ahead of the measured end
_STALL_SECONDS = 3.0


@dataclass(frozen=True, kw_only=True)
class Outcome:
    """What became of one point. `measured` is None if the tool was not sent there.

    Attributes:
        joint_errors: Measured less commanded, in radians and metres.
        limits: What kept the tool from the point; empty if nothing did.
    """

    number: int
    tool: Side
    commanded: Point
    measured: Point | None = None
    joint_errors: Joints | None = None
    limits: tuple[str, ...] = ()

    @property
    def error(self) -> float:
        """Metres from the commanded to the measured end; infinite if there is none."""
        return math.dist(self.commanded, self.measured) if self.measured else math.inf


class Visit:
    """Steers the tools to each point: one at a time, slowly, jaws closed and the other parked.

    Attributes:
        outcomes: One for each point that has been dealt with, in order.
        done: Whether all have been, and the tools are parked again.
    """

    def __init__(self, sequence: PointSequence, settings: PointVisitorSettings) -> None:
        self.outcomes: list[Outcome] = []
        self.done = False
        self._sequence = sequence
        self._settings = settings
        self._script: Iterator[None] | None = None
        self._ends: dict[Side, Floats] = {}

    def interrupt(self) -> None:
        """Forget the route, as the tools may be moved. The next step plans from where they are."""
        self._script = None

    def step(self, routes: Routes, scene: Scene) -> dict[Side, Joints]:
        """Return both tools' poses for the next `STEP_SECONDS`, or raise `LapsimError` if stuck."""
        self._routes, self._scene = routes, scene
        if self._script is None:
            self._ends = {side: self._end_of(side, scene.tool(side).setpoint) for side in Side}
            self._script = self._visit_all()
        next(self._script, None)
        return {side: best_pose(routes.description, side, end) for side, end in self._ends.items()}

    def _visit_all(self) -> Iterator[None]:
        for side in Side:
            if not self._routes.can_park(side, self._ends[side]):
                raise LapsimError(
                    f"the surface is in the way of the {side} tool where it stands; "
                    f"lower the surface, or raise the tool with box.tools.{side}_neutral"
                )
            yield from self._park(side)
        for point in self._sequence.points[len(self.outcomes) :]:
            yield from self._visit(point)
        for side in Side:
            yield from self._park(side)
        self.done = True

    def _visit(self, point: PickedPoint) -> Iterator[None]:
        side, target, number = point.tool, self._sequence.target(point), len(self.outcomes) + 1
        reach = self._routes.assess(side, target, point.normal)
        if reach.limits:
            self.outcomes.append(
                Outcome(number=number, tool=side, commanded=target, limits=reach.limits)
            )
            return
        yield from self._park(side.other)
        route = self._routes.between(side, self._ends[side], np.array(target))
        arrived = yield from self._travel(side, route)
        for _ in range(round(self._settings.dwell / STEP_SECONDS) if arrived else 0):
            yield
        measured = self._scene.tool(side).measured
        self.outcomes.append(
            Outcome(
                number=number,
                tool=side,
                commanded=target,
                measured=tool_end(self._routes.description, side, measured),
                joint_errors=Joints(*np.subtract(measured, reach.pose).tolist()),
                limits=self._active_limits(side) or (() if arrived else ("not following",)),
            )
        )
        if not arrived:
            yield from self._park(side)

    def _park(self, side: Side) -> Iterator[None]:
        route = [self._routes.withdrawn(side, self._ends[side]), self._routes.parking[side]]
        if np.array_equal(self._ends[side], route[-1]):
            return
        if not (yield from self._travel(side, route)):
            cause = ", ".join(self._active_limits(side)) or "it does not follow"
            raise LapsimError(f"the {side} tool cannot be parked ({cause}); free it, and run again")

    def _travel(self, side: Side, waypoints: list[Floats]) -> Generator[None, None, bool]:
        """Lead a tool along straight legs. If it stalls, stop pushing and return False."""
        stride = self._settings.speed * STEP_SECONDS
        for goal in waypoints:
            steps = math.ceil(math.dist(self._ends[side], goal) / stride)
            for place in np.linspace(self._ends[side], goal, steps + 1)[1:]:
                self._ends[side] = place
                for _ in range(round(_STALL_SECONDS / STEP_SECONDS)):
                    yield
                    if math.dist(place, self._measured_end(side)) <= _LONGEST_LEAD:
                        break
                else:
                    self._ends[side] = self._measured_end(side)
                    return False
        return True

    def _active_limits(self, side: Side) -> tuple[str, ...]:
        limits = [limit for limit in self._scene.tool(side).limits if limit is not Limit.RATE]
        touched = [contact.other for contact in self._scene.contacts if contact.tool is side]
        ignored = self._scene.tool(side).ignored
        return tuple(dict.fromkeys(str(cause) for cause in (*limits, *touched, ignored) if cause))

    def _measured_end(self, side: Side) -> Floats:
        return self._end_of(side, self._scene.tool(side).measured)

    def _end_of(self, side: Side, pose: Joints) -> Floats:
        return np.array(tool_end(self._routes.description, side, pose))
