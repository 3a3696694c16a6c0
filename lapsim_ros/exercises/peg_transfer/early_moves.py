"""Put back the rings that are pushed off their pegs before the clock starts."""

from collections.abc import Sequence
from dataclasses import replace

from lapsim_ros.core.types.basics import NO_INDEX
from lapsim_ros.core.types.description import Description
from lapsim_ros.core.types.directive import RingReturn
from lapsim_ros.core.types.scene import RingState, RingStatus, Scene
from lapsim_ros.exercises.peg_transfer.places import across
from lapsim_ros.exercises.peg_transfer.returns import Returns

_BESIDE_ITS_PEG = 0.018  # m; jaws that take a ring from this near may be what blocks its peg


class EarlyMoves:
    """Asks for each such ring at once. The simulator returns it as soon as its peg is clear.

    A ring that gets far because something blocks its peg cannot be placed until it has been back.
    """

    def __init__(self, description: Description, seats: Sequence[int], returns: Returns) -> None:
        self._places = description.seats
        self._seats = list(seats)
        self._returns = returns
        self._last_returns = [0] * len(seats)
        self._requests: dict[int, RingReturn] = {}  # not yet carried out or refused
        self.overdue: set[int] = set()

    def update(self, scene: Scene, *, started: bool) -> None:
        """Follow one scene in which the tools may move."""
        for ring, state in enumerate(scene.rings[: len(self._seats)]):
            if state.last_return != self._last_returns[ring] and state.seat != NO_INDEX:
                self._last_returns[ring], self._seats[ring] = state.last_return, state.seat
            if state.seat == self._seats[ring]:
                self._requests.pop(ring, None)
                self.overdue.discard(ring)
            elif state.holders:
                self._requests.pop(ring, None)  # the simulator refuses it for good
            elif ring in self._requests:
                far = across(state.position, self._places[self._seats[ring]]) > _BESIDE_ITS_PEG
                if far and self._requests[ring] in scene.directive.ring_returns:
                    self.overdue.add(ring)
            elif not started or ring in self.overdue:
                self._requests[ring] = self._returns.request(ring, self._seats[ring])

    def as_judged(self, scene: Scene) -> Scene:
        """Return the scene with no overdue ring seated, so that no task counts one."""
        if not self.overdue:
            return scene
        rings = tuple(self._unseated(ring, state) for ring, state in enumerate(scene.rings))
        return replace(scene, rings=rings)

    def _unseated(self, ring: int, state: RingState) -> RingState:
        if ring in self.overdue and state.status is RingStatus.SEATED:
            return replace(state, status=RingStatus.MOVING, seat=NO_INDEX)
        return state
