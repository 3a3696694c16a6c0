"""A curved needle is driven through pairs of dots on a pad, one pair after another."""

import math
from collections.abc import Iterator

import numpy as np

from lapsim_ros.core import palette
from lapsim_ros.core.geometry.shapes import Points
from lapsim_ros.core.types.basics import Side
from lapsim_ros.core.types.description import Description
from lapsim_ros.core.types.diagram import Diagram, Figure
from lapsim_ros.core.types.objects import ObjectStates, Snapshot
from lapsim_ros.core.types.scoring import Tint
from lapsim_ros.exercises.deformable.instruments import NEEDLE_DRIVER
from lapsim_ros.exercises.event import Event
from lapsim_ros.exercises.suturing.box import suturing_box
from lapsim_ros.exercises.suturing.exercise import SewingExercise
from lapsim_ros.exercises.suturing.holes import stitch_figure, stitches
from lapsim_ros.exercises.suturing.sewing_skills import sew
from lapsim_ros.operator.demonstrator import Demonstrator
from lapsim_ros.operator.two_handed import Hands, Steps, TwoHandedDemonstrator
from lapsim_ros.sim.mechanics import Mechanics, Start
from lapsim_ros.sim.mjcf import numbers
from lapsim_ros.sim.settings import PRACTICE, SimulatorSettings

_HALF_PAD = np.array((0.034, 0.026, 0.001))  # m
_SPANS = (0.008, 0.0125)  # m between the dots of a pair, at the standard level
_PRACTICE_SPAN = 0.0103  # m; the bite of a needle that is not rolled
_DOT_RADIUS = 0.0009  # m
_KEPT_BITES = 16


class Needle(SewingExercise):
    """Drive a curved needle in and out through pairs of dots, without tearing the pad."""

    counted = "stitches"
    instruments = dict.fromkeys(Side, (NEEDLE_DRIVER,))
    time_limit = episode_seconds = 300.0

    @classmethod
    def describe_box(cls, settings: SimulatorSettings) -> Description:
        """Return the box for suturing, seen closely."""
        return suturing_box(super().describe_box(settings), 0.14, 0.1, math.radians(25))

    def set_up(self) -> None:
        """Put the pairs on the pad, from near to far."""
        self.total = 3 if self.level == PRACTICE else 4
        top = np.array(self.on_board(0.0, 0.004, 2 * _HALF_PAD[2]))
        self._pairs: list[Points] = []
        for number, y in enumerate(np.linspace(-0.014, 0.016, self.total)):
            span = _PRACTICE_SPAN if self.level == PRACTICE else self.random.uniform(*_SPANS)
            x = (-1) ** number * self.random.uniform(0.002, 0.012)
            self._pairs.append(top + np.array([(x + span / 2, y, 0.0), (x - span / 2, y, 0.0)]))
        self.lay_needle(top, lambda at: bool((abs(at - top) < _HALF_PAD)[:2].all()), _KEPT_BITES)

    def dots(self, stitch: int) -> Points:
        """Return a pair of dots."""
        return self._pairs[min(stitch, self.total - 1)]

    def fixtures(self) -> str:
        """Return the needle, the pad and its dots."""
        dots = "".join(
            f'<geom name="dot_{number}" type="cylinder" size="{_DOT_RADIUS} .0001" '
            f'pos="{numbers(dot)}" rgba=".62 .5 .52 1"/>'
            for number, dot in enumerate(np.vstack(self._pairs))
        )
        middle = numbers(self.sewing.top - (0.0, 0.0, _HALF_PAD[2]))
        pad = f'<geom name="pad" type="box" pos="{middle}" size="{numbers(_HALF_PAD)}" '
        return f'{super().fixtures()}{pad} rgba=".95 .72 .68 1"/>{dots}'

    def make_mechanics(self, start: Start) -> Mechanics:
        """Return a needle without a thread."""
        from lapsim_ros.exercises.suturing.mechanics import NeedleMechanics

        return NeedleMechanics(start, self.stands(), self.sewing)

    def update(self, seen: Snapshot) -> Iterator[Event]:
        """Count each stitch that goes through the next pair."""
        if stitch := self.new_stitch(seen):
            if fault := self.fault_of(stitch, self.dots(self.completed)):
                yield Event.penalty(f"That stitch does not count: {fault}")
            else:
                yield from self.accept(stitch, self.dots(self.completed))
                self.completed += 1

    def prompt(self) -> str:
        """Teach the stitch step by step."""
        return self.sewing_prompt

    def marks(self) -> Iterator[Tint]:
        """Darken the next pair, and paint those that are done green."""
        for number in range(2 * min(self.completed + 1, self.total)):
            colour = palette.GOOD if number // 2 < self.completed else palette.BACKGROUND
            yield Tint(f"dot_{number}", palette.fractions(colour))

    def diagram(self, objects: ObjectStates) -> Diagram:
        """Draw every stitch against the dots."""
        x, y, _ = _HALF_PAD.tolist()
        outline = ((-x, -y), (x, -y), (x, y), (-x, y), (-x, -y))
        dots = tuple((x, y) for x, y, _ in (np.vstack(self._pairs) - self.sewing.top).tolist())
        made = stitch_figure(list(stitches(objects).values()), self.sewing.top)
        pad = Figure("the pad", (outline,))
        return Diagram("The stitches against their dots", pad, Figure("the dots", dots=dots), made)

    def make_demonstrator(self) -> Demonstrator:
        """Return an operator who sews each pair in turn."""

        def script(hands: Hands) -> Steps:
            dots = self.dots(hands.view.task.totals.objects_completed)
            return sew(hands, dots, self.sewing.handling)

        return TwoHandedDemonstrator(script)
