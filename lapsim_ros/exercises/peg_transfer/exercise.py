"""Peg transfer as an exercise, whose rules are a `Task`."""

import functools
import math
from collections import Counter
from collections.abc import Iterable, Iterator
from dataclasses import replace
from typing import TYPE_CHECKING, ClassVar

from lapsim_ros.core.types.basics import Side
from lapsim_ros.core.types.description import Description
from lapsim_ros.core.types.directive import Directive
from lapsim_ros.core.types.objects import Snapshot
from lapsim_ros.core.types.scoring import Metric
from lapsim_ros.core.types.task import EVERY_RING_LOST, EventKind, Goal, TaskStatus
from lapsim_ros.exercises.event import Event
from lapsim_ros.exercises.exercise import Exercise
from lapsim_ros.exercises.objective import Objective
from lapsim_ros.exercises.peg_transfer.beginner import Beginner
from lapsim_ros.exercises.peg_transfer.early_moves import EarlyMoves
from lapsim_ros.exercises.peg_transfer.layout import varied
from lapsim_ros.exercises.peg_transfer.model import peg_board, start_seats
from lapsim_ros.exercises.peg_transfer.returns import Returns
from lapsim_ros.exercises.peg_transfer.rings import RingWatch
from lapsim_ros.exercises.peg_transfer.structured import Structured
from lapsim_ros.exercises.peg_transfer.task import Task
from lapsim_ros.sim.mechanics import Mechanics, Start
from lapsim_ros.sim.settings import GRASP_MODES, SimulatorSettings

if TYPE_CHECKING:
    from lapsim_ros.operator.demonstrator import Demonstrator


