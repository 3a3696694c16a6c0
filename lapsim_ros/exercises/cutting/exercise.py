"""Gauze hangs in clips. One tool pulls it taut, and the other cuts out the circle drawn on it."""

import math
from collections.abc import Iterator

import numpy as np

from lapsim_ros.core.types.basics import Point, Side
from lapsim_ros.core.types.diagram import Diagram
from lapsim_ros.core.types.model import DeformableModel
from lapsim_ros.core.types.objects import ObjectStates, Snapshot
from lapsim_ros.core.types.scoring import Metric
from lapsim_ros.core.types.task import TaskStatus
from lapsim_ros.exercises.cutting import markings
from lapsim_ros.exercises.cutting.blades import Bite, bite_shown, snip_length
from lapsim_ros.exercises.cutting.coach import Coach
from lapsim_ros.exercises.cutting.demonstrator import Cutter, locate, next_snip
from lapsim_ros.exercises.cutting.layout import GAUZE, Layout
from lapsim_ros.exercises.cutting.scoring import SECTORS, Work
from lapsim_ros.exercises.deformable.exercise import DeformableExercise
from lapsim_ros.exercises.deformable.instruments import GRASPER, SCISSORS
from lapsim_ros.exercises.deformable.reading import state_of
from lapsim_ros.exercises.event import Event
from lapsim_ros.exercises.objective import Objective
from lapsim_ros.operator.two_handed import TwoHandedDemonstrator
from lapsim_ros.sim.mechanics import Mechanics, Start
from lapsim_ros.sim.settings import STANDARD

_SECTIONS = 12
_STAND_INSET = 0.009  # m


class Cutting(DeformableExercise):
    """Pull gauze taut with one tool, and cut out the circle on it with scissors."""

    counted = "sections"
    time_limit = 300.0
    episode_seconds = 180.0
    instruments = {Side.LEFT: (GRASPER, SCISSORS), Side.RIGHT: (SCISSORS, GRASPER)}  # noqa: RUF012

    def set_up(self) -> None:
        """Hang the gauze. The seed moves it, and the circle on it."""
        self.layout = Layout(self.on_board(0.0, 0.0), self.layout_size(), self.random)
        self.total = _SECTIONS
        self._must_be_taut = self.level == STANDARD
        self._work = Work(self.layout)
        self._cut_at: tuple[float, ...] = ()
        self._coach = Coach(self.description, must_be_taut=self._must_be_taut)

    def stand_place(self, side: Side) -> Point:
        """Return a place beside the gauze."""
        return self.corner(side, _STAND_INSET)._replace(y=self.layout.board.y - self.layout.radius)

    def fixtures(self) -> str:
        """Return the clips and the mat."""
        return self.layout.fixtures()

    def deformables(self) -> Iterator[DeformableModel]:
        """Yield the gauze, and what is drawn on it."""
        return markings.models(self.layout)

    def make_mechanics(self, start: Start) -> Mechanics:
        """Return the gauze among the tools."""
        from lapsim_ros.exercises.cutting.mechanics import Gauze

        return Gauze(start, self.stands(), self.layout, must_be_taut=self._must_be_taut)

    def make_demonstrator(self) -> TwoHandedDemonstrator:
        """Return the script that holds with the left hand and cuts with the right."""
        return TwoHandedDemonstrator(Cutter(self.layout))

    def aids(self) -> Iterator[str]:
        """Yield the aids, of which `practice` has one more."""
        yield from ("grasp aid", "cutting guide", "even snips", "joined snips")
        if not self._must_be_taut:
            yield "slack gauze cuts"

    def starts(self, seen: Snapshot) -> bool:
        """Start the clock at the first grasp or cut."""
        return super().starts(seen) or bool(state_of(seen.objects, GAUZE).cut_links)

    def follow_step(self, seen: Snapshot, *, started: bool) -> Iterator[Event]:
        """Follow the guide too, which the prompts explain from before the first snip."""
        self._coach.watch(seen)
        yield from super().follow_step(seen, started=started)

    def update(self, seen: Snapshot) -> Iterator[Event]:
        """Measure the work after each snip."""
        gauze = state_of(seen.objects, GAUZE)
        if gauze.cut_at == self._cut_at:
            return
        self._cut_at, self._work = gauze.cut_at, self._work_in(seen.objects)
        self.failure = self._work.fault()
        self.completed = min(len(self._work.sectors) * _SECTIONS // SECTORS, _SECTIONS - 1)
        if self._work.is_free and not self.failure:
            self.completed = _SECTIONS
            yield Event.success("The disc is free")

    def prompt(self) -> str:
        """Say what keeps the blades from biting, or else where to cut."""
        return self._coach.prompt(self._work, self.in_hand.values())

    def metrics(self) -> Iterator[Metric]:
        """Measure the cut against the line, on the gauze as it would lie flat."""
        work = self._work
        yield Metric(
            "worst_off_line", work.worst, "m", "Greatest distance of the cut from the line."
        )
        yield Metric(
            "mean_off_line", work.mean, "m", "Distance of the cut from the line, averaged along it."
        )
        yield Metric(
            "area_off_line", work.area, "m²", "Area between the cut and the line, on both sides."
        )
        freed = work.is_free and not self.failure
        yield Metric("disc_free", freed, "", "1 if the disc came free, and else 0.")

    def diagram(self, objects: ObjectStates) -> Diagram:
        """Return the cut against the line."""
        return self._work_in(objects).diagram()

    def objective(self, seen: Snapshot, status: TaskStatus) -> Objective:
        """Return the next snip, or first the place to hold where the gauze must be taut."""
        box, objects = self.description, seen.objects
        snip = next_snip(self.layout, objects, snip_length(box, box.high.jaw))
        places = locate(self.layout, objects, np.array([snip.line.mean(axis=0), snip.hold]))
        cut, hold = (Point(*place) for place in places.tolist())
        scissors, grasper = seen.tool(Side.RIGHT).contact, seen.tool(Side.LEFT).contact
        left = math.tau * self.layout.radius * (1 - self.progress(status))
        travel = math.dist(scissors, cut) + left
        if self._must_be_taut and not any(map(seen.holds, Side)):
            return Objective(grasper, hold, travel + math.dist(grasper, hold), (False,))
        return Objective(scissors, cut, travel, (bite_shown(objects) is Bite.CUTS,))

    def _work_in(self, objects: ObjectStates) -> Work:
        gauze = state_of(objects, GAUZE)
        return Work(self.layout, gauze.cut_links, gauze.cut_at)
