"""Tell whether a held ring is in mid-air: off its peg, and clear of all that could support it."""

import math

from lapsim_ros.core.geometry.kinematics import along
from lapsim_ros.core.geometry.rotation import rotate
from lapsim_ros.core.types.basics import Point
from lapsim_ros.core.types.description import Description
from lapsim_ros.core.types.scene import RingState, Scene
from lapsim_ros.exercises.peg_transfer.places import RESTING_GAP, across

_SAMPLES = 48  # around a ring; they overstate a gap by less than 0.05 mm


def is_in_mid_air(description: Description, scene: Scene, ring: int) -> bool:
    """Judge by the poses, since a ring can hang around a peg or rest on a ring with no contact."""
    state, tube = scene.rings[ring], description.ring_tube_radius
    if state.supported:
        return False
    line = _centre_line(description, state)
    underside = min(point.z for point in line) - tube - description.board_top.z
    if underside < description.peg_height and any(
        across(state.position, seat) < description.ring_radius for seat in description.seats
    ):
        return False
    gaps = [underside]
    gaps += (_to_peg(description, seat, p) - tube for seat in description.seats for p in line)
    for index, other in enumerate(scene.rings):
        near = 2 * (description.ring_radius + tube) + RESTING_GAP
        if index != ring and math.dist(state.position, other.position) < near:
            others = _centre_line(description, other)
            gaps += (math.dist(a, b) - 2 * tube for a in line for b in others)
    return min(gaps) > RESTING_GAP


def _centre_line(description: Description, ring: RingState) -> list[Point]:
    angles = (math.tau * sample / _SAMPLES for sample in range(_SAMPLES))
    spokes = (rotate(ring.orientation, Point(math.cos(a), math.sin(a), 0.0)) for a in angles)
    return [along(ring.position, spoke, description.ring_radius) for spoke in spokes]


def _to_peg(description: Description, seat: Point, point: Point) -> float:
    """Return the distance from a point to a peg, whose top is a hemisphere."""
    shoulder = description.board_top.z + description.peg_height - description.peg_radius
    return math.hypot(across(point, seat), max(point.z - shoulder, 0.0)) - description.peg_radius
