"""What tells the virtual operator's arms how to play an exercise."""

import math
from collections import deque
from collections.abc import Callable, Collection, Iterable, Mapping
from typing import Any, Protocol

from lapsim_ros.core.geometry.kinematics import towards
from lapsim_ros.core.task_files import each
from lapsim_ros.core.types.basics import Point, Side
from lapsim_ros.core.types.objects import Snapshot
from lapsim_ros.core.types.scene import Limit, Obstacle
from lapsim_ros.core.types.task import TaskStatus
from lapsim_ros.operator.arm import RESULT_SECONDS, Arm, Movement, StuckError
from lapsim_ros.operator.move import Move, parking_place
from lapsim_ros.operator.view import View

_FINGER_SECONDS = 0.4  # from open to closed
_ELBOW_ROOM = 0.03  # m from where the other tool is going
_BACK_OFF = 0.015  # m
_BLOCKED_SLACK = 2.0  # times `Move.within`, for a tool that something keeps from getting nearer


class Demonstrator(Protocol):
    """Gives each hand a job in every frame. A job is any value; another one interrupts it."""

    def assign(
        self, view: View, current: Mapping[Side, Any], able: Collection[Side]
    ) -> Mapping[Side, object]:
        """Return each hand's job. `current` has None at first; the tools of `able` answer."""

    def perform(self, arm: Arm, job: Any) -> Movement:
        """Do a job once. If it is still the job after that, it is done again."""


class MoveDemonstrator:
    """Plays an exercise's moves one after another, while the other tool waits."""

    def __init__(self, plan: Callable[[Snapshot, TaskStatus], Iterable[Move]]) -> None:
        self._plan = plan
        self._moves: deque[Move] = deque()

    def assign(
        self,
        view: View,
        current: Mapping[Side, Any],  # noqa: ARG002
        able: Collection[Side],  # noqa: ARG002
    ) -> dict[Side, Move | None]:
        """Give the next move to its hand, and ask for more when there is none."""
        if not self._moves:
            moves = each(self._plan(view.seen, view.task), Move, "demonstrate")
            self._moves.extend(
                move._replace(point=Point(*map(float, move.point))) for move in moves
            )
        move = self._moves[0] if self._moves else None
        return {side: move if move and move.side == side else None for side in Side}

    def perform(self, arm: Arm, job: Move | None) -> Movement:
        """Make a move. One that gets stuck spoils those that were to follow it."""
        if job is None:
            yield from self._wait(arm)
            return
        try:
            yield from _make(arm, job)
        except StuckError:
            self._moves.clear()
            if job.stop and not arm.view.seen.holds(arm.side):  # Back off, for a fresh approach.
                away = towards(arm.tool.contact, parking_place(arm.box, arm.side), _BACK_OFF)
                self._moves.append(Move(arm.side, away, within=_BACK_OFF / 3, stop=False))
            raise
        self._moves.popleft()

    def _wait(self, arm: Arm) -> Movement:
        """Keep the tool in place. One that has no part in the moves gets out of their way."""
        spot = arm.expected
        while True:
            idle = not arm.view.seen.holds(arm.side) and all(
                m.side != arm.side for m in self._moves
            )
            if idle and any(math.dist(spot, move.point) < _ELBOW_ROOM for move in self._moves):
                spot = parking_place(arm.box, arm.side)
            arm.aim(spot)
            yield


class ReactiveDemonstrator:
    """Asks for each tool's move anew in every frame, so that what it does depends on the view."""

    def __init__(self, plan: Callable[[Snapshot, TaskStatus], Iterable[Move]]) -> None:
        self._plan = plan
        self._moves: dict[Side, Move] = {}

    def assign(
        self,
        view: View,
        current: Mapping[Side, Any],  # noqa: ARG002
        able: Collection[Side],  # noqa: ARG002
    ) -> dict[Side, None]:
        """Take the moves for this frame. Following them is the hands' one job."""
        self._moves = {move.side: move for move in self._plan(view.seen, view.task)}
        return dict.fromkeys(Side)

    def perform(self, arm: Arm, _job: None) -> Movement:
        """Head for the latest move's point, and work the jaws on the way."""
        while True:
            move = self._moves.get(arm.side) or Move(arm.side, arm.expected)
            arm.aim(move.point, move.speed)
            if move.jaw is not None:
                arm.fingers.set_to(move.jaw)
            yield


def _make(arm: Arm, move: Move) -> Movement:
    target, fingers = arm.misjudged(lambda: move.point), arm.fingers

    def near_enough() -> float:
        blocked = arm.touches(Obstacle.BOARD) or {*arm.tool.limits} - {Limit.RATE}
        return move.within * (_BLOCKED_SLACK if blocked else 1.0)

    if move.roll is not None:
        arm.roll = move.roll
    if move.stop:
        yield from arm.turn(arm.roll)
        yield from arm.pursue(target, lambda: arm.is_at(target(), near_enough()), move.speed)
    else:
        yield from arm.sweep(target, move.within, move.speed)
    if move.jaw is not None:
        fingers.aim_for(move.jaw, _FINGER_SECONDS)
        if not fingers.at_rest:
            yield from arm.pursue(
                target,
                lambda: fingers.at_rest and arm.has_seen(fingers.moved_at + RESULT_SECONDS),
                move.speed,
            )
