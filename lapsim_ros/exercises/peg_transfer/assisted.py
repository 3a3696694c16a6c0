"""Grasp mode `assisted` for rings: they hang level, and one let go near a peg is led onto it.

A ring is drawn between the jaws only once it is clear of its peg.
"""

import math
from collections.abc import Mapping
from dataclasses import dataclass

from lapsim_ros.core.geometry import rotation
from lapsim_ros.core.geometry.kinematics import along, opening_direction, towards
from lapsim_ros.core.geometry.view import dot
from lapsim_ros.core.types.basics import NO_INDEX, Joints, Point, Side
from lapsim_ros.exercises.peg_transfer.model import resting_point
from lapsim_ros.exercises.peg_transfer.places import (
    ABOVE_PEG,
    CAPTURE_RADIUS,
    PLACEMENT_RADIUS,
    Places,
    across,
)
from lapsim_ros.sim.assisted import DRAW_SPEED, STICKINESS, AssistedGrasp, Carry
from lapsim_ros.sim.bodies import Bodies, Pose
from lapsim_ros.sim.mechanics import Poses

_SEATING_SPEED = 0.08  # m/s
_LEVELLING_SPEED = 4.0  # rad/s
_SEATING_SECONDS = 1.0  # after this, a ring that something holds up is left to gravity
_INWARD_BIAS = 0.002  # m; a ring taken near its centre ends up facing the other tool
_ARRIVED = 0.0003  # m


@dataclass
class _Seating:
    seat: int
    wanted: Pose
    seconds: float = 0.0


class AssistedRingGrasp(AssistedGrasp):
    """Takes rings by their centre's distance. A carry's offset is in the trainer frame here."""

    capture_radius = CAPTURE_RADIUS
    handoff_radius = 0.012  # m

    def __init__(self, bodies: Bodies) -> None:
        super().__init__(bodies)
        self._description = bodies.boxes[Side.LEFT]
        self._places = Places(self._description)
        self._facings: dict[int, float] = {}  # +1 or -1: the side of the jaws for a ring's centre
        self._seatings: dict[int, _Seating] = {}
        self._seats_below: dict[int, int] = {}

    def before_step(self, poses: Poses, openings: Mapping[Side, float], seconds: float) -> None:
        """Also lead released rings on towards their seats."""
        super().before_step(poses, openings, seconds)
        for ring, seating in list(self._seatings.items()):
            self._seat(ring, seating, seconds)

    def after_step(self, seconds: float) -> None:
        """Also find the seat below each held ring."""
        super().after_step(seconds)
        self._seats_below = {ring: self._find_seat(ring) for ring in self._carries}

    def seat_below(self, ring: int) -> int:
        """Return the seat that a held ring would be led to, if any."""
        return self._seats_below.get(ring, NO_INDEX)

    def is_free(self, body: int) -> bool:
        """Tell whether a ring is neither held nor being led to a seat."""
        return super().is_free(body) and body not in self._seatings

    def _hold(self, side: Side, body: int) -> tuple[Point, float]:  # noqa: ARG002
        return self._bodies.poses[body].position, self._description.ring_tube_radius

    def _distance(self, side: Side, body: int) -> float:
        centre = self._bodies.poses[body].position
        return math.dist(self._between_jaws(side, centre), centre)

    def _take(self, side: Side, body: int) -> Carry:
        self._seatings.pop(body, None)
        tool, (centre, attitude) = self._bodies.tools[side], self._bodies.poses[body]
        offset = along(centre, self._grip_point(side, tool), -1.0)
        inward = math.copysign(_INWARD_BIAS, self._description.pivot(side.other).x - centre.x)
        lean = dot(offset._replace(x=offset.x + inward), _level_opening(tool))
        self._facings[body] = math.copysign(1.0, lean)
        return Carry(offset, attitude, offset)

    def _carry(self, body: int, carry: Carry, tool: Joints, seconds: float) -> Pose:
        radius = self._facings[body] * self._description.ring_radius
        carry.natural = Point(*(radius * value for value in _level_opening(tool)))
        if self._places.is_among_pegs(self._bodies.poses[body].position):  # it can only go up
            carry.natural = carry.offset._replace(z=max(carry.offset.z, 0.0))
        if len(self.holders[body]) == 1:
            carry.offset = towards(carry.offset, carry.natural, DRAW_SPEED * seconds)
        carry.attitude = rotation.levelled(carry.attitude, _LEVELLING_SPEED * seconds)
        grip = self._grip_point(self.holders[body][0], tool)
        return Pose(along(grip, carry.offset, 1.0), carry.attitude)

    def _let_go(self, body: int) -> None:
        super()._let_go(body)
        seat = self.seat_below(body)
        if seat != NO_INDEX and all(other.seat != seat for other in self._seatings.values()):
            self._seatings[body] = _Seating(seat, self._bodies.poses[body])

    def _seat(self, ring: int, seating: _Seating, seconds: float) -> None:
        rest, actual = resting_point(self._description, seating.seat), self._bodies.poses[ring]
        seating.seconds += seconds
        if math.dist(actual.position, rest) <= _ARRIVED or seating.seconds > _SEATING_SECONDS:
            del self._seatings[ring]
            self._bodies.untie(ring)
            return
        position, attitude = seating.wanted
        slack = self._places.hole_radius - self._description.peg_radius
        goal = rest if across(position, rest) <= slack / 2 else rest._replace(z=position.z)
        seating.wanted = Pose(
            towards(position, goal, _SEATING_SPEED * seconds),
            rotation.levelled(attitude, _LEVELLING_SPEED * seconds),
        )
        self._bodies.tie(ring, seating.wanted, None, None)

    def _find_seat(self, ring: int) -> int:
        poses = self._bodies.poses
        position = poses[ring].position
        scale = STICKINESS if self.seat_below(ring) == self._places.nearest_seat(position) else 1.0
        height = scale * (self._description.peg_height + ABOVE_PEG)
        lying = (pose.position for pose, held in zip(poses, self.holders, strict=True) if not held)
        return self._places.seat_for(position, lying, height, scale * PLACEMENT_RADIUS)


def _level_opening(tool: Joints) -> Point:
    """Return the direction in which the jaws open, seen from above."""
    x, y, _ = opening_direction(tool)
    length = math.hypot(x, y)
    return Point(x / length, y / length, 0.0)
