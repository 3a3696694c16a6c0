"""Gauze in its clips, a grasper that holds it, and scissors that cut it."""

from collections.abc import Iterator, Mapping

import numpy as np

from lapsim_ros.core.geometry.shapes import Points
from lapsim_ros.core.types.basics import Side
from lapsim_ros.core.types.objects import DeformableState
from lapsim_ros.core.types.scene import JAW_CLOSED
from lapsim_ros.exercises.cutting.blades import GUIDE_POINTS, Bite, aim, guide_links, snip_length
from lapsim_ros.exercises.cutting.layout import GAUZE, MAT_THICKNESS, Layout
from lapsim_ros.exercises.cutting.markings import GRIP, Ink
from lapsim_ros.exercises.cutting.scoring import Work
from lapsim_ros.exercises.cutting.slits import Slits
from lapsim_ros.exercises.deformable.cloth import Cloth
from lapsim_ros.exercises.deformable.instruments import SCISSORS, Stand
from lapsim_ros.exercises.deformable.mechanics import ParticleMechanics, rounded, strand_state
from lapsim_ros.exercises.deformable.particles import Medium
from lapsim_ros.exercises.deformable.tool_body import ToolBody
from lapsim_ros.sim.mechanics import Start

_MEDIUM = Medium(gravity=0.1, damping=15.0, substeps=1)
_GRASP_REACH = 0.007  # m
_GRIP = 1.0  # N
_MOST_SLIP = 0.008  # m, beyond which the gauze is pulled out of the jaws
_LEAST_PULL = 0.05  # N in the grasper, for the gauze to count as taut
_LEAST_TENSION = 0.004  # N in some link between the blades
_STILL_TAUT = 0.5  # of those, so that a trembling hand does not make the guide flicker
_GUIDE_LIFT = (0.0, 0.0, 0.0004)  # m
_ALONG_GUIDE = np.linspace(0.0, 1.0, GUIDE_POINTS)[:, None]


class Gauze(ParticleMechanics):
    """The tools pass through the gauze, and act on it only by closing."""

    def __init__(
        self, start: Start, stands: Mapping[Side, Stand], layout: Layout, *, must_be_taut: bool
    ) -> None:
        super().__init__(start, stands, _MEDIUM)
        self._layout, self._must_be_taut = layout, must_be_taut
        points, floor = layout.at_rest(layout.weave.flat), layout.board.z + 3 * MAT_THICKNESS
        self._cloth = cloth = Cloth(self.particles, layout.weave, points, floor)
        self.particles.properties["inverse_mass"][cloth.own[layout.clipped]] = 0.0
        self._loose = np.delete(cloth.own, layout.clipped)
        self._slits, self._ink = Slits(layout.weave.size), Ink(layout)
        self._cut_links: tuple[int, ...] = ()
        self._cut_at: tuple[float, ...] = ()
        self._widest = dict.fromkeys(Side, 0.0)  # rad, since the jaws last closed
        self._guides: dict[Side, tuple[Bite, Points]] = {}
        self._was_biting = False
        self._in_reach: dict[Side, int] = {}  # the particle that each grasper would take

    def act(self, seconds: float) -> None:  # noqa: ARG002
        """Grasp and snip."""
        self._was_biting = any(bite is Bite.CUTS for bite, _ in self._guides.values())
        self._guides, self._in_reach = {}, {}
        for side, tool in self.tools.items():
            self._widest[side] = max(self._widest[side], tool.pose.jaw)
            if tool.holding and tool.slip > _MOST_SLIP:
                tool.let_go()
            if tool.tool is SCISSORS and (tool.closes or not tool.is_closed):
                self._use_scissors(tool)
            elif tool.can_grasp:
                self._use_grasper(tool)
            if tool.closes:
                self._widest[side] = 0.0

    def deformables(self) -> Iterator[DeformableState]:
        """Yield the gauze, and what is drawn on it."""
        cloth, ink = self._cloth, self._ink
        yield DeformableState(
            name=GAUZE, points=rounded(cloth.points), cut_links=self._cut_links, cut_at=self._cut_at
        )
        line = rounded(cloth.drape.locate(cloth.points, ink.places, ink.anchors))
        for name, hidden in ink.hidden.items():
            yield strand_state(name, line, hidden)
        yield from self._guide_states()
        taken = [self._in_reach.get(side, cloth.own[0]) for side in Side]
        hidden = tuple(i for i, side in enumerate(Side) if side not in self._in_reach)
        yield strand_state(GRIP, rounded(self.particles.positions[taken]), hidden)

    def _use_grasper(self, tool: ToolBody) -> None:
        particle, distance = tool.nearest(self._loose)
        if distance <= _GRASP_REACH and tool.grasps:
            tool.take(GAUZE, particle, _GRIP)
        elif distance <= _GRASP_REACH and tool.opening > JAW_CLOSED:
            self._in_reach[tool.side] = particle

    def _use_scissors(self, tool: ToolBody) -> None:
        aimed = aim(tool, snip_length(tool.box, self._widest[tool.side]), self._cloth)
        if aimed is None:
            return
        if not aimed.in_reach:
            bite = Bite.TOO_HIGH
        elif not self._slits.reaches(aimed.line):
            bite = Bite.STABS
        elif self._must_be_taut and not self._is_taut(aimed.line, self.tools[tool.side.other]):
            bite = Bite.SLIPS
        else:
            bite = Bite.CUTS
        self._guides[tool.side] = bite, aimed.line
        if tool.closes and bite is Bite.CUTS:
            self._snip(aimed.line)

    def _is_taut(self, line: Points, grasper: ToolBody) -> bool:
        reach = float(np.hypot(*(line[1] - line[0]))) / 2 + self._layout.weave.spacing
        tension = self._cloth.tension(line.mean(axis=0), reach)
        share = _STILL_TAUT if self._was_biting else 1.0
        return grasper.pull >= share * _LEAST_PULL and tension >= share * _LEAST_TENSION

    def _snip(self, line: Points) -> None:
        self._cloth.cut(self._slits.add(line))
        self._cut_links = tuple(link for link, _ in self._cloth.cuts)
        self._cut_at = rounded([at for _, at in self._cloth.cuts])
        self._ink.follow(Work(self._layout, self._cut_links, self._cut_at), self._slits.lines)

    def _guide_states(self) -> Iterator[DeformableState]:
        cloth, points = self._cloth, np.tile(self._layout.middle, (len(Side), GUIDE_POINTS, 1))
        shown: list[Bite | None] = [None] * len(Side)
        for number, side in enumerate(Side):
            if side in self._guides:
                shown[number], (start, end) = self._guides[side]
                places = start + _ALONG_GUIDE * (end - start)
                points[number] = cloth.drape.locate(cloth.points, places) + _GUIDE_LIFT
        for bite in Bite:
            links = enumerate(guide_links(bite))
            hidden = tuple(i for i, (a, _) in links if shown[a // GUIDE_POINTS] is not bite)
            yield strand_state(bite.value, points, hidden)
