"""What every grasp mode does alike: returning rings on request, and reporting a held one."""

from collections.abc import Callable, Sequence
from dataclasses import replace

from lapsim_ros.core.geometry.kinematics import along, contact_point
from lapsim_ros.core.types.basics import Joints, Side
from lapsim_ros.core.types.description import Description
from lapsim_ros.core.types.directive import Directive
from lapsim_ros.core.types.scene import RingState
from lapsim_ros.sim.mechanics import Load


class ReturnRequests:
    """Carries out a directive's requests to put rings back, each once."""

    def __init__(
        self, description: Description, rings: int, put: Callable[[int, int], bool]
    ) -> None:
        """`put` lays a ring on a seat, and tells whether there was room."""
        self._seats = len(description.seats)
        self._put = put
        self._answered, self._done = [0] * rings, [0] * rings

    def obey(self, directive: Directive, is_held: Callable[[int], object]) -> None:
        """Refuse a held ring for good; let any other wait until its seat is free."""
        for request in directive.ring_returns:
            ring = request.ring
            known = 0 <= ring < len(self._done) and 0 <= request.seat < self._seats
            if not known or request.number <= self._answered[ring]:
                continue
            if is_held(ring):
                self._answered[ring] = request.number
            elif self._put(ring, request.seat):
                self._answered[ring] = self._done[ring] = request.number

    def numbered(self, rings: Sequence[RingState]) -> tuple[RingState, ...]:
        """Return the rings, each with the number of the last request that moved it."""
        pairs = zip(rings, self._done, strict=True)
        return tuple(replace(ring, last_return=last) if last else ring for ring, last in pairs)


def load_of(box: Description, side: Side, pose: Joints, rings: Sequence[RingState]) -> Load | None:
    """Return the ring in a tool's jaws, as the constraints see it."""
    for ring in rings:
        if side in ring.holders:
            offset = along(ring.position, contact_point(box, side, pose), -1.0)
            tube, jaw = box.ring_tube_radius, pose.jaw if box.grasp == "friction" else 0.0
            return Load(offset, ring.orientation, box.ring_radius + tube, tube, jaw)
    return None
