"""A foam appendage, the loop on its applicator, and a hand that grasps and cuts."""

from collections.abc import Iterator, Mapping

import numpy as np

from lapsim_ros.core.types.basics import Side
from lapsim_ros.core.types.objects import DeformableState
from lapsim_ros.exercises.deformable.instruments import SCISSORS, Stand
from lapsim_ros.exercises.deformable.mechanics import ParticleMechanics, strand_state
from lapsim_ros.exercises.deformable.particles import Kind
from lapsim_ros.exercises.deformable.thread import MEDIUM
from lapsim_ros.exercises.deformable.tool_body import ToolBody
from lapsim_ros.exercises.loop.layout import (
    APPENDAGE,
    FOAM_RADIUS,
    GUIDE,
    KNOT,
    MARK,
    RING_POINTS,
    SCISSORS_REACH,
    THREAD,
    THREAD_RADIUS,
    Layout,
    ring_round,
)
from lapsim_ros.exercises.loop.noose import Noose
from lapsim_ros.exercises.loop.scoring import Ligature
from lapsim_ros.sim.mechanics import Start

_FOAM_MASS = 0.0005  # kg of a particle
_FIRM, _LIMP = 0.5, 0.002  # stiffness of the stump, and of what droops
_DROOP_COMPLIANCE = 0.5  # m/N with which that part returns to its own shape
_GRASP_REACH = 0.008  # m
_GRIP = 0.8  # N
_MOST_SLIP = 0.008  # m, beyond which the foam is pulled out of the jaws
_ALL_DOTS = tuple(range(RING_POINTS))


class Ligation(ParticleMechanics):
    """The right hand has the applicator, and the left a grasper or scissors."""

    def __init__(self, start: Start, stands: Mapping[Side, Stand], layout: Layout) -> None:
        super().__init__(start, stands, MEDIUM)
        self._layout, particles, floor = layout, self.particles, layout.base[2]
        self._foam = foam = particles.add(layout.points, _FOAM_MASS, floor + FOAM_RADIUS)
        particles.properties["inverse_mass"][foam[:2]] = 0.0
        solid = {"kind": Kind.TISSUE, "meets": Kind.ALL & ~Kind.TISSUE}
        particles.link(foam[:-1], foam[1:], radius=FOAM_RADIUS, friction=0.25, **solid)
        particles.stiffen(foam[: layout.stump], _FIRM)
        particles.stiffen(foam[layout.stump - 2 :], _LIMP)
        own_shape = particles.add(layout.points[layout.stump :])
        particles.link(foam[layout.stump :], own_shape, compliance=_DROOP_COMPLIANCE)
        self._noose = Noose(particles, self.tools[Side.RIGHT], floor + 0.002)
        self._ligature = Ligature.of(self._noose.points, layout.points)
        self._noose.follow_hand(0.0, has_caught=False)

    def act(self, seconds: float) -> None:
        """Work the loop, and grasp or cut."""
        self._ligature = Ligature.of(self._noose.points, self.particles.positions[self._foam])
        self._noose.follow_hand(seconds, has_caught=self._ligature.has_caught)
        tool = self.tools[Side.LEFT]
        if tool.holding and tool.slip > _MOST_SLIP:
            tool.let_go()
        particle, distance = tool.nearest(self._foam[-3:])
        if tool.grasps and distance <= _GRASP_REACH:
            tool.take(APPENDAGE, particle, _GRIP)
        elif tool.closes and tool.tool is SCISSORS and self._noose.cut_link is None:
            self._snip(tool)
        # A grasper's jaws sink into the tip, or they would knock it away.
        sinks = tool.holding or (tool.can_grasp and distance <= 1.5 * _GRASP_REACH)
        meets = Kind.THREAD if sinks else Kind.THREAD | Kind.TISSUE
        self.particles.links["meets"][tool.solids[1:]] = meets

    def deformables(self) -> Iterator[DeformableState]:
        """Yield the appendage and the thread, and their markings."""
        foam, thread = self.particles.positions[self._foam], self._noose.points
        yield strand_state(APPENDAGE, foam)
        mark = self._layout.mark_on(foam)
        yield strand_state(MARK, mark)
        cut = () if self._noose.cut_link is None else (self._noose.cut_link,)
        yield strand_state(THREAD, thread, cut)
        yield strand_state(KNOT, thread[0])
        if self._ligature.is_round and not self._ligature.has_caught:
            ring = ring_round(foam, self._ligature.along, FOAM_RADIUS + THREAD_RADIUS)
            yield strand_state(GUIDE, ring)
        else:
            yield strand_state(GUIDE, mark, _ALL_DOTS)

    def _snip(self, scissors: ToolBody) -> None:
        standing = self._noose.standing
        gaps = np.linalg.norm(self._noose.points[standing] - scissors.points.contact, axis=1)
        if gaps.min(initial=np.inf) <= SCISSORS_REACH:
            self._noose.cut(standing.start + int(gaps.argmin()))
