"""The mechanics of a stitch: the needle draws its thread through a drain that gives way."""

import math
from abc import abstractmethod
from collections.abc import Iterator, Mapping

import numpy as np

from lapsim_ros.core.geometry.shapes import Points
from lapsim_ros.core.types.basics import Side
from lapsim_ros.core.types.objects import DeformableState, Touch
from lapsim_ros.exercises.deformable.instruments import SCISSORS, Stand
from lapsim_ros.exercises.deformable.mechanics import strand_state, touch
from lapsim_ros.exercises.deformable.particles import Indices, Kind
from lapsim_ros.exercises.deformable.thread import (
    LINK_LENGTH,
    MOST_TENSION,
    RADIUS,
    SLIPS_OUT,
    THREAD,
    Thread,
)
from lapsim_ros.exercises.deformable.tool_body import ToolBody
from lapsim_ros.exercises.suturing.arc import NEEDLE
from lapsim_ros.exercises.suturing.bite import Hole
from lapsim_ros.exercises.suturing.drain import DOTS, DRAIN, SLIT_WIDTH, Drain
from lapsim_ros.exercises.suturing.knot_hold import KnotHold
from lapsim_ros.exercises.suturing.layout import TAIL, Sewing
from lapsim_ros.exercises.suturing.mechanics import NeedleMechanics
from lapsim_ros.sim.mechanics import Start

_LIP_MASS = 0.002  # kg
_LIP_COMPLIANCE = 1 / 40  # m/N
_HOLE_DEPTH = 0.001  # m below the surface, where the thread runs from hole to hole
_HOLE_FRICTION = 0.06  # N
_SUNK = 2.0  # links outside a hole, for which the thread may be below the surface
_SWAGED = 3  # links that the needle does not push away


class SutureMechanics(NeedleMechanics):
    """A needle with a thread. The drain's lips are the two holes, each on a spring."""

    def __init__(
        self, start: Start, stands: Mapping[Side, Stand], sewing: Sewing, drain: Drain, laid: Points
    ) -> None:
        """The thread is `laid` from the needle's blunt end on."""
        super().__init__(start, stands, sewing)
        self.drain, particles = drain, self.particles
        self.thread = thread = Thread(particles, laid, drain.foot.z)
        (self.swage,) = particles.link(self.needle.swage, thread.own[0], strength=MOST_TENSION)
        self.lips = particles.add(drain.dots, _LIP_MASS)
        self._rests = particles.add(drain.dots)
        particles.link(self.lips, self._rests, compliance=_LIP_COMPLIANCE)
        # Long links along x, y and z between the lips: they can only meet or part, and not twist.
        self._slit = particles.link(
            [self.lips[1]] * 3, self.lips[0], length=1.0, strength=0.0, is_stop=(True, False, False)
        )
        self.eyelets = [particles.add_eyelet(_HOLE_FRICTION) for _ in self.lips]
        self._knot_hold = KnotHold(particles, thread)
        self.threaded = 0  # how many holes the thread has been drawn through

    @property
    def middle(self) -> Points:
        """The point midway between the holes."""
        return np.asarray(self.particles.positions[self.lips].mean(axis=0))

    @abstractmethod
    def is_tightened(self) -> bool:
        """Tell whether both ends are being pulled apart."""

    def act(self, seconds: float) -> None:
        """Sew, grasp and cut."""
        super().act(seconds)
        bite = self.bites[0]
        holes = bite.holes[self.threaded :] if bite and not bite.is_torn else []
        if holes and holes[0].is_passed:
            self._thread_through(holes[0])
        for tool in self.tools.values():
            if tool.closes and tool.tool == SCISSORS:
                self.thread.snip(tool, self.sewing.handling.reach)
        swaged = self.particles.positions[[self.needle.swage, self.thread.own[0]]]
        if self.needle.holders and math.dist(*swaged) > SLIPS_OUT:
            self.needle.holders[0].let_go()
        self.thread.follow_grips(self.tools.values(), self.collisions())
        self._lay_floor()
        self._knot_hold.follow(self.middle, is_tightened=self.is_tightened())

    def grasp(self, tool: ToolBody) -> None:
        """Take the needle, or else the thread."""
        self.grasp_needle(tool)
        if not tool.holding:
            self.thread.grasp(tool, self.sewing.handling.reach)

    def collisions(self) -> Indices:
        """Return what each link meets. As an aid, it catches on no held needle, nor its holder."""
        meets = np.full(len(self.thread.links), int(Kind.ALL))
        meets[:_SWAGED] &= ~int(Kind.NEEDLE)
        for tool in self.needle.holders[:1]:
            meets &= ~int(tool.kind | Kind.NEEDLE)
        return meets

    def pull(self, tool: ToolBody) -> float:
        """Return the thread's pull on a tool, in newtons."""
        if tool.holding == NEEDLE:
            return abs(float(self.particles.links["tension"][self.swage]))
        return tool.pull

    def shifts(self) -> Points:
        """Return how far the thread has pulled the lips."""
        return self.particles.positions[self.lips] - self.particles.positions[self._rests]

    def touches(self) -> Iterator[Touch]:
        """Yield the needle's, and where the thread runs through the drain once it does."""
        yield from super().touches()
        if self.threaded == len(self.lips):
            force = float(np.linalg.norm(self.shifts().sum(axis=0))) / _LIP_COMPLIANCE
            yield touch(DRAIN, THREAD, self.middle, force)

    def deformables(self) -> Iterator[DeformableState]:
        """Yield the thread and the drain too."""
        shifts = self.shifts()
        yield strand_state(THREAD, self.thread.points, self.thread.cuts)
        yield strand_state(DRAIN, self.drain.surface(shifts))
        yield strand_state(DOTS, self.drain.dots + shifts)
        yield from super().deformables()

    def _thread_through(self, hole: Hole) -> None:
        """Hand a hole on from the needle to the thread. As an aid, the tail stops short of it."""
        particles, end, links = self.particles, self.threaded, self.thread.links
        particles.put([self.lips[end], self._rests[end]], hole.at - (0.0, 0.0, _HOLE_DEPTH))
        eyelet = particles.eyelets[self.eyelets[end]]
        eyelet["particle"], eyelet["high"] = self.lips[end], links[-round(TAIL / LINK_LENGTH)]
        eyelet["at"] = eyelet["low"] = links[1]
        self.threaded += 1
        if self.threaded == len(self.lips):
            right, left = particles.positions[self._rests]
            particles.links["offset"][self._slit] = right - left - (SLIT_WIDTH, 0, 0) - np.eye(3)
            particles.links["strength"][self._slit] = math.inf
            self.needle.is_tying = True

    def _lay_floor(self) -> None:
        """Rest the thread on the drain and the board, except where it runs through the drain."""
        thread, places = self.thread, self.particles.eyelets["at"][self.eyelets]
        # A floor that rose with the lips would lift a tight knot, and the lips with it.
        floors = self.drain.heights(thread.points, self.shifts().mean(axis=0) * (1, 1, 0)) + RADIUS
        entry, leaving = places - thread.links[0]
        along = np.arange(len(floors))
        if self.threaded:
            leaving = leaving if self.threaded == len(self.lips) else 0.0
            floors[(along > leaving - _SUNK) & (along < entry + _SUNK)] = -math.inf
        if self.needle.bite:
            floors[:_SWAGED] = -math.inf
        self.particles.properties["floor"][thread.own] = floors
