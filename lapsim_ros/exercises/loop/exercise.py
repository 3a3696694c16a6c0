"""A pre-tied loop goes over a foam appendage, is drawn tight on a mark, and is cut off."""

import math
from collections.abc import Iterator
from dataclasses import replace

import numpy as np

from lapsim_ros.core import palette
from lapsim_ros.core.types.basics import Point, Side
from lapsim_ros.core.types.description import Description
from lapsim_ros.core.types.diagram import Diagram
from lapsim_ros.core.types.model import DeformableModel
from lapsim_ros.core.types.objects import ObjectStates, Snapshot
from lapsim_ros.core.types.scoring import Circle, Metric, Tint
from lapsim_ros.core.types.task import TaskStatus
from lapsim_ros.exercises.deformable.exercise import STAND_COLOURS, DeformableExercise
from lapsim_ros.exercises.deformable.instruments import GRASPER, LOOP_APPLICATOR, SCISSORS
from lapsim_ros.exercises.deformable.reading import state_of
from lapsim_ros.exercises.event import Event
from lapsim_ros.exercises.loop import scoring
from lapsim_ros.exercises.loop.demonstrator import DRAWN_BACK, Ligator
from lapsim_ros.exercises.loop.layout import GUIDE, OPEN_RADIUS, THREAD, Layout
from lapsim_ros.exercises.loop.steps import Sight, Step
from lapsim_ros.exercises.objective import Objective
from lapsim_ros.operator.two_handed import TwoHandedDemonstrator
from lapsim_ros.sim.mechanics import Mechanics, Start
from lapsim_ros.sim.settings import STANDARD, SimulatorSettings

_RAISED_VIEW = 0.01  # m, so that a tool can come down through a loop that is over the appendage
_NEARER = (
    0.245  # of the board's depth from its middle, so that the loop starts clear of the appendage
)
_STAND_INSET = 0.014  # m
_STEP_TRAVEL = 0.03  # m that the tools go in a step, roughly
_STAND = f"the {STAND_COLOURS[Side.LEFT]} stand"
_PROMPTS = {
    Step.OPEN: "Open your right hand to open the loop",
    Step.UNHOOK: "The loop hangs on the left tool: close its jaws, and draw it out",
    Step.GET_GRASPER: f"Rest the scissors on {_STAND} to get the grasper back",
    Step.HOVER: "Hold the loop above the drooping tip of the appendage",
    Step.REACH_THROUGH: "Reach down through the loop with the grasper, and take the tip",
    Step.LET_GO: "Let go: the grasper must come down through the loop",
    Step.LIFT: "Lift the tip up through the loop, until the appendage stands",
    Step.ENCIRCLE: "Bring the loop over the top of the appendage, and down round it",
    Step.LOWER: "Lower the loop until the dots are on the black mark",
    Step.RAISE: "Raise the loop until the dots are on the black mark",
    Step.CLOSE: "While the dots are green, pinch your right hand to close the loop",
    Step.TIGHTEN: "Keep pinching your right hand until the loop is tight",
    Step.DRAW_BACK: "The loop is tight. Draw the rod back to the right",
    Step.GET_SCISSORS: f"Open the grasper and rest it on {_STAND} to get scissors",
    Step.CUT: "Cut the thread between the knot and the rod, when it turns green",
}


