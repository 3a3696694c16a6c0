"""Which step of a ligation is due, judging by the screen, and where it takes the tools."""

import math
from enum import Enum, auto

import numpy as np

from lapsim_ros.core.geometry.shapes import Points
from lapsim_ros.core.types.basics import Side
from lapsim_ros.core.types.objects import Snapshot
from lapsim_ros.exercises.deformable.instruments import GRASPER, SCISSORS
from lapsim_ros.exercises.deformable.reading import instrument, points_of
from lapsim_ros.exercises.loop.layout import (
    APPENDAGE,
    FOAM_LINK,
    FOAM_RADIUS,
    GIRTH,
    OPEN_RADIUS,
    SCISSORS_REACH,
    THREAD,
    Layout,
    place_along,
)
from lapsim_ros.exercises.loop.scoring import SECURE, Ligature, passage

_NEARLY_OPEN = 0.7 * math.tau * OPEN_RADIUS - GIRTH  # m of slack
_NEAR_MARK = 0.002  # m
_STANDING = 0.008  # m by which the tip may lean out over the base
_DRAGGED = 0.006  # m
_ROOM_TO_CUT = 0.012  # m of standing thread


class Step(Enum):
    """What to do next."""

    OPEN = auto()
    UNHOOK = auto()
    GET_GRASPER = auto()
    HOVER = auto()
    REACH_THROUGH = auto()
    LET_GO = auto()
    LIFT = auto()
    ENCIRCLE = auto()
    LOWER = auto()
    RAISE = auto()
    CLOSE = auto()
    TIGHTEN = auto()
    DRAW_BACK = auto()
    GET_SCISSORS = auto()
    CUT = auto()


class Sight:
    """One snapshot, as the prompts, the demonstrator and the rewards read it."""

    def __init__(self, layout: Layout, seen: Snapshot) -> None:
        self.layout, self.seen = layout, seen
        self.foam, self.thread = points_of(seen.objects, APPENDAGE), points_of(seen.objects, THREAD)
        self.ligature = Ligature.of(self.thread, self.foam)

    @property
    def mark(self) -> Points:
        """The middle of the appendage at its mark."""
        return place_along(self.foam, self.layout.mark / FOAM_LINK)

    @property
    def middle(self) -> Points:
        """The middle of the loop."""
        return np.asarray(self.ligature.loop.mean(axis=0))

    @property
    def standing(self) -> Points:
        """The middle of the thread between the knot and the rod."""
        return np.asarray((self.thread[0] + self.thread[-1]) / 2)

    @property
    def over_tip(self) -> Points:
        """Where the loop clears the appendage at rest, with its tip below the middle."""
        points = self.layout.points
        return np.append(points[-1, :2], points[:, 2].max() + FOAM_RADIUS + 0.004)

    def can_cut(self) -> bool:
        """Tell whether the scissors are at the standing thread."""
        standing = self.thread[len(self.ligature.loop) + 2 :]
        gaps = np.linalg.norm(standing - self.seen.tool(Side.LEFT).contact, axis=1)
        return instrument(self.seen, Side.LEFT) == SCISSORS.name and gaps.min() < SCISSORS_REACH

    def step(self) -> Step:
        """Return what is due."""
        ligature = self.ligature
        if ligature.has_caught:
            return self._finishing()
        if ligature.is_round:
            return self._placing()
        if ligature.slack < _NEARLY_OPEN:
            return Step.OPEN
        if self._is_hooked():
            return Step.UNHOOK
        return self._lifting() if self.layout.droops else Step.ENCIRCLE

    def _is_hooked(self) -> bool:
        """Tell whether the left tool has dragged the open loop out of its place at the rod."""
        loop, tool = self.ligature.loop, self.seen.tool(Side.LEFT)
        dragged = math.dist(self.middle, self.thread[-1] - (OPEN_RADIUS, 0.0, 0.0))
        is_near = np.linalg.norm(loop - tool.tip, axis=1).min() < OPEN_RADIUS
        return dragged > _DRAGGED and is_near and not self.seen.holds(Side.LEFT)

    def _lifting(self) -> Step:
        tool, loop = self.seen.tool(Side.LEFT), self.ligature.loop
        if instrument(self.seen, Side.LEFT) != GRASPER.name:
            return Step.GET_GRASPER
        if self.seen.holds(Side.LEFT):
            up = np.subtract(tool.tip, tool.contact)
            shaft = np.array([self.foam[-1], tool.contact, tool.contact + 10 * up])
            is_through = not math.isnan(passage(np.vstack([loop, loop[:1]]), shaft))
            return Step.LIFT if is_through else Step.LET_GO
        apart = self.middle - self.foam[-1]
        is_over = math.hypot(*apart[:2]) < OPEN_RADIUS / 2 and apart[2] > FOAM_RADIUS
        return Step.REACH_THROUGH if is_over else Step.HOVER

    def _placing(self) -> Step:
        above = self.ligature.along - self.layout.mark
        if abs(above) < _NEAR_MARK:
            return Step.CLOSE
        leans = math.hypot(*(self.foam[-1] - self.foam[0])[:2]) > _STANDING
        if above > _STANDING and leans and self.seen.holds(Side.LEFT):
            return Step.LIFT
        return Step.LOWER if above > 0 else Step.RAISE

    def _finishing(self) -> Step:
        if self.ligature.slack > SECURE:
            return Step.TIGHTEN
        if math.dist(self.thread[0], self.thread[-1]) < _ROOM_TO_CUT:
            return Step.DRAW_BACK
        return Step.CUT if instrument(self.seen, Side.LEFT) == SCISSORS.name else Step.GET_SCISSORS
