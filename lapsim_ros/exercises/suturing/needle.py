"""The needle in the simulator: it lies loose, is held by a driver, or sticks in tissue."""

import itertools
import math
from collections.abc import Mapping
from typing import NamedTuple

import numpy as np

from lapsim_ros.core.geometry.kinematics import shaft_direction
from lapsim_ros.core.geometry.shapes import Points
from lapsim_ros.core.types.basics import Point, Quaternion, Side
from lapsim_ros.core.types.objects import BodyState
from lapsim_ros.core.types.scene import JAW_CLOSED
from lapsim_ros.exercises.deformable.particles import Kind, Particles
from lapsim_ros.exercises.deformable.tool_body import ToolBody
from lapsim_ros.exercises.suturing import arc
from lapsim_ros.exercises.suturing.arc import DRIVING_HOLD, NEEDLE, RADIUS, WIRE_RADIUS
from lapsim_ros.exercises.suturing.bite import Bite
from lapsim_ros.exercises.suturing.layout import UNROLLED_TURN, Sewing

_ANGLES = np.linspace(0.0, math.pi, 7)
_HOLDS = np.linspace(0.0, math.pi, 25)
# One more particle beside the plane, since links alone would let a flat frame fold.
_FRAME = np.vstack([arc.on_circle(_ANGLES), (0.0, RADIUS / 2, RADIUS / 2)])
_MASS = 0.0005  # kg for each particle
_GRAVITY = (0.0, 0.0, -1.5)  # m/s²
_TYING_HOLD = math.radians(10)
_LEAST_BITE = 0.2  # of the needle's diameter; a flatter needle only scrapes
_SEATING_SECONDS = 0.6


class _Seat(NamedTuple):
    """How the needle sits in the jaws: the angle along it that is held, and that place's offset."""

    orientation: Quaternion
    hold: float
    offset: Points