class Loop(DeformableExercise):
    """Put a pre-tied loop round an appendage, tighten it on the mark, and cut the thread."""

    counted = "steps"
    time_limit = 180.0
    episode_seconds = 90.0
    instruments = {Side.LEFT: (GRASPER, SCISSORS), Side.RIGHT: (LOOP_APPLICATOR,)}  # noqa: RUF012

    @classmethod
    def describe_box(cls, settings: SimulatorSettings) -> Description:
        """Return the lab's box, with the endoscope a little higher."""
        box = super().describe_box(settings)
        eye, target = (
            point._replace(z=point.z + _RAISED_VIEW)
            for point in (box.camera_position, box.camera_target)
        )
        return replace(box, camera_position=eye, camera_target=target)

    def set_up(self) -> None:
        """Stand the appendage. The seed moves it and its mark, and turns the way that it droops."""
        middle = self.on_board(0.0, -_NEARER * self.layout_size()[1])
        self.layout = Layout(middle, self.random, droops=self.level == STANDARD)
        self.total = 3  # round the appendage, tight, and cut
        self._sight: Sight | None = None
        self._off_mark = self._slack = math.nan

    def stand_place(self, side: Side) -> Point:
        """Return a place at the side, well behind the drooping tip."""
        return self.corner(side, _STAND_INSET)._replace(y=self.on_board(0.0, _STAND_INSET / 2).y)

    def fixtures(self) -> str:
        """Return the foam under the appendage."""
        return self.layout.fixtures()

    def deformables(self) -> Iterator[DeformableModel]:
        """Yield the appendage and the thread."""
        return self.layout.models(self.description)

    def make_mechanics(self, start: Start) -> Mechanics:
        """Return the appendage and the thread among the tools."""
        from lapsim_ros.exercises.loop.mechanics import Ligation

        return Ligation(start, self.stands(), self.layout)

    def make_demonstrator(self) -> TwoHandedDemonstrator:
        """Return the script for both hands."""
        return TwoHandedDemonstrator(Ligator(self.layout, self.stand_place(Side.LEFT)))

    def aids(self) -> Iterator[str]:
        """Yield the aids, which both levels have."""
        yield from ("grasp aid", "level loop", "reopening loop", "running knot")
        yield from ("loop guide", "guarded scissors")

    def starts(self, seen: Snapshot) -> bool:
        """Start the clock when the loop is over the appendage, or at the first grasp."""
        sight = Sight(self.layout, seen)
        apart = float(np.linalg.norm((sight.foam - sight.middle)[:, :2], axis=1).min())
        return apart < OPEN_RADIUS or super().starts(seen) or _is_cut(seen)

    def follow_step(self, seen: Snapshot, *, started: bool) -> Iterator[Event]:
        """Look at every step, since prompts and marks are wanted before the clock starts."""
        self._sight = Sight(self.layout, seen)
        yield from super().follow_step(seen, started=started)

    def update(self, seen: Snapshot) -> Iterator[Event]:
        """Measure the loop, and judge it as the thread is cut."""
        ligature = (self._sight or Sight(self.layout, seen)).ligature
        self._off_mark = abs(ligature.along - self.layout.mark)
        self._slack = ligature.slack if ligature.is_round else math.nan
        self.completed = ligature.is_round + (self._slack <= scoring.SECURE)
        if not _is_cut(seen):
            return
        if not ligature.has_caught:
            self.failure = "the thread was cut before the loop had closed on the appendage"
            return
        if self._off_mark > scoring.ON_MARK:
            yield Event.penalty("The loop is off the mark")
        if self._slack > scoring.SECURE:
            yield Event.penalty("The loop is slack")
        self.completed = self.total
        yield Event.success("The appendage is ligated")

    def prompt(self) -> str:
        """Name the step that is due."""
        first = Step.HOVER if self.layout.droops else Step.ENCIRCLE
        return _PROMPTS[self._sight.step() if self._sight else first]

    def metrics(self) -> Iterator[Metric]:
        """Measure the loop, while it is round the appendage."""
        yield Metric(
            "off_mark", self._off_mark, "m", "Distance along the appendage from mark to loop."
        )
        yield Metric(
            "slack", self._slack, "m", "Thread in the loop beyond what goes round the appendage."
        )

    def marks(self) -> Iterator[Tint | Circle]:
        """Turn green what is ready: the guide, the thread or the stand."""
        if not (sight := self._sight):
            return
        step, green = sight.step(), palette.fractions((0, 200, 70))
        if abs(sight.ligature.along - self.layout.mark) <= scoring.ON_MARK:
            yield Tint(GUIDE, green)
        if step is Step.CUT and sight.can_cut():
            yield Tint(THREAD, green)
        elif step is Step.GET_SCISSORS:
            yield Circle(self.stand_place(Side.LEFT), 0.009, green, 0.001)

    def diagram(self, objects: ObjectStates) -> Diagram:
        """Return the loop against the mark."""
        return scoring.diagram(self.layout, objects)

    def objective(self, seen: Snapshot, status: TaskStatus) -> Objective:  # noqa: ARG002
        """Return where the step that is due takes the loop, the rod or the left tool."""
        sight = Sight(self.layout, seen)
        step, jaws, layout = sight.step(), seen.tool(Side.LEFT).contact, self.layout
        ways = {
            Step.GET_GRASPER: (jaws, self.stand_place(Side.LEFT)),
            Step.REACH_THROUGH: (jaws, sight.foam[-1]),
            Step.LIFT: (jaws, np.add(layout.base, (0.0, 0.0, layout.length))),
            Step.DRAW_BACK: (sight.thread[-1], sight.mark + DRAWN_BACK),
            Step.GET_SCISSORS: (jaws, self.stand_place(Side.LEFT)),
            Step.CUT: (jaws, sight.standing),
        }
        is_placing = sight.ligature.is_round or step is Step.ENCIRCLE
        way = ways.get(step, (sight.middle, sight.mark if is_placing else sight.over_tip))
        point, goal = (Point(*map(float, end)) for end in way)
        travel = math.dist(point, goal) + _STEP_TRAVEL * (Step.CUT.value - step.value)
        return Objective(point, goal, travel, (_is_cut(seen),))


def _is_cut(seen: Snapshot) -> bool:
    return bool(state_of(seen.objects, THREAD).cut_links)
