"""The rules that both sutures share: a stitch in a slit drain, three throws, and the ends cut."""

import math
from abc import abstractmethod
from collections.abc import Iterator, Mapping
from typing import ClassVar

import numpy as np

from lapsim_ros.core.geometry.shapes import Points
from lapsim_ros.core.types.basics import Side
from lapsim_ros.core.types.description import Description
from lapsim_ros.core.types.diagram import Diagram, Figure
from lapsim_ros.core.types.model import DeformableModel, Tool
from lapsim_ros.core.types.objects import ObjectStates, Snapshot
from lapsim_ros.core.types.scoring import Metric
from lapsim_ros.core.types.task import TaskStatus
from lapsim_ros.exercises.deformable.exercise import STAND_COLOURS, strand
from lapsim_ros.exercises.deformable.instruments import NEEDLE_DRIVER, SCISSORS
from lapsim_ros.exercises.deformable.reading import instrument, points_of, state_of, touch_of
from lapsim_ros.exercises.deformable.thread import LINK_LENGTH, RADIUS, THREAD
from lapsim_ros.exercises.event import Event
from lapsim_ros.exercises.objective import Objective
from lapsim_ros.exercises.suturing import arc
from lapsim_ros.exercises.suturing.box import suturing_box
from lapsim_ros.exercises.suturing.cutting_skills import cut_an_end, exchange
from lapsim_ros.exercises.suturing.drain import DOTS, DRAIN, SLIT_WIDTH, Drain, gap_of
from lapsim_ros.exercises.suturing.exercise import SewingExercise
from lapsim_ros.exercises.suturing.holes import stitch_figure, stitches
from lapsim_ros.exercises.suturing.knot import in_the_drain
from lapsim_ros.exercises.suturing.knot_judge import KnotJudge
from lapsim_ros.exercises.suturing.sewing_skills import sew
from lapsim_ros.operator.demonstrator import Demonstrator
from lapsim_ros.operator.move import Move
from lapsim_ros.operator.two_handed import Hands, Steps, TwoHandedDemonstrator
from lapsim_ros.sim.settings import SimulatorSettings

ORDINALS = ("first", "second", "third")

_PULLS_OFF = 0.75  # N on the drain
_PULLING_OFF_SECONDS = 1.5
_READING_PERIOD = 0.2  # s
_THREAD_COLOUR = (0.2, 0.1, 0.45, 1.0)


