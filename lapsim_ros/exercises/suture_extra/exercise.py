"""A slit drain is stitched, and three single throws are formed outside and pushed down."""

import math
from types import MappingProxyType

import numpy as np

from lapsim_ros.core.types.basics import Side
from lapsim_ros.core.types.objects import Snapshot
from lapsim_ros.exercises.deformable.exercise import STAND_COLOURS
from lapsim_ros.exercises.deformable.instruments import KNOT_PUSHER, NEEDLE_DRIVER, SCISSORS
from lapsim_ros.exercises.deformable.knots import knot_of
from lapsim_ros.exercises.deformable.reading import points_of
from lapsim_ros.exercises.deformable.thread import THREAD
from lapsim_ros.exercises.suture_extra.throws import ROOM
from lapsim_ros.exercises.suturing.cutting_skills import exchange
from lapsim_ros.exercises.suturing.sewing_skills import UP, stand_back
from lapsim_ros.exercises.suturing.suture import ORDINALS, Suture
from lapsim_ros.operator.move import Move
from lapsim_ros.operator.two_handed import Hands, Steps
from lapsim_ros.sim.mechanics import Mechanics, Start
from lapsim_ros.sim.settings import PRACTICE

_RAISED = np.array((0.016, -0.004, 0.024))  # m from the stitch, where the demonstrator forms throws
_ASIDE = np.array((-0.015, 0.0, 0.0))  # and where its left tool keeps out of the way
_FURTHEST = 0.05  # m from the stitch, at which the thread is sure to suffice for a throw
_TWIST = 0.4  # rad
_PUSHING = 0.014  # m/s


class SutureExtra(Suture):
    """Stitch a slit drain through two dots, and drive three throws down with a knot pusher."""

    instruments = MappingProxyType(
        {Side.LEFT: (NEEDLE_DRIVER, SCISSORS), Side.RIGHT: (NEEDLE_DRIVER, KNOT_PUSHER)}
    )
    turns, steps_with_drivers = (1, 1, 1), 1
    field_of_view = math.radians(31)
    thread_length, winding = 0.18, 1.85
    time_limit = episode_seconds = 420.0

    def make_mechanics(self, start: Start) -> Mechanics:
        """Return the needle, its thread, the drain and the pusher."""
        from lapsim_ros.exercises.suture_extra.mechanics import PusherMechanics

        parts = (self.stands(), self.sewing, self.drain, self.laid_thread())
        return PusherMechanics(start, *parts, alternates=self.level == PRACTICE)

    def aids(self) -> list[str]:
        """Return the aids that stand in for the hands outside too."""
        return [*super().aids(), "ends held outside", *["square throws"] * (self.level == PRACTICE)]

    def tying_prompt(self, seen: Snapshot) -> str:
        """Tell the trainee the next step of the next throw."""
        if self.in_hand[Side.RIGHT] != KNOT_PUSHER.name:
            colour = STAND_COLOURS[Side.RIGHT]
            return f"Rest the empty right tool on the {colour} stand, for the knot pusher"
        if self._throws_formed(seen) > len(self.knot.throws):
            return "Keep your hand open, and push the throw down onto the stitch"
        distance = math.dist(seen.tool(Side.RIGHT).contact, self.drain.top)
        if not 1.1 * ROOM < distance < _FURTHEST:
            near = distance < _FURTHEST
            return "Lift the pusher away from the stitch" if near else "Bring the pusher nearer"
        throw = f"pinch and open, to form the {ORDINALS[len(self.knot.throws)]} throw"
        if self.level == PRACTICE or not self.knot.throws:
            return throw.capitalize()
        return f"Twist {'clockwise' if self.knot.throws[-1].hand > 0 else 'anticlockwise'}, {throw}"

    def tying_move(self, seen: Snapshot, done: int) -> Move:  # noqa: ARG002
        """Return the pusher's move."""
        return self.move_with(seen, Side.RIGHT, KNOT_PUSHER)

    def tie(self, hands: Hands, done: int) -> Steps:
        """Take the pusher, form a throw of the other hand than the last, and push it down."""
        hand, stitch = hands.right, self.drain.top
        if hands.seen.holds(Side.LEFT):
            yield from hands.left.work_jaws(1.0)
        stand_back(hands.left, stitch + _ASIDE)
        hand.twist(0.0)
        yield from exchange(hands, hand, self.stand_place(hand.side), KNOT_PUSHER)
        if self._throws_formed(hands.seen) <= done:
            hand.twist(self.twist_for(done))
            yield from hand.go(stitch + _RAISED, within=0.003, speed=0.04)
            yield from hand.work_jaws(0.0)
            yield from hand.work_jaws(1.0)
        hand.twist(0.0)
        yield from hand.go(stitch + 0.002 * UP + hand.aim_error(), 0.003, _PUSHING)
        yield from hand.wait(1.2)
        yield from hand.sweep(stitch + _RAISED / 2, speed=0.04)

    def twist_for(self, done: int) -> float:
        """Return the demonstrator's roll for the next throw, in radians from neutral."""
        return -_TWIST if done % 2 else _TWIST

    def _throws_formed(self, seen: Snapshot) -> int:
        """Count the throws on the whole thread, down or not. Each single one adds 1 to v2."""
        return knot_of(points_of(seen.objects, THREAD), self.drain.top).v2
