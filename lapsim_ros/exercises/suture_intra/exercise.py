"""A slit drain is stitched, and the knot is tied inside the box: one double throw, two single."""

import math
from collections.abc import Iterator
from types import MappingProxyType

from lapsim_ros.core import palette
from lapsim_ros.core.types.basics import Point, Side
from lapsim_ros.core.types.objects import Snapshot
from lapsim_ros.core.types.scoring import Circle
from lapsim_ros.exercises.deformable.instruments import NEEDLE_DRIVER, SCISSORS
from lapsim_ros.exercises.deformable.reading import held_by, points_of
from lapsim_ros.exercises.deformable.thread import THREAD
from lapsim_ros.exercises.suture_intra.tying import (
    draw_through,
    has_long_tail,
    throw,
    wrapping_place,
    wraps,
)
from lapsim_ros.exercises.suturing.arc import NEEDLE
from lapsim_ros.exercises.suturing.suture import ORDINALS, Suture
from lapsim_ros.operator.move import Move
from lapsim_ros.operator.two_handed import Hands, Steps
from lapsim_ros.sim.mechanics import Mechanics, Start

_NEARLY = 0.15  # turns that a wrap may lack
_NEAR = 0.01  # m from the wrapping place


class SutureIntra(Suture):
    """Stitch a slit drain through two dots, and tie a 2-1-1 knot with the instruments."""

    instruments = MappingProxyType(dict.fromkeys(Side, (NEEDLE_DRIVER, SCISSORS)))
    turns, steps_with_drivers = (2, 1, 1), 4
    field_of_view = math.radians(35)  # with room to pull the knot tight
    thread_length, winding = 0.12, 1.25
    time_limit = episode_seconds = 600.0

    def make_mechanics(self, start: Start) -> Mechanics:
        """Return the needle, its thread and the drain."""
        from lapsim_ros.exercises.suture_intra.mechanics import TyingMechanics

        return TyingMechanics(start, self.stands(), self.sewing, self.drain, self.laid_thread())

    def aids(self) -> list[str]:
        """Return the aids for tying too."""
        return [*super().aids(), "tying posture", "slack drift", "tail first"]

    def tying_prompt(self, seen: Snapshot) -> str:
        """Tell the trainee the next step of the next throw."""
        done = len(self.knot.throws)
        side, turns = _needle_hand(done), self.turns[done]
        if not done and has_long_tail(seen):
            return "Pull the thread through, until only a short tail is left"
        if held_by(seen, side.other) == THREAD and held_by(seen, side) == NEEDLE:
            return "Draw the tail back through the wraps, then pull both ends apart"
        if held_by(seen, side) != NEEDLE:
            return f"{ORDINALS[done].capitalize()} throw: take the needle with the {side} tool"
        jaws, place = seen.tool(side.other).contact, wrapping_place(self.drain.top, side)
        on_tool = int(wraps(seen, side.other) + _NEARLY)
        if seen.holds(side.other) or (not on_tool and math.dist(jaws[:2], place[:2]) > _NEAR):
            return f"Hold the empty {side.other} tool low over its circle"
        if (missing := turns - on_tool) > 0:
            times = "once" if missing == 1 else "twice"
            return f"Take the needle's blunt end over and round the {side.other} jaws, {times}"
        return f"Move both tools to the tail's end, and take it with the {side.other} one"

    def marks(self) -> Iterator[Circle]:
        """Circle the place to hold the empty tool over, in its colour, while a throw is due."""
        if 0 < self.completed <= len(self.turns):
            side = _needle_hand(len(self.knot.throws))
            place = Point(*wrapping_place(self.drain.top, side).tolist())
            colour = palette.fractions(palette.SIDES[side.other])
            yield Circle(place, 0.007, colour, line_width=0.001, is_aid=True)

    def tying_move(self, seen: Snapshot, done: int) -> Move:
        """Return the wrapped tool's move to the tail."""
        return Move(_needle_hand(done).other, Point(*points_of(seen.objects, THREAD)[-1].tolist()))

    def tie(self, hands: Hands, done: int) -> Steps:
        """Draw the thread through if need be, and tie a throw."""
        if not done and hands.seen.body(NEEDLE).holders == (Side.LEFT,):
            yield from draw_through(hands, self.drain.top)
        yield from throw(hands, _needle_hand(done), self.turns[done], self.drain.top)


def _needle_hand(throws: int) -> Side:
    """Return the hand that has the needle after so many throws. Changing it makes a square knot."""
    return Side.LEFT if throws % 2 else Side.RIGHT
