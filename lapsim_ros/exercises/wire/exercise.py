"""A ring hangs on a winding wire. The left tool takes it to the middle, the right to the end."""

import math
from collections.abc import Iterator
from typing import NamedTuple

from lapsim_ros.core import palette
from lapsim_ros.core.types.basics import Side
from lapsim_ros.core.types.objects import Snapshot
from lapsim_ros.core.types.scoring import Metric, Tint
from lapsim_ros.core.types.task import TaskStatus
from lapsim_ros.exercises.event import Event
from lapsim_ros.exercises.exercise import Exercise
from lapsim_ros.exercises.wire import moves
from lapsim_ros.exercises.wire.course import SEGMENTS, meander, wire_and_ring
from lapsim_ros.operator.move import Move
from lapsim_ros.sim.settings import LEVELS, PRACTICE, STANDARD


class _Level(NamedTuple):
    waves: int
    bend: float  # degrees to either side
    ring_radius: float  # m


# Beyond 74 degrees, the standard ring cannot pass without turning.
_LEVELS = {PRACTICE: _Level(1, 58, 0.008), STANDARD: _Level(2, 77, 0.006)}
_SPAN = 0.62  # of the board's width
_RISE = 0.0015  # m up and down
_HEADROOM = 0.001  # m below a ring that hangs at the lowest place
_SECTIONS = 8
_NEAR = 0.004  # m along the wire that count as being at a place
_LONGEST_SKIP = 0.008  # m; a ring that is further ahead must come back before it counts on
_CLEAR_SECONDS = 0.25  # a contact that chatters is one touch
_DRAG = 0.008  # m of sliding along the wire that make one more touch


class Wire(Exercise):
    """Carry a ring along a bent wire without touching it, with roll and a hand-off on the way."""

    counted = "sections"
    levels = LEVELS
    grasp_modes = ("assisted",)
    needs_both_hands = True
    draws_objects_in = False  # or taking the ring would pull it against the wire

    def set_up(self) -> None:
        """Bend the wire. It runs straight along x at both ends and in the middle."""
        waves, bend, self._ring_radius = _LEVELS[self.level]
        bend = math.radians(self.random.choice((-1, 1)) * (bend + self.random.uniform(0, 5)))
        rise, (width, depth) = self.random.uniform(-_RISE, _RISE), self.layout_size()
        middle = self.on_board(0.0, -0.11 * depth, 2 * self._ring_radius + _RISE + _HEADROOM)
        self._course = meander(middle, _SPAN * width, waves, bend, rise)
        self._middle = self._course.length / 2
        self.total = _SECTIONS
        self._carriers: tuple[Side, ...] = ()
        self._passed = False
        self._at = self._reached = self._touched_at = 0.0  # m along the wire
        self._touches = 0
        self._clear_seconds = self._touching_seconds = 0.0

    def model(self) -> str:
        """Return the wire and the ring."""
        return wire_and_ring(self._course, self._ring_radius, self.description.board_top.z)

    def update(self, seen: Snapshot) -> Iterator[Event]:
        """Count the way that the proper tool carries the ring, and each touch."""
        ring, before = seen.body("ring"), self._carriers
        self._carriers = ring.holders
        self._at, gap = self._course.locate(ring.position)
        if before and not ring.holders:
            yield Event.drop("The ring was let go", before[0])
        handed_over = Side.LEFT in before and ring.holders == (Side.RIGHT,)
        self._passed |= handed_over and self._has_reached_middle()
        if self._carrier in ring.holders and gap < self._ring_radius and not self._has_skipped():
            furthest = self._course.length if self._passed else self._middle
            self._reached = max(self._reached, min(self._at, furthest))
        yield from self._judge_contact(seen)
        self.completed = self._sections_up_to(self._reached)
        if self.is_complete():
            yield Event.success("The end of the wire", Side.RIGHT)

    def prompt(self) -> str:
        """Say which tool should have the ring, and where to take it."""
        if not self._passed and self._has_reached_middle():
            if Side.LEFT not in self._carriers:
                return "Take the ring with the left tool, and pass it to the right"
            return "Close the right jaws on the ring, then open the left"
        if self._carrier not in self._carriers:
            return f"Take the ring with the {self._carrier} tool"
        if self._has_skipped():
            return "Bring the ring back to where the green ends"
        return "Follow the wire, and twist your hand at the bends"

    def metrics(self) -> Iterator[Metric]:
        """Count the touches, and time them."""
        yield Metric(
            "touches",
            self._touches,
            "",
            "Times that the ring met the wire, and one more for each 8 mm that it slid on it.",
        )
        yield Metric(
            "touching", self._touching_seconds, "s", "Time for which a held ring lay on the wire."
        )

    def marks(self) -> Iterator[Tint]:
        """Paint each half in its tool's colour, and green as far as the ring has come."""
        for piece, distance in enumerate(self._course.distances[1:]):
            colour = palette.SIDES[Side.LEFT if piece < SEGMENTS / 2 else Side.RIGHT]
            done = distance <= self._reached
            yield Tint(f"wire_{piece}", palette.fractions(palette.GOOD if done else colour))
        if self._touches and self._clear_seconds < _CLEAR_SECONDS and self._carriers:
            yield Tint("ring", palette.fractions(palette.CAUTION))

    def demonstrate(self, seen: Snapshot, status: TaskStatus) -> Iterator[Move]:
        """Take the ring, carry it to the middle, pass it, and carry it on."""
        ring, course, done = seen.body("ring"), self._course, status.totals.objects_completed
        at = course.locate(ring.position)[0]
        first_half = done < _SECTIONS / 2
        side = Side.LEFT if first_half or not status.totals.handoffs else Side.RIGHT
        if len(ring.holders) == len(Side):
            yield from moves.let_go(seen, Side.RIGHT if first_half else Side.LEFT)
        elif not ring.holders or (first_half and ring.holders != (side,)):
            yield from moves.take(seen, side, self._ring_radius, course.at(at).heading)
        elif self._sections_up_to(at) > done + 1:
            yield from moves.carry(seen, ring.holders[0], course, course.length * done / _SECTIONS)
        elif first_half:
            yield from moves.carry(seen, Side.LEFT, course, self._middle)
        elif ring.holders == (Side.LEFT,):
            yield from moves.take(seen, Side.RIGHT, self._ring_radius, 0.0)
        else:
            yield from moves.carry(seen, Side.RIGHT, course, course.length)

    @property
    def _carrier(self) -> Side:
        return Side.RIGHT if self._passed else Side.LEFT

    def _has_reached_middle(self) -> bool:
        return self._reached >= self._middle - _NEAR

    def _has_skipped(self) -> bool:
        return self._at > self._reached + _LONGEST_SKIP

    def _sections_up_to(self, distance: float) -> int:
        return math.floor(_SECTIONS * (distance + _NEAR) / self._course.length)

    def _judge_contact(self, seen: Snapshot) -> Iterator[Event]:
        """Count a touch. The ring starts on the wire, which costs nothing until it is moved."""
        if not seen.touching("ring") - {*Side}:
            self._clear_seconds += seen.scene.duration if self._carriers else 0.0
            return
        if self._clear_seconds >= _CLEAR_SECONDS or abs(self._at - self._touched_at) >= _DRAG:
            self._touches, self._touched_at = self._touches + 1, self._at
            yield Event.penalty("The ring touched the wire", "".join(self._carriers[:1]))
        self._clear_seconds = 0.0
        if self._touches and self._carriers:
            self._touching_seconds += seen.scene.duration
