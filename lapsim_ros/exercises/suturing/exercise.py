"""The rules that every exercise with a needle shares: what makes a stitch, and how it is taught."""

import math
from abc import abstractmethod
from collections.abc import Callable, Iterator

import numpy as np

from lapsim_ros.core.geometry.shapes import Points
from lapsim_ros.core.types.basics import Point, Side
from lapsim_ros.core.types.model import DeformableModel
from lapsim_ros.core.types.objects import Snapshot
from lapsim_ros.core.types.scoring import Metric
from lapsim_ros.core.types.task import TaskStatus
from lapsim_ros.exercises.deformable.exercise import DeformableExercise
from lapsim_ros.exercises.event import Event
from lapsim_ros.exercises.objective import Objective
from lapsim_ros.exercises.suturing import arc
from lapsim_ros.exercises.suturing.holes import (
    Stitch,
    aiming_spots,
    hole_metrics,
    hole_models,
    is_in_tissue,
    stitches,
)
from lapsim_ros.exercises.suturing.layout import HANDLING, Sewing, needle_aids
from lapsim_ros.operator.move import outward

_PICK_UP = "Pick up the needle with the right tool"
_NOTICEABLE_TEAR = 0.001  # m
_STAND = (0.048, -0.036)  # m from the middle of the board, for the right hand


class SewingExercise(DeformableExercise):
    """An exercise in which a needle goes in by a dot on the right, and out by one on the left."""

    def lay_needle(self, top: Points, has_tissue: Callable[[Points], bool], bites: int) -> None:
        """Lay the needle to the right of the tissue, and begin with no stitch. See `Sewing`."""
        offset = self.random.uniform(0.021, 0.025), self.random.uniform(-0.018, -0.012)
        heading = self.random.uniform(-0.3, 0.3) + math.pi
        chord = (math.cos(heading), math.sin(heading), 0.0)
        self.sewing = Sewing(
            Point(*np.add(top, (*offset, arc.WIRE_RADIUS)).tolist()),
            arc.facing(chord, (0.0, -1.0, 0.0)),
            top,
            has_tissue,
            HANDLING[self.level],
            bites,
        )
        self.sewing_prompt = _PICK_UP
        self._misses: list[float] = []
        self._tear = 0.0
        self._was_in_tissue = False
        self._judged: dict[int, Points] = {}

    @abstractmethod
    def dots(self, stitch: int) -> Points:
        """Return the entry dot and the exit dot of a stitch, counted from 0."""

    def stand_place(self, side: Side) -> Point:
        """Return a place near the corner on a hand's side."""
        return self.on_board(outward(side) * _STAND[0], _STAND[1])

    def fixtures(self) -> str:
        """Return the needle."""
        return arc.needle_body(self.sewing.centre, self.sewing.orientation)

    def deformables(self) -> Iterator[DeformableModel]:
        """Yield the holes and the aiming spots."""
        yield from hole_models(self.sewing.top, self.sewing.bites)

    def aids(self) -> list[str]:
        """Return the aids for handling a needle."""
        return needle_aids(self.level)

    def metrics(self) -> Iterator[Metric]:
        """Measure the holes."""
        return hole_metrics(self._misses, self._tear)

    def new_stitch(self, seen: Snapshot) -> Stitch | None:
        """Follow the needle for a step, and return a stitch if it has just left one."""
        was_in_tissue, self._was_in_tissue = self._was_in_tissue, is_in_tissue(seen)
        self.sewing_prompt = _next_step(seen)
        if self._was_in_tissue or not was_in_tissue:
            return None
        for number, stitch in stitches(seen.objects).items():
            if not np.array_equal(stitch.made, self._judged.get(number, ())):
                self._judged[number] = stitch.made
                self._tear += stitch.tear
                return stitch
        return None

    def fault_of(self, stitch: Stitch, dots: Points) -> str:
        """Word why a stitch does not count, if it does not."""
        if stitch.is_torn_through:
            return "the needle tore out"
        worst = max(stitch.misses(dots))
        return f"a hole is {1000 * worst:.0f} mm off its dot" * (worst > self.sewing.handling.limit)

    def accept(self, stitch: Stitch, dots: Points) -> Iterator[Event]:
        """Score a stitch that counts."""
        misses = stitch.misses(dots)
        self._misses += misses
        yield Event.success("Stitch placed")
        if max(misses) > self.sewing.handling.tolerance:
            yield Event.penalty(f"A hole is {1000 * max(misses):.1f} mm off its dot")
        if stitch.tear > _NOTICEABLE_TEAR:
            yield Event.penalty(f"The needle tore {1000 * stitch.tear:.1f} mm")

    def objective(self, seen: Snapshot, status: TaskStatus) -> Objective:
        """Return the way of the needle's point to its next dot, and of a tool to a loose needle."""
        needle = seen.body(arc.NEEDLE)
        dots = self.dots(status.totals.objects_completed)
        point = Point(*arc.along_needle(needle, 0.0).tolist())
        goal = Point(*dots[int(is_in_tissue(seen))].tolist())
        fetching = min(math.dist(seen.tool(side).contact, needle.position) for side in Side)
        return Objective(point, goal, math.dist(point, goal) + fetching * (not needle.holders))


def _next_step(seen: Snapshot) -> str:
    """Word the first step of a stitch that is due."""
    holders = seen.body(arc.NEEDLE).holders
    spots = len(aiming_spots(seen.objects))
    before_the_bite = {
        _PICK_UP: not holders,
        "Open the tool that had the needle first": len(holders) == len(Side),
        "Pass the needle to the right tool": holders == (Side.LEFT,),
        "Lift the needle, so that it can stand upright": not spots,
        "Move and twist until the green spots are on the dots, then lower it": True,
    }
    during_it = {
        "Take the needle's blunt end again": spots and not holders,
        "Curve right and down, twisting clockwise, until the point shows": spots,
        "Push on a little, and take the needle's point with the left tool": (
            Side.LEFT not in holders
        ),
        "Open the right tool": Side.RIGHT in holders,
        "Curve up and over, twisting clockwise, until the needle is out": True,
    }
    steps = during_it if is_in_tissue(seen) else before_the_bite
    return next(step for step, is_due in steps.items() if is_due)
