"""The mechanics of sewing with a needle, without its thread."""

from collections.abc import Iterator, Mapping

import numpy as np

from lapsim_ros.core.geometry.shapes import Points
from lapsim_ros.core.types.basics import Side
from lapsim_ros.core.types.objects import BodyState, DeformableState, Touch
from lapsim_ros.exercises.deformable.instruments import Stand
from lapsim_ros.exercises.deformable.mechanics import ParticleMechanics, strand_state, touch
from lapsim_ros.exercises.deformable.thread import MEDIUM
from lapsim_ros.exercises.deformable.tool_body import ToolBody
from lapsim_ros.exercises.suturing.arc import NEEDLE
from lapsim_ros.exercises.suturing.bite import Bite
from lapsim_ros.exercises.suturing.holes import AIM, HOLES, TISSUE
from lapsim_ros.exercises.suturing.layout import Sewing
from lapsim_ros.exercises.suturing.needle import Needle
from lapsim_ros.sim.mechanics import Start


class NeedleMechanics(ParticleMechanics):
    """A needle, and the holes that its latest bites have left."""

    def __init__(self, start: Start, stands: Mapping[Side, Stand], sewing: Sewing) -> None:
        super().__init__(start, stands, MEDIUM)
        self.sewing = sewing
        self.needle = Needle(self.particles, sewing)
        self.bites: list[Bite | None] = [None] * sewing.bites
        self.latest = 0  # of the bites

    def act(self, seconds: float) -> None:
        """Grasp, and move the needle."""
        for tool in self.tools.values():
            if tool.grasps:
                self.grasp(tool)
        self.needle.step(self.tools, seconds)
        bite, last = self.needle.bite, self.bites[self.latest]
        if bite and bite is not last:
            self.latest = (self.latest + bool(last and last.holes)) % len(self.bites)
            self.bites[self.latest] = bite

    def grasp(self, tool: ToolBody) -> None:
        """Let jaws that have just closed take what is in reach."""
        self.grasp_needle(tool)

    def grasp_needle(self, tool: ToolBody) -> None:
        """Let them take the needle, if that is in reach."""
        if self.needle.gap_to(tool) < self.sewing.handling.reach:
            self.needle.take(tool)

    def shifts(self) -> Points:
        """Return how far the tissue has moved, at the entry hole and at the exit hole."""
        return np.zeros((2, 3))

    def bodies(self) -> Iterator[BodyState]:
        """Yield the needle."""
        yield self.needle.state(self.tools)

    def touches(self) -> Iterator[Touch]:
        """Yield the tissue's hold on the needle."""
        if bite := self.needle.bite:
            yield touch(NEEDLE, TISSUE, bite.holes[0].at)

    def deformables(self) -> Iterator[DeformableState]:
        """Yield the holes and the aiming spots."""
        top, shifts, count = self.sewing.top, self.shifts(), len(self.bites)
        points, absent = np.tile(top, (count, 2, 2, 1)), set(range(2 * count))
        for number, bite in enumerate(self.bites):
            for end, hole in enumerate(bite.holes if bite else ()):
                points[number, end] = hole.made + shifts[end], hole.at + shifts[end]
                absent.remove(2 * number + end)
        yield strand_state(HOLES, points, sorted(absent))
        aim = self.needle.aim()
        yield strand_state(AIM, np.vstack([aim, top, top])[:2], range(len(aim), 2))
