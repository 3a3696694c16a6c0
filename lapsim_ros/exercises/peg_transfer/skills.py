"""How each job is done. Every skill can start from anywhere, so a failed one is simply redone."""

import math
from collections.abc import Callable, Collection, Mapping

from lapsim_ros.core.geometry.kinematics import contact_point
from lapsim_ros.core.types.basics import Joints, Point, Side
from lapsim_ros.core.types.scene import Obstacle, RingState
from lapsim_ros.exercises.peg_transfer import technique
from lapsim_ros.exercises.peg_transfer.tactics import (
    Job,
    JobKind,
    assign,
    has_hold_of,
    ring_held_by,
)
from lapsim_ros.exercises.peg_transfer.technique import Grip, Technique
from lapsim_ros.operator.arm import CAREFUL_SPEED, RESULT_SECONDS, Arm, Movement, Target
from lapsim_ros.operator.fingers import QUICK
from lapsim_ros.operator.move import outward, parking_place
from lapsim_ros.operator.view import View

_NEAR = 0.004  # m; good enough for a place that is only passed through
_ELBOW_ROOM = 0.018  # m between the two tools' jaws
_WIDE_OPEN = 0.95  # of the jaws' range
_SECOND_LOOK = 1.5  # s at a target that turns out wrong, before aiming anew


def _shifted(point: Point, x: float = 0.0, y: float = 0.0, z: float = 0.0) -> Point:
    return Point(point.x + x, point.y + y, point.z + z)


class RingDemonstrator:
    """Plays any task of peg transfer by its goals."""

    def __init__(self) -> None:
        self._skills: dict[Side, Skills] = {}

    def assign(
        self, view: View, current: Mapping[Side, Job | None], able: Collection[Side]
    ) -> dict[Side, Job]:
        """Give each hand its job."""
        return assign(view, {side: job or Job() for side, job in current.items()}, able)

    def perform(self, arm: Arm, job: Job) -> Movement:
        """Do a job once."""
        return self._skills.setdefault(arm.side, Skills(arm)).perform(job)