class Suture(SewingExercise):
    """Counts the stitch, each throw, and the cut."""

    counted = "steps"
    turns: ClassVar[tuple[int, ...]]  # that each throw should have
    field_of_view: ClassVar[float]  # rad
    steps_with_drivers: ClassVar[int]  # the first so many need two needle drivers
    thread_length: ClassVar[float]  # m
    winding: ClassVar[float]  # rad by which the thread's waves turn to either side, as it lies

    @classmethod
    def describe_box(cls, settings: SimulatorSettings) -> Description:
        """Return the box for suturing, in its own field of view."""
        return suturing_box(super().describe_box(settings), 0.22, 0.12, cls.field_of_view)

    def set_up(self) -> None:
        """Lay out the drain, and the needle with its thread."""
        chance = self.random.uniform
        self.drain = Drain(self.on_board(chance(-0.003, 0.003), chance(-0.013, -0.007)))
        self.lay_needle(self.drain.top, self.drain.has_rubber, bites=1)
        self.total = len(self.turns) + 2
        self.knot = KnotJudge(self.turns)
        self._is_sewn = self._is_cut = False
        self._gap = SLIT_WIDTH
        self._read_at = self._dragged = 0.0
        self._prompt = self.sewing_prompt

    @abstractmethod
    def tying_prompt(self, seen: Snapshot) -> str:
        """Tell the trainee the next step of the next throw."""

    @abstractmethod
    def tie(self, hands: Hands, done: int) -> Steps:
        """Demonstrate the next throw, when so many are down."""

    @abstractmethod
    def tying_move(self, seen: Snapshot, done: int) -> Move:
        """Return the move that ends the next throw's travel, when so many are down."""

    def objective(self, seen: Snapshot, status: TaskStatus) -> Objective:
        """Return the way of the needle, then that of the tool that ties, and last the scissors'."""
        done = status.totals.objects_completed - 1
        if done < 0:
            return super().objective(seen, status)
        if done < len(self.turns):
            return Objective.of_moves(seen, [self.tying_move(seen, done)])
        return Objective.of_moves(seen, [self.move_with(seen, Side.LEFT, SCISSORS)])

    def move_with(self, seen: Snapshot, side: Side, tool: Tool) -> Move:
        """Return a hand's move to the stitch, or to its stand while it lacks an instrument."""
        has_it = instrument(seen, side) == tool.name
        return Move(side, self.drain.foot if has_it else self.stand_place(side))

    def cut(self, hands: Hands) -> Steps:
        """Demonstrate cutting an end."""
        sides = (side for side in Side if SCISSORS in self.instruments[side])
        return cut_an_end(hands, {side: self.stand_place(side) for side in sides})

    def make_demonstrator(self) -> Demonstrator:
        """Return an operator who sews, ties and cuts."""
        return TwoHandedDemonstrator(self._script)

    def dots(self, stitch: int) -> Points:  # noqa: ARG002
        """Return the drain's dots."""
        return self.drain.dots

    def laid_thread(self) -> Points:
        """Return the thread as it lies at first: from the needle, in waves towards the far side."""
        along = np.arange(round(self.thread_length / LINK_LENGTH)) * LINK_LENGTH
        headings = math.pi / 2 - self.winding * np.sin(along * math.tau / 0.075)
        steps = LINK_LENGTH * np.column_stack([np.cos(headings), np.sin(headings), 0 * along])
        swage = arc.turned(self.sewing.orientation, arc.on_circle(math.pi)) + self.sewing.centre
        return np.asarray(swage + np.cumsum(steps, axis=0))

    def deformables(self) -> Iterator[DeformableModel]:
        """Yield the thread and the drain too."""
        yield strand(THREAD, self.laid_thread(), RADIUS, _THREAD_COLOUR)
        yield from self.drain.models()
        yield from super().deformables()

    def aids(self) -> list[str]:
        """Return the aids for the thread too."""
        return [*super().aids(), "tail stop", "knot hold", "no snagging"]

    def update(self, seen: Snapshot) -> Iterator[Event]:
        """Judge the stitch, then the knot as it grows, and last the cut."""
        cuts = state_of(seen.objects, THREAD).cut_links
        if not self._is_sewn:
            yield from self._judge_stitch(seen)
            self.failure = self.failure or "the thread was cut before the stitch" * bool(cuts)
        elif pull := touch_of(seen.objects, DRAIN, THREAD):
            self._gap = gap_of(points_of(seen.objects, DOTS))
            self._dragged = (self._dragged + seen.scene.duration) * (pull.force > _PULLS_OFF)
            if self._dragged > _PULLING_OFF_SECONDS:
                self.failure = "the drain was pulled off"
            elif self.seconds >= self._read_at + _READING_PERIOD:
                self._read_at = self.seconds
                yield from self._judge_knot(seen.objects, cuts)
                self._prompt = self._next_tying_step(seen, cuts)
        down = min(len(self.knot.throws), len(self.turns))
        self.completed = self._is_sewn + down + self._is_cut

    def prompt(self) -> str:
        """Teach the stitch, each throw and the cut step by step."""
        for side in self._hands_with_scissors_too_early(self.completed, self.in_hand):
            return f"Rest the scissors on the {STAND_COLOURS[side]} stand, for a needle driver"
        return "Ease off: the drain is coming away" if self._dragged else self._prompt

    def metrics(self) -> Iterator[Metric]:
        """Measure the knot, the slit and the holes."""
        off_dots, _, tearing = super().metrics()
        yield off_dots
        yield Metric("gap", self._gap, "m", "Width of the slit at the stitch.")
        yield Metric(
            "slack", self.knot.slack, "m", "Thread in the knot beyond what a tight one has."
        )
        yield Metric(
            "secure",
            not self.knot.faults(),
            "",
            "1 if the knot has the throws that were asked for, and is square and tight; else 0.",
        )
        yield tearing

    def diagram(self, objects: ObjectStates) -> Diagram:
        """Draw the stitch against the dots, wherever the thread has pulled them."""
        dots = points_of(objects, DOTS)
        middle = dots.mean(axis=0)
        lines = (
            tuple((x, y) for x, y, _ in (line - middle).tolist())
            for line in self.drain.outlines(points_of(objects, DRAIN))
        )
        return Diagram(
            "The stitch against its dots",
            Figure("the drain and its slit", tuple(lines)),
            Figure("the dots", dots=tuple((x, y) for x, y, _ in (dots - middle).tolist())),
            stitch_figure(list(stitches(objects).values()), middle),
        )

    def _script(self, hands: Hands) -> Steps:
        yield from hands.left.wait(0.3)  # to see what the last step has come to
        done = hands.view.task.totals.objects_completed
        in_hand = {side: instrument(hands.seen, side) for side in Side}
        for side in self._hands_with_scissors_too_early(done, in_hand):
            yield from exchange(hands, hands[side], self.stand_place(side), NEEDLE_DRIVER)
        if not done:
            yield from sew(hands, self.drain.dots, self.sewing.handling)
        elif done <= len(self.turns):
            yield from self.tie(hands, done - 1)
        else:
            yield from self.cut(hands)

    def _hands_with_scissors_too_early(self, done: int, in_hand: Mapping[Side, str]) -> list[Side]:
        is_early = done < self.steps_with_drivers
        return [side for side in Side if is_early and in_hand[side] == SCISSORS.name]

    def _judge_stitch(self, seen: Snapshot) -> Iterator[Event]:
        stitch, self._prompt = self.new_stitch(seen), self.sewing_prompt
        if stitch:
            dots = points_of(seen.objects, DOTS)
            on_lips = (stitch.made[:, 0] - dots[:, 0].mean()) * (1, -1) > SLIT_WIDTH / 2
            missed = "the stitch missed one side of the slit" * (not on_lips.all())
            self.failure = self.fault_of(stitch, dots) or missed
            self._is_sewn = not self.failure
            yield from self.accept(stitch, dots) if self._is_sewn else ()

    def _judge_knot(self, objects: ObjectStates, cuts: tuple[int, ...]) -> Iterator[Event]:
        """Count the throws. Fail a knot that is cut too soon, and end when both ends are cut."""
        knot, down = self.knot, len(self.knot.throws)
        if not knot.read(objects):
            return
        if len(knot.throws) > down:
            yield Event.success(f"Throw {len(knot.throws)} is down")
        if not cuts:
            return
        self.failure, inside = knot.cut(), in_the_drain(objects)
        if self.failure or {cut < inside for cut in cuts} != {True, False}:
            return
        self._is_cut = True
        yield Event.success("Both ends are cut")
        yield from map(Event.penalty, knot.faults())
        if self._gap > self.sewing.handling.tolerance:
            yield Event.penalty(f"The slit gapes by {1000 * self._gap:.1f} mm")

    def _next_tying_step(self, seen: Snapshot, cuts: tuple[int, ...]) -> str:
        if cuts:
            return "Cut the other end"
        if self.knot.found is None:
            return "The thread is tangled. Pull it tight, or retry"
        if self.knot.needs_tightening:
            return "Tighten the throw a little more"
        if not self.knot.is_whole:
            return self.tying_prompt(seen)
        if SCISSORS.name not in self.in_hand.values():
            return f"Rest the empty left tool on the {STAND_COLOURS[Side.LEFT]} stand, for scissors"
        return "Cut both ends, a little way from the knot"