class PegTransfer(Exercise):
    """Rings on a peg board.

    Its state travels in the messages of the first release: `Scene.rings`, `Directive.start_seats`
    and `TaskStatus.goals`. So the simulator and the virtual operator need not know the task.
    """

    counted = "transfers"
    grasp_modes = GRASP_MODES
    has_object_states = False
    keeps_its_layout = True
    task_type: ClassVar[type[Task]] = Structured

    @classmethod
    def describe_box(cls, settings: SimulatorSettings) -> Description:
        """Return the box's geometry with its pegs."""
        description = settings.box.describe(settings.grasp)
        return varied(description, settings.seed) if settings.vary_layout else description

    def set_up(self) -> None:
        """Start the task, and the watches on its rings."""
        hand = self._setup.dominant_hand
        # A lab's task is made once for each attempt, and only by the referee.
        self.task = task = (self.task_type if hand else Structured)(
            self.description, hand or Side.RIGHT
        )
        self._rings = [RingWatch(task, ring) for ring in range(len(task.start_seats))]
        self._returns = Returns(self.description)
        self._early_moves = EarlyMoves(self.description, task.start_seats, self._returns)
        self._counts: Counter[EventKind] = Counter()
        self._follow_task()

    def model(self) -> str:
        """Return the pegs, and the rings that the directive asks for."""
        return peg_board(self.description, start_seats(self.description, self._setup.directive))

    def make_mechanics(self, start: Start) -> Mechanics:
        """Return the grasp mode's own mechanics."""
        from lapsim_ros.exercises.peg_transfer.dynamics import RingDynamics
        from lapsim_ros.exercises.peg_transfer.snap import SnapMechanics

        seats = start_seats(self.description, self._setup.directive)
        if self.description.grasp == "snap":
            return SnapMechanics(self.description, start.poses, seats)
        return RingDynamics(start, seats)

    def make_demonstrator(self) -> "Demonstrator":
        """Return the one that follows any task's goals, with both hands at once."""
        from lapsim_ros.exercises.peg_transfer.skills import RingDemonstrator

        return RingDemonstrator()

    def objective(self, seen: Snapshot, status: TaskStatus) -> Objective:
        """Bring a ring to the nearest peg that it may go on: a held ring, or else the nearest."""
        rings, seats = seen.scene.rings, self.description.seats

        def to_grasp(goal: Goal) -> float:
            ring, sides = rings[goal.ring], [goal.pick_with] if goal.pick_with else Side
            reaches = (math.dist(seen.tool(Side(side)).contact, ring.position) for side in sides)
            return 0.0 if ring.holders else min(reaches)

        goals = [goal for goal in status.goals if goal.seats and goal.ring < len(rings)]
        if not goals:
            return Objective.of_moves(seen, ())
        goal = min(goals, key=to_grasp)
        ring = rings[goal.ring].position
        peg = min((seats[seat] for seat in goal.seats), key=lambda peg: math.dist(ring, peg))
        return Objective(ring, peg, to_grasp(goal) + math.dist(ring, peg))

    def progress(self, status: TaskStatus) -> float:
        """Take the beginner task, which has no end but its time, as done at its first transfer."""
        if self.task_type is Beginner:
            return min(status.totals.objects_completed, 1)
        return super().progress(status)

    def starts(self, seen: Snapshot) -> bool:
        """Ask the task."""
        return self.task.starts_the_clock(seen.scene)

    def follow_step(self, seen: Snapshot, *, started: bool) -> Iterator[Event]:
        """Follow the rings from before the clock starts, when they can already be knocked off."""
        self._early_moves.update(seen.scene, started=started)
        return iter(self.update(Snapshot(self._early_moves.as_judged(seen.scene))))

    def update(self, seen: Snapshot) -> list[Event]:
        """Have the task judge what happened to each ring."""
        events = [event for ring in self._rings for event in ring.observe(seen.scene)]
        self._counts.update(event.kind for event in events)
        self.task.update(seen.scene)
        self._returns.update(seen.scene, self.task.wanted_returns(seen.scene))
        self._follow_task()
        return events

    def is_complete(self) -> bool:
        """Ask the task."""
        return self.task.is_complete()

    def stop_reason(self) -> str:
        """Stop once no ring is left to play with."""
        none_left = 0 < len(self._rings) <= self._counts[EventKind.PENALTY]
        return EVERY_RING_LOST if self.task.penalises_lost_rings and none_left else ""

    def prompt(self) -> str:
        """Return the task's instruction."""
        if self._early_moves.overdue:
            return "A ring was moved before the start. Let go, and keep clear of its peg"
        return self.task.prompt()

    def metrics(self) -> Iterator[Metric]:
        """Count the hand-offs and the drops."""
        passes, drops = self._counts[EventKind.HANDOFF], self._counts[EventKind.DROP]
        yield Metric("handoffs", passes, "", "Passes of a ring between the tools.", "hand-offs")
        yield Metric("drops", drops, "", "Rings that came to rest off a peg.")

    def fill_in_directive(self, directive: Directive) -> Directive:
        """Say where the rings start, and which are to be put back."""
        seats, returns = self.task.start_seats, self._returns.requests
        return replace(directive, start_seats=seats, ring_returns=returns)

    def task_goals(self, seen: Snapshot) -> Iterable[Goal]:
        """Ask the task."""
        return self.task.goals(self._early_moves.as_judged(seen.scene))

    def corrected_rule(self) -> str:
        """Name a hand-off that the first release would have called mid-air, by contact alone."""
        if not any(ring.passed_by_old_rule for ring in self._rings):
            return ""
        return (
            "a ring that is passed around a peg, or resting on something, "
            "no longer counts as passed in mid-air"
        )

    def _follow_task(self) -> None:
        task = self.task
        self.completed, self.total, self.time_limit = task.completed, task.total, task.time_limit


@functools.cache
def with_task(task: type[Task]) -> type[PegTransfer]:
    """Return peg transfer under a task's rules."""
    members = {
        "__doc__": task.__doc__,
        "task_type": task,
        "needs_both_hands": task.needs_both_hands,
        "has_dominant_side": task not in (Beginner, Structured),
    }
    return type(PegTransfer.__name__, (PegTransfer,), members)