class Skills:
    """Carries out jobs with one arm."""

    def __init__(self, arm: Arm) -> None:
        self._arm = arm
        self._outward = outward(arm.side)
        self._roll = 0.0  # rad; taken up once the tool is clear of everything
        self._has_missed = False  # then the next grasp waits to see the ring in reach

    def perform(self, job: Job) -> Movement:
        """Do a job once."""
        skills: dict[JobKind, Callable[[Job], Movement]] = {
            JobKind.PARK: self._park,
            JobKind.PICK: self._pick,
            JobKind.PLACE: self._place,
            JobKind.PREPARE: self._present,
            JobKind.OFFER: self._present,
            JobKind.RECEIVE: self._receive,
            JobKind.RELEASE: self._release,
        }
        return skills[job.kind](job)

    def _park(self, _: Job) -> Movement:
        arm = self._arm
        place = parking_place(arm.view.box, arm.side)
        yield from self._travel(lambda: place)
        yield from self._arm.stay(lambda: place)

    def _pick(self, job: Job) -> Movement:
        grip = self._technique.pick
        target = self._plan_grip(job.ring, grip)
        yield from self._travel(target, grip.opening)
        yield from self._take(job.ring, target)

    def _place(self, job: Job) -> Movement:
        arm = self._arm
        rest = _shifted(arm.view.box.seats[job.seat], z=self._technique.release_height)
        target = self._arm.misjudged(lambda: self._to_carry(job.ring, rest))
        yield from self._travel(target)
        if (yield from self._home_in(target, lambda: self._ring(job.ring).seat_below == job.seat)):
            yield from self._work_fingers(1.0)

    def _present(self, job: Job) -> Movement:
        box = self._arm.view.box
        offering = job.kind is JobKind.OFFER
        place = (
            technique.meeting_place(box)
            if offering
            else technique.waiting_place(box, self._arm.side)
        )
        target = self._arm.misjudged(lambda: self._to_carry(job.ring, place))
        yield from self._travel(target)
        yield from self._arm.stay(target)

    def _receive(self, job: Job) -> Movement:
        arm, grip = self._arm, self._technique.receive
        meeting = technique.meeting_place(arm.view.box)
        waiting = technique.waiting_place(arm.view.box, arm.side)
        target = self._plan_grip(job.ring, grip)
        yield from self._travel(lambda: waiting, grip.opening)
        while math.dist(self._ring(job.ring).position, meeting) > _NEAR:
            arm.aim(waiting)
            yield

        def above() -> Point:
            return _shifted(target(), x=self._outward * 0.003, z=0.009)

        yield from self._line_up_at(above)
        yield from self._take(job.ring, target)

    def _release(self, _: Job) -> Movement:
        arm = self._arm
        yield from self._work_fingers(1.0)
        # The ring is still here, so the other tool leaves the jaws no room to open.
        aside = _shifted(arm.expected, x=self._outward * 0.003)
        yield from arm.sweep(lambda: aside, within=0.002, speed=CAREFUL_SPEED)

    def _travel(self, target: Target, opening: float = 1.0) -> Movement:
        """Get clear of the other tool and the pegs, and go to just over a target."""
        arm, box = self._arm, self._arm.view.box
        ring = ring_held_by(arm.view, arm.side)
        lowest = box.jaw_length - box.contact_depth
        if ring is None:
            yield from self._finish_with_fingers(1.0)
        else:
            yield from self._finish_with_fingers(0.0)
            lowest = max(lowest, arm.tool.contact.z - self._ring(ring).position.z)
        height = technique.travel_height(box) + lowest
        yield from self._get_clear(height)
        if ring is None:
            yield from arm.work_fingers(opening, QUICK)
        yield from arm.turn(self._roll)

        def overhead() -> Point:
            point = arm.tool.contact if self._is_caught() else target()
            return point._replace(z=max(point.z, height))

        yield from self._line_up_at(overhead)

    def _line_up_at(self, target: Target) -> Movement:
        arm, within = self._arm, 1.5 * self._technique.tolerance
        yield from arm.pursue(target, lambda: arm.is_at(target(), within))

    def _get_clear(self, height: float) -> Movement:
        arm = self._arm
        start = arm.expected
        if start.z < height - _NEAR:
            risen = start._replace(z=height + _NEAR / 2)
            yield from arm.pursue(
                lambda: risen, lambda: arm.expected.z > height - _NEAR and not self._is_caught()
            )
        elif math.dist(start, arm.view.scene.tool(arm.side.other).contact) < _ELBOW_ROOM:
            aside = _shifted(start, x=self._outward * 0.008, z=0.009)
            yield from arm.sweep(lambda: aside, within=0.005)

    def _is_caught(self) -> bool:
        """Tell whether the tool, or the ring in it, is seen against the board or a peg."""
        arm = self._arm
        ring = ring_held_by(arm.view, arm.side)
        return arm.touches(Obstacle.BOARD, Obstacle.PEG) or (
            ring is not None and self._ring(ring).supported
        )

    def _home_in(self, target: Target, looks_right: Callable[[], bool]) -> Movement:
        """Close in on a target. Return whether the screen then agrees that it is the right spot."""
        arm, tolerance = self._arm, self._technique.tolerance
        yield from arm.sweep(target, within=0.005, speed=CAREFUL_SPEED)
        end, off_at = arm.now + _SECOND_LOOK, arm.now
        while not arm.has_seen(end):
            if not (arm.is_at(target(), tolerance) and looks_right()):
                off_at = arm.now
            elif arm.now - off_at >= self._technique.dwell:
                return True
            arm.aim(target(), CAREFUL_SPEED)
            yield
        return looks_right()

    def _take(self, ring: int, target: Target) -> Movement:
        """Move in on a ring, and close the fingers over the last of the way, as people do."""
        arm, fingers = self._arm, self._arm.fingers
        if not self._has_missed:
            yield from arm.sweep(target, self._technique.closing_distance, CAREFUL_SPEED)
        elif not (yield from self._home_in(target, lambda: arm.tool.ring_in_reach == ring)):
            return
        self._has_missed = False
        fingers.close_within(self._technique.closing_seconds)
        yield from arm.pursue(
            target,
            lambda: fingers.at_rest and arm.has_seen(fingers.moved_at + RESULT_SECONDS),
            CAREFUL_SPEED,
        )
        while has_hold_of(arm.view, arm.side, ring):
            if ring_held_by(arm.view, arm.side) is None:  # it changes hands only while in reach
                arm.aim(target(), CAREFUL_SPEED)
            yield
        self._has_missed = True  # a grasp would have changed the job by now
        # Jaws that ignore a pinch are worked by the fist, and the other way round.
        ignored = arm.view.opening(arm.side) > _WIDE_OPEN
        yield from self._work_fingers(1.0)
        fingers.uses_fist ^= ignored

    def _finish_with_fingers(self, opening: float) -> Movement:
        """Complete a grasp or a release whose first effect has already changed the job."""
        fingers = self._arm.fingers
        if not fingers.at_rest or (fingers.closure == 1) != (opening == 0):
            yield from self._work_fingers(opening, watch=False)

    def _work_fingers(self, opening: float, *, watch: bool = True) -> Movement:
        """Close or open the hand while keeping the tool in place, and wait to see the result."""
        arm, fingers = self._arm, self._arm.fingers
        spot = arm.expected
        yield from arm.work_fingers(opening, self._technique.finger_seconds)
        if watch:
            yield from arm.pursue(
                lambda: spot, lambda: arm.has_seen(fingers.moved_at + RESULT_SECONDS)
            )

    def _plan_grip(self, ring: int, grip: Grip) -> Target:
        """Choose the roll for a grip, and return where the point between the jaws must go."""
        arm, box = self._arm, self._arm.view.box

        def pose() -> Joints:
            return technique.grip_pose(box, arm.side, self._ring(ring), grip)

        self._roll = pose().roll
        return self._arm.misjudged(lambda: contact_point(box, arm.side, pose()))

    def _to_carry(self, ring: int, place: Point) -> Point:
        """Return where the jaws must be for the ring in them to be at a place."""
        jaws, held = self._arm.tool.contact, self._ring(ring).position
        return _shifted(place, jaws.x - held.x, jaws.y - held.y, jaws.z - held.z)

    def _ring(self, ring: int) -> RingState:
        return self._arm.view.scene.rings[ring]

    @property
    def _technique(self) -> Technique:
        return technique.TECHNIQUES[self._arm.view.box.grasp]
