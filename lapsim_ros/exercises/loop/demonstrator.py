"""How the virtual operator ligates the appendage."""

import numpy as np

from lapsim_ros.core.geometry.shapes import Points
from lapsim_ros.core.types.basics import Point, Side
from lapsim_ros.core.types.scene import JAW_OPEN
from lapsim_ros.exercises.deformable.reading import instrument
from lapsim_ros.exercises.loop.layout import FOAM_RADIUS, OPEN_RADIUS, Layout
from lapsim_ros.exercises.loop.steps import Sight, Step
from lapsim_ros.operator.two_handed import Hands, Steps

DRAWN_BACK = np.array([0.028, -0.008, 0.008])  # m from the mark to the rod, for the cut
_BESIDE = np.array([OPEN_RADIUS, 0.0, 0.001])  # m from the open loop's middle to the rod
_AGAINST = np.array([FOAM_RADIUS + 0.003, 0.0, 0.001])  # m from the mark to the rod, as it closes
_ASIDE = np.array([-0.03, 0.0, 0.04])  # m from the base to the waiting grasper
_UP = np.array([0.0, 0.0, 1.0])
_AJAR = 0.5  # of the jaws' opening, at which they fit through the loop
_CLOSING = (Step.LOWER, Step.RAISE, Step.CLOSE, Step.TIGHTEN)


class Ligator:
    """The script, which goes on from whichever step is due."""

    def __init__(self, layout: Layout, stand: Point) -> None:
        self._layout, self._stand = layout, np.array(stand)

    def __call__(self, hands: Hands) -> Steps:
        """Do the step that is due."""
        match self._look(hands).step():
            case Step.OPEN:
                yield from hands.right.work_jaws(1.0)
            case Step.UNHOOK:
                yield from self._unhook(hands)
            case Step.ENCIRCLE | Step.HOVER | Step.LET_GO:
                yield from self._encircle(hands)
            case Step.REACH_THROUGH:
                yield from self._reach_through(hands)
            case Step.LIFT:
                yield from self._lift(hands)
            case step if step in _CLOSING:
                yield from self._tighten(hands)
            case Step.GET_GRASPER | Step.DRAW_BACK | Step.GET_SCISSORS:
                yield from self._exchange(hands)
            case Step.CUT:
                yield from self._cut(hands)

    def _look(self, hands: Hands) -> Sight:
        return Sight(self._layout, hands.seen)

    def _unhook(self, hands: Hands) -> Steps:
        left, rod, base = hands.left, hands.right, self._layout.base
        yield from left.work_jaws(0.0)
        left.head_for(base + _ASIDE + 0.006 * _UP, 0.08)
        yield from rod.go(base + _ASIDE + _BESIDE - 0.015 * _UP, 0.004)
        yield from rod.wait(1.0)

    def _encircle(self, hands: Hands) -> Steps:
        rod, over = hands.right, self._look(hands).over_tip + hands.right.aim_error()
        hands.right.arm.fingers.aim_for(1.0)
        if hands.seen.holds(Side.LEFT):
            yield from hands.left.work_jaws(1.0)
        hands.left.arm.fingers.aim_for(_AJAR)
        hands.left.head_for(self._layout.base + _ASIDE, 0.08)
        x, y, _ = rod.jaws
        yield from rod.go((max(x, over[0] + 2 * OPEN_RADIUS), y, over[2]), 0.003)
        yield from hands.left.until(lambda: hands.left.is_there(0.004))
        yield from rod.go(over + _BESIDE)
        yield from rod.wait(0.3)
        if not self._layout.droops:
            yield from rod.go(rod.goal - 0.013 * _UP, 0.003, 0.04)

    def _reach_through(self, hands: Hands) -> Steps:
        grasper, sight, error = hands.left, self._look(hands), hands.left.aim_error()
        grasper.arm.fingers.aim_for(_AJAR)
        if grasper.jaws[2] > sight.middle[2]:
            yield from grasper.go(sight.middle + 0.011 * _UP + error)
        yield from grasper.work_jaws(_AJAR)
        yield from grasper.go(self._look(hands).foam[-1] + error, speed=0.04)
        yield from grasper.work_jaws(0.0)

    def _lift(self, hands: Hands) -> Steps:
        grasper, rod, layout = hands.left, hands.right, self._layout
        upright = layout.base + (layout.length - 0.002) * _UP + grasper.aim_error()
        height = layout.base[2] + 0.02

        def round_the_jaws() -> Points:
            return np.asarray(_BESIDE + grasper.arm.expected._replace(z=height))

        yield from grasper.sweep(np.append(grasper.jaws[:2], upright[2] - 0.007), speed=0.04)
        grasper.head_for(upright, 0.025)
        yield from rod.track(round_the_jaws, lambda: grasper.is_there(0.003))

    def _tighten(self, hands: Hands) -> Steps:
        rod, error = hands.right, hands.right.aim_error()
        if not self._look(hands).ligature.has_caught:
            if hands.seen.holds(Side.LEFT):
                yield from self._lift(hands)
            mark = self._layout.base + self._layout.mark * _UP + error
            yield from rod.go(mark + (_BESIDE + _AGAINST) / 2, 0.0012, 0.04)
        rod.head_for(self._look(hands).mark + _AGAINST + error, 0.02)
        rod.arm.fingers.aim_for(0.0, 0.8)
        yield from rod.until(lambda: self._look(hands).step() not in _CLOSING)
        yield from rod.wait(0.4)

    def _exchange(self, hands: Hands) -> Steps:
        left, rod, sight = hands.left, hands.right, self._look(hands)
        if sight.ligature.has_caught:
            rod.arm.fingers.aim_for(1.0)
            rod.head_for(sight.mark + DRAWN_BACK + rod.aim_error())
        yield from left.work_jaws(0.9)
        if sight.step() is Step.DRAW_BACK:
            yield from rod.until(lambda: rod.is_there(0.004))
            return
        before, stand = instrument(hands.seen, Side.LEFT), self._stand + left.aim_error()
        yield from left.sweep(stand + 0.03 * _UP)
        left.head_for(stand + 0.007 * _UP, 0.08)
        yield from left.until(lambda: instrument(hands.seen, Side.LEFT) != before)
        yield from left.sweep(stand + 0.03 * _UP)

    def _cut(self, hands: Hands) -> Steps:
        scissors, sight, error = hands.left, self._look(hands), hands.left.aim_error()
        scissors.arm.fingers.aim_for(1.0)
        scissors.arm.roll = np.pi / 2
        place = sight.standing + error
        if scissors.jaws[0] < sight.mark[0]:  # over the appendage, not through it
            yield from scissors.sweep(np.append(place[:2], sight.over_tip[2]))
        yield from scissors.go(place)
        yield from scissors.until(lambda: hands.view.opening(Side.LEFT) > JAW_OPEN)
        yield from scissors.work_jaws(0.0)