class Needle:
    """A rigid needle. As an aid, it seats itself in the jaws: upright, or else for tying.

    Attributes:
        swage: The particle at its blunt end.
        bite: Its passage through tissue, while that lasts.
        is_tying: Whether it is held for wrapping its thread round the other tool. It then
            pierces nothing.
    """

    def __init__(self, particles: Particles, sewing: Sewing) -> None:
        self._particles, self._handling = particles, sewing.handling
        self._surface, self._has_tissue = float(sewing.top[2]), sewing.has_tissue
        self._centre, self._orientation = np.array(sewing.centre), sewing.orientation
        self._own = own = particles.add(self._frame(), _MASS, self._surface + WIRE_RADIUS)
        particles.properties["floor"][own[-1]] = -math.inf
        particles.properties["gravity"][own] = _GRAVITY
        self.swage = int(own[-2])
        solid = {"radius": WIRE_RADIUS, "friction": 0.1, "kind": Kind.NEEDLE, "meets": Kind.THREAD}
        particles.link(own[:-2], own[1:-1], strength=0.0, **solid)
        particles.link(*np.transpose(list(itertools.combinations(own, 2))))
        self.holders: list[ToolBody] = []
        self.bite: Bite | None = None
        self.is_tying = self._is_away = False
        self._seat = _Seat(sewing.orientation, 0.0, np.zeros(3))
        self._seated = 0.0  # the share of the way to its posture that it has gone
        self._turn = self._turn_unrolled = 0.0  # rad; of a needle in tissue

    def gap_to(self, tool: ToolBody) -> float:
        """Return the metres from a tool's jaws to the part of the needle that shows."""
        return self._nearest_hold(tool)[1]

    def take(self, tool: ToolBody) -> None:
        """Let a tool hold it. It follows the first of two holders, and can slip from the second."""
        tool.holding = NEEDLE
        self.holders.append(tool)
        if len(self.holders) == 1:
            self._grip(tool)

    def put_away(self, place: Points) -> None:
        """Take it out of the box."""
        self._centre, self._is_away = place.copy(), True
        self._particles.put(self._own, self._frame())

    def step(self, tools: Mapping[Side, ToolBody], seconds: float) -> None:
        """Move with the holder, during the coming step."""
        leader = self.holders[:1]
        for tool in self.holders[1:]:
            if self.gap_to(tool) > 2 * self._handling.reach:
                tool.let_go()
        self.holders = [tool for tool in self.holders if tool.holding == NEEDLE]
        if self.holders and self.holders[:1] != leader:
            self._grip(self.holders[0])
        if self.holders and self.bite:
            self._sew(self.holders[0], self.bite, seconds)
        elif self.holders:
            self._carry(self.holders[0], tools[self.holders[0].side.other], seconds)
        is_loose = not (self.holders or self.bite or self._is_away)
        self._particles.properties["inverse_mass"][self._own] = is_loose / _MASS
        if is_loose:
            self._read_pose()
        else:
            self._particles.goals[self._own] = self._frame()

    def aim(self) -> Points:
        """Return where an upright needle would go in and come out, as far as it has yet to."""
        if self.bite:
            return self.bite.exit.at[None][: 2 - len(self.bite.holes)]
        if self.is_tying or not (self.holders and self._seated == 1):
            return np.empty((0, 3))
        (x, y, _), half = self._centre, RADIUS * math.cos(self._turn)
        return np.array([(x + half, y, self._surface), (x - half, y, self._surface)])

    def state(self, tools: Mapping[Side, ToolBody]) -> BodyState:
        """Return its pose, and who holds it or could."""
        reach = self._handling.reach
        is_still = np.abs(self._particles.velocities[self._own]).max() < 0.005
        return BodyState(
            name=NEEDLE,
            position=Point(*self._centre.tolist()),
            orientation=self._orientation,
            holders=tuple(tool.side for tool in self.holders),
            in_reach_of=tuple(
                side
                for side, tool in tools.items()
                if tool.can_grasp and tool.opening > JAW_CLOSED and self.gap_to(tool) < reach
            ),
            at_rest=not self.holders and bool(is_still),
        )

    def _frame(self) -> Points:
        return np.asarray(arc.turned(self._orientation, _FRAME) + self._centre)

    def _read_pose(self) -> None:
        point, middle, swage = self._particles.positions[self._own[[0, 3, 6]]]
        self._centre = (point + swage) / 2
        self._orientation = arc.facing(point - swage, middle - self._centre)

    def _nearest_hold(self, tool: ToolBody) -> tuple[float, float]:
        places = arc.turned(self._orientation, arc.on_circle(_HOLDS)) + self._centre
        gaps = np.linalg.norm(places - tool.points.contact, axis=1)
        gaps[places[:, 2] < self._surface - WIRE_RADIUS] = math.inf
        return float(_HOLDS[gaps.argmin()]), float(gaps.min())

    def _grip(self, tool: ToolBody) -> None:
        hold = self._nearest_hold(tool)[0]
        held = self._centre + arc.turned(self._orientation, arc.on_circle(hold))
        self._seat = _Seat(self._orientation, hold, held - tool.points.contact)
        self._seated = 0.0
        self._turn_unrolled = self._turn - tool.twist

    def _carry(self, tool: ToolBody, other: ToolBody, seconds: float) -> None:
        """Seat the needle as far as there is room above the tissue, and then let it pierce."""
        jaws, posture = np.array(tool.points.contact), self._posture(tool, other)
        was_above = self._centre[2] + RADIUS * math.sin(self._turn) >= self._surface
        can_pierce = self._seated == 1 and was_above and not self.is_tying
        if self._seated == 1:
            self._seat = posture
        else:
            share = min(self._seated + seconds / _SEATING_SECONDS, 1.0)
            further = _between(self._seat, posture, (share - self._seated) / (1 - self._seated))
            if self.is_tying or _lowest(further) >= min(
                self._surface - jaws[2], _lowest(self._seat)
            ):
                self._seat, self._seated = further, share
        self._turn = UNROLLED_TURN + tool.twist
        self._place(jaws)
        if self.is_tying:  # It rides over the tissue.
            self._centre[2] += max(self._surface - jaws[2] - _lowest(self._seat), 0.0)
        point = self._centre + arc.on_circle(self._turn)
        points_down = math.sin(self._turn) < 0 < math.cos(self._turn) - _LEAST_BITE
        if can_pierce and points_down and point[2] < self._surface and self._has_tissue(point):
            self.bite = Bite(self._centre, self._turn, self._surface, self._handling.give)
            self._turn_unrolled = UNROLLED_TURN

    def _posture(self, tool: ToolBody, other: ToolBody) -> _Seat:
        if not self.is_tying:
            return _Seat(arc.upright(UNROLLED_TURN + tool.twist), DRIVING_HOLD, np.zeros(3))
        # The thread must leave the needle further up the other tool than these jaws can get.
        own, others = (np.array(shaft_direction(each.pose)) for each in (tool, other))
        return _Seat(arc.facing(others, -own), _TYING_HOLD, np.zeros(3))

    def _sew(self, tool: ToolBody, bite: Bite, seconds: float) -> None:
        jaws, swivel = np.array(tool.points.contact), self._handling.swivel
        led = bite.lead(jaws + self._seat.offset, self._seat.hold, self._turn, seconds)
        rolled = self._turn_unrolled + tool.twist
        self._turn = min(max(led, rolled - swivel), rolled + swivel)
        self._seat = self._seat._replace(orientation=arc.upright(self._turn))
        self._place(jaws)
        bite.follow(self._centre, self._turn)
        if bite.is_over:
            self.bite, self._seated = None, 0.0

    def _place(self, jaws: Points) -> None:
        self._orientation, hold, offset = self._seat
        self._centre = jaws + offset - arc.turned(self._orientation, arc.on_circle(hold))


def _between(start: _Seat, end: _Seat, share: float) -> _Seat:
    first, second = np.array(start.orientation), np.array(end.orientation)
    mixed = (1 - share) * first + math.copysign(share, first @ second) * second
    return _Seat(
        Quaternion(*(mixed / np.linalg.norm(mixed)).tolist()),
        start.hold + share * (end.hold - start.hold),
        start.offset + share * (end.offset - start.offset),
    )


def _lowest(seat: _Seat) -> float:
    """Return the height of the needle's lowest part over the jaws."""
    points = arc.turned(seat.orientation, _FRAME[:-1] - arc.on_circle(seat.hold))
    return float(points[:, 2].min() + seat.offset[2])
