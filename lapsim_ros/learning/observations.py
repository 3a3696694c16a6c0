"""What a policy is told. It all follows from topics, so the real graph can tell the same."""

from collections.abc import Callable
from typing import Any, NamedTuple

import numpy as np
from numpy.typing import NDArray

from lapsim_ros.core.types.basics import Point, Side
from lapsim_ros.core.types.description import Description
from lapsim_ros.core.types.objects import Snapshot
from lapsim_ros.core.types.task import TaskStatus
from lapsim_ros.exercises.exercise import Exercise
from lapsim_ros.exercises.objective import Objective
from lapsim_ros.exercises.peg_transfer.marks import objects_of

KINDS = ("state", "pixels", "goal")
IMAGE_SIZE = (128, 96)
# Lengths are in decimetres, in which the board is about 1 wide: networks need no other scaling.
LENGTH_UNIT = 0.1  # m
BOUND = 10.0  # of every value of a state or a goal

Vector = NDArray[np.float32]


class Moment(NamedTuple):
    """One step of an attempt."""

    seen: Snapshot
    status: TaskStatus
    objective: Objective
    progress: float  # the share that is done


class Observer:
    """Observes one attempt, with an instance of its exercise that nothing else uses."""

    def __init__(self, kind: str, exercise: Exercise, render: Callable[[], NDArray[Any]]) -> None:
        self._kind = kind
        self._exercise = exercise
        self._box: Description = exercise.description
        self._render = render

    def moment(self, seen: Snapshot, status: TaskStatus, *, complete: bool = False) -> Moment:
        """Return a step, with what is to be done in it."""
        progress = 1.0 if complete else self._exercise.progress(status)
        return Moment(seen, status, self._exercise.objective(seen, status), progress)

    def observe(self, moment: Moment) -> Vector | dict[str, NDArray[Any]]:
        """Return a new observation."""
        if self._kind == "pixels":
            return {"pixels": self._render(), "agent_pos": _vector(self._joints(moment.seen))}
        state = _vector(self._state(moment))
        if self._kind == "state":
            return state
        achieved, desired = map(_vector, self._goals(moment))
        return {"observation": state, "achieved_goal": achieved, "desired_goal": desired}

    def _joints(self, seen: Snapshot) -> list[float]:
        fractions = self._box.to_fractions
        return [*fractions(seen.scene.left.measured), *fractions(seen.scene.right.measured)]

    def _state(self, moment: Moment) -> list[float]:
        seen, (point, goal, *_) = moment.seen, moment.objective
        bodies = seen.objects.bodies or objects_of(seen.scene).bodies
        values = self._joints(seen)
        for side in Side:
            values += self._place(seen.tool(side).contact)
            values += (seen.holds(side), any(side in body.in_reach_of for body in bodies))
        values += self._place(goal)
        values += ((to - at) / LENGTH_UNIT for to, at in zip(goal, point, strict=True))
        values.append(moment.progress)
        for body in bodies:
            values += (*self._place(body.position), *body.orientation)
            values += (side in body.holders for side in Side)
        for deformable in seen.objects.deformables:
            for particle in np.reshape(deformable.points, (-1, 3)).tolist():
                values += self._place(Point(*particle))
        return values

    def _goals(self, moment: Moment) -> tuple[list[float], list[float]]:
        if not self._exercise.has_one_goal:
            return [moment.progress], [1.0]
        point, goal, _, conditions = moment.objective
        return [*self._place(point), *conditions], [*self._place(goal), *[1.0] * len(conditions)]

    def _place(self, point: Point) -> list[float]:
        x, y, z = self._box.board_top
        return [
            (point.x - x) / LENGTH_UNIT,
            (point.y - y) / LENGTH_UNIT,
            (point.z - z) / LENGTH_UNIT,
        ]


def _vector(values: list[float]) -> Vector:
    return np.minimum(np.maximum(np.array(values, np.float32), -BOUND), BOUND)
