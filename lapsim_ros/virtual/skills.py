"""How each job is done. Every skill can start from anywhere, so a failed one is simply redone."""

import math
from collections.abc import Callable

import numpy as np

from lapsim_ros.signals.basics import Point
from lapsim_ros.signals.scene import RingState
from lapsim_ros.virtual import technique
from lapsim_ros.virtual.arm import Arm, Movement, Target
from lapsim_ros.virtual.tactics import Deed, Job
from lapsim_ros.virtual.technique import Grip, Technique

_CAREFUL_SPEED = 0.05  # m/s
_OVERHEAD = 0.004  # m sideways from a target, within which the descent may begin
_ELBOW_ROOM = 0.018  # m between the two tools' jaws
_SECOND_LOOK = 1.5  # s at a target that turns out wrong, before aiming anew


def _shifted(point: Point, x: float = 0.0, y: float = 0.0, z: float = 0.0) -> Point:
    return Point(point.x + x, point.y + y, point.z + z)


class Skills:
    """Carries out jobs with one arm."""

    def __init__(self, arm: Arm, aim_error: float, random: np.random.Generator) -> None:
        self._arm = arm
        self._outward = technique.outward(arm.side)
        self._aim_error = aim_error
        self._random = random

    def perform(self, job: Job) -> Movement:
        """Do a job once."""
        skills: dict[Deed, Callable[[Job], Movement]] = {
            Deed.PARK: self._park,
            Deed.PICK: self._pick,
            Deed.PLACE: self._place,
            Deed.PREPARE: self._present,
            Deed.OFFER: self._present,
            Deed.RECEIVE: self._receive,
            Deed.RELEASE: self._release,
        }
        return skills[job.deed](job)

    def _park(self, _: Job) -> Movement:
        arm = self._arm
        place = technique.parking_place(arm.view.box, arm.side)
        yield from self._travel(lambda: place)
        yield from self._stay(lambda: place)

    def _pick(self, job: Job) -> Movement:
        grip = self._technique.pick
        target = self._misjudged(lambda: self._grip_point(job.ring, grip))
        self._arm.roll = self._outward * grip.roll
        yield from self._travel(target)
        yield from self._take(job.ring, target)

    def _place(self, job: Job) -> Movement:
        arm = self._arm
        rest = _shifted(arm.view.box.seats[job.seat], z=self._technique.release_height)
        target = self._misjudged(lambda: self._to_carry(job.ring, rest))
        yield from self._travel(target)
        if (yield from self._home_in(target, lambda: self._ring(job.ring).seat_below == job.seat)):
            yield from self._let_go()

    def _present(self, job: Job) -> Movement:
        box = self._arm.view.box
        offering = job.deed is Deed.OFFER
        place = (
            technique.meeting_place(box) if offering else technique.waiting_place(box, self._arm.side)
        )
        target = self._misjudged(lambda: self._to_carry(job.ring, place))
        yield from self._travel(target)
        yield from self._stay(target)

    def _receive(self, job: Job) -> Movement:
        arm, grip = self._arm, self._technique.receive
        meeting = technique.meeting_place(arm.view.box)
        waiting = technique.waiting_place(arm.view.box, arm.side)
        arm.roll = self._outward * grip.roll
        yield from self._travel(lambda: waiting)
        while math.dist(self._ring(job.ring).position, meeting) > 0.006:
            arm.aim(waiting)
            yield
        target = self._misjudged(lambda: self._grip_point(job.ring, grip))
        yield from self._take(job.ring, target)

    def _release(self, _: Job) -> Movement:
        yield from self._let_go()

    def _travel(self, target: Target) -> Movement:
        """Get clear of the other tool and the pegs, and go to just over a target."""
        arm, box = self._arm, self._arm.view.box
        ring = arm.view.ring_held_by(arm.side)
        arm.wanted_closure = 0.0 if ring is None else 1.0
        start = arm.expected
        lowest = box.jaw_length - box.contact_depth
        if ring is not None:
            lowest = max(lowest, arm.tool.contact.z - self._ring(ring).position.z)
        height = technique.travel_height(box) + lowest

        def overhead() -> Point:
            point = target()
            return point._replace(z=max(point.z, height))

        if start.z < height - 0.004:
            risen = start._replace(z=height + 0.002)
            yield from arm.pursue(lambda: risen, lambda: arm.expected.z > height - 0.004)
        elif math.dist(start, arm.view.scene.tool(arm.side.other).contact) < _ELBOW_ROOM:
            aside = _shifted(start, x=self._outward * 0.01)
            yield from arm.sweep(lambda: aside, within=0.005)
        if ring is None:
            arm.wanted_closure = 1 - self._technique.opening
        yield from arm.sweep(overhead, within=_OVERHEAD)

    def _home_in(self, target: Target, looks_right: Callable[[], bool]) -> Movement:
        """Close in on a target. Return whether the screen then agrees that it is the right spot."""
        arm, tolerance = self._arm, self._technique.tolerance
        yield from arm.sweep(target, within=0.005, speed=_CAREFUL_SPEED)
        end = arm.now + _SECOND_LOOK
        while arm.now < end:
            if arm.is_at(target(), tolerance) and looks_right():
                return True
            arm.aim(target(), _CAREFUL_SPEED)
            yield
        return looks_right()

    def _take(self, ring: int, target: Target) -> Movement:
        arm = self._arm
        if not (yield from self._home_in(target, lambda: arm.tool.ring_in_reach == ring)):
            return
        arm.wanted_closure = 1.0
        yield from arm.pause(0.6)
        while arm.view.has_hold_of(arm.side, ring):
            yield
        # Jaws that ignore a pinch are worked by the fist, and the other way round.
        ignored = arm.view.opening(arm.side) > 0.5 and not arm.is_touching
        yield from self._let_go()
        arm.uses_fist ^= ignored

    def _let_go(self) -> Movement:
        self._arm.wanted_closure = 0.0
        yield from self._arm.pause(0.5)

    def _stay(self, target: Target) -> Movement:
        while True:
            self._arm.aim(target(), _CAREFUL_SPEED)
            yield

    def _misjudged(self, target: Target) -> Target:
        error = self._random.normal(0.0, self._aim_error, size=3).tolist()
        return lambda: _shifted(target(), *error)

    def _grip_point(self, ring: int, grip: Grip) -> Point:
        return _shifted(self._ring(ring).position, x=self._outward * grip.outward, z=grip.up)

    def _to_carry(self, ring: int, place: Point) -> Point:
        """Return where the jaws must be for the ring in them to be at a place."""
        jaws, held = self._arm.tool.contact, self._ring(ring).position
        return _shifted(place, jaws.x - held.x, jaws.y - held.y, jaws.z - held.z)

    def _ring(self, ring: int) -> RingState:
        return self._arm.view.scene.rings[ring]

    @property
    def _technique(self) -> Technique:
        return technique.technique_for(self._arm.view.box)
