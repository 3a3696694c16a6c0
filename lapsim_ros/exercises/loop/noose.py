"""A pre-tied loop: thread that runs from a slip knot, round through that knot, and up a rod."""

import numpy as np

from lapsim_ros.core.geometry.kinematics import shaft_direction
from lapsim_ros.core.geometry.shapes import Points
from lapsim_ros.core.types.basics import clip
from lapsim_ros.core.types.scene import JAW_CLOSED
from lapsim_ros.exercises.deformable.particles import Kind, Particles
from lapsim_ros.exercises.deformable.tool_body import ToolBody
from lapsim_ros.exercises.loop.layout import (
    ALL_LINKS,
    OPEN_LINKS,
    THREAD_LINK,
    THREAD_RADIUS,
    level_loop,
    open_thread,
    rod_end,
)

_MASS = 0.00018  # kg of a particle; heavier thread is stiffer, and creeps round when it is tight
_FRICTION = 0.25
_STIFFNESS = 0.05
_MEETS = Kind.THREAD | Kind.TISSUE | Kind.LEFT_TOOL
_KNOT_LINKS = 2  # which lie inside the knot, and let the thread through
_SHUT_LINKS = 9  # in the smallest loop
_WIDE_OPEN = 0.5  # of the jaw command, from which the loop is fully open
_SLIDING = 0.045 / THREAD_LINK  # links a second through the knot
_TIGHT = 0.5  # N in the loop, at which the knot slides no further
_TAKE_UP = 0.2  # N with which the rod draws in loose thread
_LEVELLING = 0.004  # N on each of the particles that are held level
_LEVELLING_COMPLIANCE = 0.5  # m/N
_LEVELLED = np.arange(4, OPEN_LINKS, 4)


class Noose:
    """The thread of the applicator in one hand.

    Attributes:
        cut_link: The link at which it has been cut, if it has.
    """

    def __init__(self, particles: Particles, rod: ToolBody, floor: float) -> None:
        self._particles, self._rod = particles, rod
        self._own = own = particles.add(open_thread(rod.box, rod.pose), _MASS, floor)
        solid = {"radius": THREAD_RADIUS, "friction": _FRICTION, "meets": _MEETS}
        self._links = particles.link(own[:-1], own[1:], length=THREAD_LINK, **solid)
        particles.links["meets"][self._links[:_KNOT_LINKS]] = _MEETS & ~Kind.THREAD
        self._bends = particles.stiffen(own[: OPEN_LINKS + 1], _STIFFNESS)
        (self._mouth,) = particles.add(rod_end(rod.box, rod.pose))
        self._levels = particles.add(particles.positions[own[_LEVELLED]])
        self._levelling = particles.link(
            own[_LEVELLED], self._levels, compliance=_LEVELLING_COMPLIANCE
        )
        particles.link(own[-1], rod.pivot, length=0.0, strength=_TAKE_UP)
        self._knot, self._bore = particles.add_eyelet(0.0), particles.add_eyelet(0.0)
        particles.eyelets["particle"][[self._knot, self._bore]] = own[0], self._mouth
        particles.eyelets["at"][self._bore] = self._links[OPEN_LINKS + 1]
        self._size = float(OPEN_LINKS)  # links in the loop
        self.cut_link: int | None = None

    @property
    def points(self) -> Points:
        """The thread's particles. Those inside the rod are given at its mouth."""
        points = self._particles.positions[self._own]
        points[int(self._paid_out) + 1 :] = self._particles.positions[self._mouth]
        return points

    @property
    def standing(self) -> slice:
        """The links between the knot and the rod."""
        return slice(int(self._size) + 2, int(self._paid_out))

    @property
    def _paid_out(self) -> float:
        """The links outside the rod, those of the loop included."""
        return float(self._particles.eyelets["at"][self._bore] - self._links[0])

    def follow_hand(self, seconds: float, *, has_caught: bool) -> None:
        """Slide the knot as the hand pinches. Once the loop has caught, it only tightens."""
        particles, first = self._particles, self._links[0]
        share = clip((self._rod.opening - JAW_CLOSED) / (_WIDE_OPEN - JAW_CLOSED), 0.0, 1.0)
        wanted = _SHUT_LINKS + share * (OPEN_LINKS - _SHUT_LINKS) - self._size
        tension = particles.links["tension"][first : first + int(self._size)].mean()
        is_cut, most = self.cut_link is not None, _SLIDING * seconds
        tightening = 0.0 if is_cut else most * clip(1 - tension / _TIGHT, 0.0, 1.0)
        self._size += clip(wanted, -tightening, 0.0 if has_caught or is_cut else most)
        knot, bore = particles.eyelets[self._knot], particles.eyelets[self._bore]
        knot["at"] = knot["low"] = knot["high"] = first + self._size
        bore["low"] = first + (self._size + 1 if self.cut_link is None else self.cut_link + 2)
        bore["high"] = first + ALL_LINKS - 1.001
        # Thread is limp from the knot on, or its corner there would tip the loop up.
        particles.bends["stiffness"][self._bends] = _STIFFNESS
        particles.bends["stiffness"][self._bends[int(self._size) - 1 :]] = 0.0
        is_solid = particles.links["strength"][self._links] > 0
        is_solid[int(self._paid_out) + 1 :] = False
        particles.links["kind"][self._links] = is_solid * Kind.THREAD
        self._hold_level(is_wanted=not is_cut)

    def cut(self, link: int) -> None:
        """Part the thread at one of its standing links."""
        self.cut_link = link
        self._particles.links["strength"][self._links[link]] = 0.0
        self._particles.links["tension"][self._links[link]] = 0.0

    def _hold_level(self, *, is_wanted: bool) -> None:
        particles, rod = self._particles, self._rod
        particles.goals[self._mouth] = mouth = rod_end(rod.box, rod.pose)
        knot = particles.positions[self._own[0]].copy()
        if self._paid_out < self._size + 3:
            knot = mouth + THREAD_LINK * np.array(shaft_direction(rod.pose))
        particles.goals[self._levels] = level_loop(knot, self._size, _LEVELLED.astype(float))
        in_loop = self._size - 2 > _LEVELLED
        particles.links["strength"][self._levelling] = _LEVELLING * is_wanted * in_loop
