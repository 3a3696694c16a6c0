"""The mechanics of a knot pusher. Each end runs through one of its eyes, and on to the trocar."""

import math
from collections.abc import Mapping

import numpy as np

from lapsim_ros.core.geometry.shapes import Points
from lapsim_ros.core.types.basics import Side
from lapsim_ros.core.types.scene import JAW_OPEN
from lapsim_ros.exercises.deformable.instruments import KNOT_PUSHER, Stand
from lapsim_ros.exercises.deformable.particles import Indices, Kind
from lapsim_ros.exercises.deformable.thread import LINK_LENGTH, RADIUS
from lapsim_ros.exercises.suture_extra.throws import LEAD, ROOM, laid_along, twist
from lapsim_ros.exercises.suturing.drain import HEIGHT, Drain
from lapsim_ros.exercises.suturing.layout import Sewing
from lapsim_ros.exercises.suturing.suture_mechanics import SutureMechanics
from lapsim_ros.sim.mechanics import Start

_LIGHT_PULL, _FIRM_PULL = 0.04, 0.35  # N with which each end is held outside
_DOWN = 0.009  # m from the stitch, within which the pusher tightens the knot
_EYE_FRICTION = 0.005  # N
_EYE_STRENGTH = 0.6  # N
_IN_THE_EYE = 3  # links on the stitch's side of an eye, which the pusher does not push away
_THROW_LINKS = 12  # that a throw takes of each end


class PusherMechanics(SutureMechanics):
    """A suture whose ends are held outside the box. Closing and opening the pusher forms a throw.

    With `alternates`, each throw has the other hand. Otherwise the pusher's roll chooses.
    """

    def __init__(
        self,
        start: Start,
        stands: Mapping[Side, Stand],
        sewing: Sewing,
        drain: Drain,
        laid: Points,
        *,
        alternates: bool,
    ) -> None:
        super().__init__(start, stands, sewing, drain, laid)
        self._pusher, ends = self.tools[Side.RIGHT], self.thread.own[[0, -1]]
        self._waiting = [stands[Side.RIGHT].tools.pop()]  # until there is a stitch to tie
        self._holds = self.particles.link(self._pusher.pivot, ends, length=0.0, strength=0.0)
        self._eyes = [self.particles.add_eyelet(_EYE_FRICTION, _EYE_STRENGTH) for _ in ends]
        self._alternates, self._hand = alternates, 1
        self._is_threaded = self._has_loose_throw = False

    def act(self, seconds: float) -> None:
        """Thread the pusher as it comes in, form throws, and hold the ends."""
        pusher, stand = self._pusher, self.stands[Side.RIGHT]
        if self._waiting and self.threaded == len(self.lips):
            stand.tools.append(self._waiting.pop())
        if self._is_threaded:
            if pusher.opens and self._has_room_for_a_throw():
                self._form_throw()
            self._hold_ends()
        elif pusher.tool == KNOT_PUSHER:
            del stand.tools[1:]
            self._lead_ends_out()
        super().act(seconds)

    def is_tightened(self) -> bool:
        """Tell whether the pusher is on the knot, and spreads the ends."""
        is_down = math.dist(self._pusher.points.contact, self.middle) < _DOWN
        return self._is_threaded and is_down and self._pusher.opening >= JAW_OPEN

    def collisions(self) -> Indices:
        """Let each end run through its eye and up the shaft."""
        meets = super().collisions()
        if self._is_threaded:
            first, last = self._places()
            outside = np.r_[: first + _IN_THE_EYE + 1, last - _IN_THE_EYE : len(meets)]
            meets[outside] = Kind.THREAD
        return meets

    def _places(self) -> list[int]:
        """Return the link of the thread that is in each eye."""
        places = self.particles.eyelets["at"][self._eyes] - self.thread.links[0]
        return [int(place) for place in places]

    def _has_room_for_a_throw(self) -> bool:
        first, last = self._places()
        has_thread = min(first, len(self.thread.links) - last) > _THROW_LINKS
        is_clear = math.dist(self._pusher.points.contact, self.middle) > ROOM
        return has_thread and is_clear and not (self._has_loose_throw or self.thread.cuts)

    def _lead_ends_out(self) -> None:
        """Take the needle out of the box, and lay the thread from its holes through the eyes."""
        particles, thread, pusher = self.particles, self.thread, self._pusher
        for tool in self.tools.values():
            tool.let_go()
        self.needle.put_away(particles.positions[pusher.pivot])
        particles.links["strength"][self.swage] = 0.0
        middle, eyes = len(thread.own) // 2, particles.positions[pusher.jaw_ends]
        holes = particles.positions[self.lips[::-1]]
        # The right hole's strand takes the nearer way, so that the two do not cross.
        order = np.argsort(np.cross(eyes - self.middle, eyes[::-1] - self.middle)[:, 2])
        for end, direction in enumerate((-1, 1)):
            clear = holes[end] + (0.0, 0.0, (2 - end) * (HEIGHT + 4 * RADIUS))
            self._lay(end, middle, np.array([self.middle, holes[end], clear]), order[end])
            hole = particles.eyelets[self.eyelets[1 - end]]
            hole["at"] = thread.links[middle] + direction * math.dist(*holes) / 2 / LINK_LENGTH
        self._is_threaded = True

    def _form_throw(self) -> None:
        particles, pusher = self.particles, self._pusher
        self._hand = -self._hand if self._alternates else 1 if pusher.twist > 0 else -1
        ways = twist(particles.positions[pusher.jaw_ends], self.middle, self._hand)
        for end, (place, inwards) in enumerate(zip(self._places(), (1, -1), strict=True)):
            eye = int(particles.eyelets["particle"][self._eyes[end]] - pusher.jaw_ends[0])
            kept = place + inwards * round(LEAD / LINK_LENGTH)
            self._lay(end, kept, np.vstack([self.thread.points[kept], ways[eye]]), 1 - eye)
        self._has_loose_throw = True

    def _lay(self, end: int, kept: int, way: Points, eye: int) -> None:
        """Lay one end anew from a particle on: along a way, through an eye, to the trocar."""
        particles, thread, pusher = self.particles, self.thread, self._pusher
        direction, guides = 2 * end - 1, [pusher.jaw_ends[eye], pusher.pivot]
        moved = thread.own[kept::direction]
        points, links = laid_along(np.vstack([way, particles.positions[guides]]), len(moved))
        particles.put(moved, points)
        eyelet = particles.eyelets[self._eyes[end]]
        eyelet["low"], eyelet["high"] = thread.links[1], thread.links[-2]
        eyelet["at"] = np.clip(thread.links[kept] + direction * links, *thread.links[[1, -2]])
        eyelet["particle"] = guides[0]

    def _hold_ends(self) -> None:
        """Pull firmly while a throw is driven down, and draw out an end that has been cut."""
        particles, is_tightened = self.particles, self.is_tightened()
        self._has_loose_throw &= not is_tightened
        is_firm = is_tightened or self._has_loose_throw
        particles.links["strength"][self._holds] = _FIRM_PULL if is_firm else _LIGHT_PULL
        under = particles.eyelets["at"][self.eyelets].mean() - self.thread.links[0]
        for cut in self.thread.cuts:
            particles.eyelets["particle"][self._eyes[int(cut > under)]] = -1
