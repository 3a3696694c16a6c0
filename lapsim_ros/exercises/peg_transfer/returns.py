"""Decide when a ring that a task wants back can be returned without surprising anyone."""

import itertools
import math

from lapsim_ros.core.types.basics import Point
from lapsim_ros.core.types.description import Description
from lapsim_ros.core.types.directive import RingReturn
from lapsim_ros.core.types.scene import RingStatus, Scene

_CONFIRMATION_SECONDS = 1.2
_LONGEST_TICK = 0.05  # s; a stall does not cut the confirmation short
_TOOL_CLEARANCE = 0.018  # m
_RING_CLEARANCE = 0.016  # m


class Returns:
    """Turns wanted returns into numbered requests, once they are confirmed and the way is clear."""

    def __init__(self, description: Description) -> None:
        self._seats = description.seats
        spacing = min(itertools.starmap(math.dist, itertools.combinations(self._seats, 2)))
        # On a tighter board than the default, a neighbour must not block a seat for ever.
        self._ring_clearance = min(_RING_CLEARANCE, 0.9 * spacing)
        self._waited: dict[int, float] = {}
        self._latest: dict[int, RingReturn] = {}
        self._issued = 0

    @property
    def requests(self) -> tuple[RingReturn, ...]:
        """The latest request for each ring, for the directive."""
        return tuple(self._latest.values())

    def update(self, scene: Scene, wanted: dict[int, tuple[int, ...]]) -> None:
        """Advance by one active scene. A ring that is no longer wanted starts its wait anew."""
        tick = min(scene.duration, _LONGEST_TICK)
        self._waited = {ring: self._waited.get(ring, 0.0) + tick for ring in wanted}
        for ring, seats in wanted.items():
            if self._waited[ring] < _CONFIRMATION_SECONDS or not _may_vanish(scene, ring):
                continue
            seat = next((seat for seat in seats if self._is_free(scene, seat, ring)), None)
            if seat is not None:
                self.request(ring, seat)
                self._waited[ring] = 0.0

    def request(self, ring: int, seat: int) -> RingReturn:
        """Ask for a return without waiting."""
        self._issued += 1
        self._latest[ring] = RingReturn(number=self._issued, ring=ring, seat=seat)
        return self._latest[ring]

    def _is_free(self, scene: Scene, seat: int, ring: int) -> bool:
        place = self._seats[seat]
        others = [state.position for index, state in enumerate(scene.rings) if index != ring]
        others += [
            self._seats[request.seat]
            for request in self._latest.values()
            if request.ring != ring and request not in scene.directive.ring_returns
        ]
        return _tool_distance(scene, place) > _TOOL_CLEARANCE and all(
            math.dist(place, other) > self._ring_clearance for other in others
        )


def _may_vanish(scene: Scene, ring: int) -> bool:
    state = scene.rings[ring]
    lost = state.status is RingStatus.LOST
    return lost or _tool_distance(scene, state.position) >= _TOOL_CLEARANCE


def _tool_distance(scene: Scene, point: Point) -> float:
    return min(math.dist(tool.contact, point) for tool in (scene.left, scene.right))
