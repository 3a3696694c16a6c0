"""Which hand does what. Jobs follow from the picture, so that any surprise just changes the job."""

import math
from collections.abc import Collection
from enum import Enum, auto
from typing import NamedTuple

from lapsim_ros.core.types.basics import NO_INDEX, Point, Side
from lapsim_ros.core.types.scene import JAW_CLOSED, RingStatus
from lapsim_ros.core.types.task import Goal
from lapsim_ros.exercises.peg_transfer.technique import TECHNIQUES
from lapsim_ros.operator.move import outward, parking_place
from lapsim_ros.operator.view import View

_SHARED_STRIP = 0.008  # m either side of the board's middle, where one tool works at a time
_PARKED_WITHIN = 0.012  # m


class JobKind(Enum):
    """The kinds of job."""

    PARK = auto()
    PICK = auto()
    PLACE = auto()
    PREPARE = auto()  # wait with a ring until the other tool is free
    OFFER = auto()
    RECEIVE = auto()
    RELEASE = auto()


class Job(NamedTuple):
    """What one hand is to do."""

    kind: JobKind = JobKind.PARK
    ring: int = NO_INDEX
    seat: int = NO_INDEX


Jobs = dict[Side, Job]


def ring_held_by(view: View, side: Side) -> int | None:
    """Return the ring in a tool's jaws."""
    return next((i for i, ring in enumerate(view.scene.rings) if side in ring.holders), None)


def has_hold_of(view: View, side: Side, ring: int) -> bool:
    """Tell whether a tool holds a ring, or has closed on it and waits to be given it."""
    waiting = view.scene.tool(side).ring_in_reach == ring and view.opening(side) <= JAW_CLOSED
    return waiting or side in view.scene.rings[ring].holders


def assign(view: View, current: Jobs, able: Collection[Side]) -> Jobs:
    """Give each hand its job, keeping to the current one where it still makes sense."""
    jobs = {side: _own_job(view, side, current, able) if side in able else Job() for side in Side}
    for side in Side:
        ring = jobs[side].ring
        if jobs[side].kind is JobKind.PREPARE and ring_held_by(view, side.other) in {None, ring}:
            passed = has_hold_of(view, side.other, ring)
            jobs[side] = Job(JobKind.RELEASE if passed else JobKind.OFFER, ring)
            jobs[side.other] = Job(JobKind.RECEIVE, ring)
    return _give_way(view, jobs, current) if len(able) == len(Side) else jobs


def _own_job(view: View, side: Side, current: Jobs, able: Collection[Side]) -> Job:
    ring = ring_held_by(view, side)
    if ring is None:
        return _next_pick(view, side, current[side], able)
    goals = {goal.ring: goal for goal in view.task.goals}
    goal = goals.get(ring, Goal(ring=ring, seats=()))
    if _placer(view, goal, able) is not side:
        return Job(JobKind.PREPARE, ring)
    return Job(JobKind.PLACE, ring, _seat_for(view, goal, side, current))


def _next_pick(view: View, side: Side, current: Job, able: Collection[Side]) -> Job:
    rings, free = view.scene.rings, _free_seats(view)
    goals = [
        goal
        for goal in view.task.goals
        if goal.ring < len(rings) and not rings[goal.ring].holders
        if rings[goal.ring].status is not RingStatus.LOST
        if _picker(view, goal, able) is side
    ]
    # The jaws may stir the ring that they are about to take.
    if current.kind is JobKind.PICK and any(goal.ring == current.ring for goal in goals):
        return current
    at_rest = [goal for goal in goals if rings[goal.ring].status is not RingStatus.MOVING]
    if not at_rest:
        return Job()
    first = min(
        at_rest,
        key=lambda goal: (free.isdisjoint(goal.seats), rings[goal.ring].seat != NO_INDEX),
    )
    return Job(JobKind.PICK, first.ring)


def _picker(view: View, goal: Goal, able: Collection[Side]) -> Side:
    if goal.pick_with:
        return Side(goal.pick_with)
    nearer = _side_of(view, view.scene.rings[goal.ring].position)
    return nearer if nearer in able else nearer.other


def _placer(view: View, goal: Goal, able: Collection[Side]) -> Side:
    """Return the hand that the task names, else the one on the peg's side if passing is easy."""
    if goal.place_with:
        return Side(goal.place_with)
    if goal.seats and TECHNIQUES[view.box.grasp].passes_by_choice:
        nearer = _side_of(view, view.box.seats[goal.seats[0]])
        if nearer in able:
            return nearer
    return view.scene.rings[goal.ring].holders[0]


def _seat_for(view: View, goal: Goal, side: Side, current: Jobs) -> int:
    """Return a free seat that the goal accepts, or else one that is in nobody's way."""
    free = _free_seats(view) - {current[side.other].seat}
    wanted = {seat for other in view.task.goals for seat in other.seats}
    choices = free.intersection(goal.seats) or free - wanted or free
    if current[side].seat in choices:
        return current[side].seat
    ring = view.scene.rings[goal.ring].position
    return min(sorted(choices), key=lambda seat: math.dist(view.box.seats[seat], ring))


def _free_seats(view: View) -> set[int]:
    taken = {ring.seat for ring in view.scene.rings if not ring.holders}
    return set(range(len(view.box.seats))) - taken


def _side_of(view: View, point: Point) -> Side:
    return Side.LEFT if point.x < view.box.board_top.x else Side.RIGHT


def _give_way(view: View, jobs: Jobs, current: Jobs) -> Jobs:
    """Let a tool work beyond its own half only while the other one is parked."""
    crossing = [side for side in Side if _crosses(view, side, jobs[side])]
    if not crossing:
        return jobs
    side = max(crossing, key=lambda side: jobs[side] == current[side])
    other = side.other
    if jobs[side] == current[side]:
        return {side: jobs[side], other: Job()}
    if jobs[other].kind is JobKind.PLACE and other not in crossing:
        return {side: Job(), other: jobs[other]}
    parked = math.dist(view.scene.tool(other).contact, parking_place(view.box, other))
    return {side: jobs[side] if parked < _PARKED_WITHIN else Job(), other: Job()}


def _crosses(view: View, side: Side, job: Job) -> bool:
    if job.kind not in {JobKind.PICK, JobKind.PLACE}:
        return False
    picking = job.kind is JobKind.PICK
    spot = view.scene.rings[job.ring].position if picking else view.box.seats[job.seat]
    return outward(side) * (spot.x - view.box.board_top.x) < _SHARED_STRIP
