"""Grasp mode `assisted`: the same bodies, with help to take a ring and to seat it.

A ring that closing jaws are near is tied to the tool where it lies, and drawn between the jaws
once it is clear of its peg. One let go near a peg is led over it and lowered. The tie is a spring
in the physics, so the ring never jumps and still catches on pegs. It does not feel the tools from
its capture until it lies clear of them again. A ring that hangs on a jaw unheld falls through it.
"""

import math
from collections.abc import Mapping
from dataclasses import dataclass

from lapsim_ros.core.geometry import rotation
from lapsim_ros.core.geometry.kinematics import along, opening_direction, shaft_direction, tip_point
from lapsim_ros.core.geometry.view import dot
from lapsim_ros.core.types.basics import NO_INDEX, Joints, Point, Quaternion, Side
from lapsim_ros.core.types.description import Description
from lapsim_ros.core.types.scene import JAW_CLOSED, JAW_OPEN, Obstacle
from lapsim_ros.exercises.peg_transfer.places import CAPTURE_RADIUS, PLACEMENT_RADIUS, across
from lapsim_ros.sim.bodies import Bodies, RingPose
from lapsim_ros.sim.grasp import ABOVE_PEG, Grasp, grip_force
from lapsim_ros.sim.mechanics import Poses
from lapsim_ros.sim.physics_model import resting_point

HANDOFF_RADIUS = 0.012  # m; more than for a capture, because the donor's jaws are in the way
# A pinch moves the whole hand a little, so what was in range stays so up to this factor.
STICKINESS = 1.3

_DRAW_SPEED = 0.04  # m/s
_SEATING_SPEED = 0.08  # m/s
_LEVELLING_SPEED = 4.0  # rad/s
_SEATING_SECONDS = 1.0  # after this, a ring that something holds up is left to gravity
_HANGING_SECONDS = 0.5  # longer than jaws take to close on a ring that they have lifted a little
_GRIP_INSET = 0.001  # m from the jaws' ends to the tube of a held ring
_INWARD_BIAS = 0.002  # m; a ring taken near its centre ends up facing the other tool
_ARRIVED = 0.0003  # m


@dataclass
class _Carry:
    offset: Point  # from the grip point, in the trainer frame
    attitude: Quaternion
    facing: float  # +1 or -1: the side of the jaws on which the ring's centre belongs


@dataclass
class _Seating:
    seat: int
    wanted: RingPose
    seconds: float = 0.0


class AssistedGrasp(Grasp):
    """The first holder carries a ring; a second one takes over when the first lets go."""

    def __init__(self, description: Description, bodies: Bodies) -> None:
        super().__init__(description, bodies)
        self._carries: dict[int, _Carry] = {}
        self._seatings: dict[int, _Seating] = {}
        self._seats_below: dict[int, int] = {}
        self._untouchable: set[int] = set()
        self._hanging: dict[int, float] = {}  # s for which a ring has touched nothing but a tool
        self._grip_depth = description.jaw_length - _GRIP_INSET
        spread = description.ring_tube_radius + description.jaw_radius - description.hinge_offset
        self._jaw_on_tube = 2 * math.asin(spread / self._grip_depth)

    def before_step(self, poses: Poses, openings: Mapping[Side, float], seconds: float) -> None:
        """Take and release rings, and move each tie on."""
        for side in Side:
            closes = openings[side] <= JAW_CLOSED < self._openings[side]
            if closes and (ring := self.in_reach[side]) != NO_INDEX:
                self._set_holders(ring, (*self.holders[ring], side))
        self._openings = dict(openings)
        for ring, holders in enumerate(self.holders):
            if holders:
                self._set_holders(ring, tuple(side for side in holders if self._keeps(side, ring)))
        for ring, carry in self._carries.items():
            self._carry(ring, carry, poses[self.holders[ring][0]], seconds)
        for ring, seating in list(self._seatings.items()):
            self._seat(ring, seating, seconds)

    def jaw_target(self, side: Side, setpoint: float) -> float:
        """Stop the jaws on the tube of a ring that they hold."""
        return setpoint if self._is_empty(side) else self._jaw_on_tube

    def after_step(self, seconds: float) -> None:
        """Update what is in reach and below, and let freed rings feel the tools again."""
        for side in Side:
            empty = self._is_empty(side)
            self.grip_forces[side] = 0.0 if empty else grip_force(self._openings[side])
            ready = empty and self._openings[side] > JAW_CLOSED
            self.in_reach[side] = self._nearest_ring(side) if ready else NO_INDEX
        self._seats_below = {ring: self._find_seat(ring) for ring in self._carries}
        for ring in sorted(self._untouchable - self._carries.keys() - self._seatings.keys()):
            if not self._bodies.overlaps_a_tool(ring):
                self._untouchable.remove(ring)
                self._bodies.let_tools_touch(ring, touch=True)
        self._drop_hanging_rings(seconds)

    def seat_below(self, ring: int) -> int:
        """Return the seat that the ring would be led to."""
        return self._seats_below.get(ring, NO_INDEX)

    def is_guided(self, ring: int) -> bool:
        """Tell whether a ring is being led to a seat."""
        return ring in self._seatings

    def _keeps(self, side: Side, ring: int) -> bool:
        carries = side is self.holders[ring][0]
        near = carries or self._distance(side, ring) <= STICKINESS * HANDOFF_RADIUS
        return near and self._openings[side] < JAW_OPEN

    def _set_holders(self, ring: int, holders: tuple[Side, ...]) -> None:
        before, self.holders[ring] = self.holders[ring], holders
        if holders[:1] == before[:1]:
            return
        pose = self._bodies.rings[ring]
        if holders:
            self._seatings.pop(ring, None)
            self._carries[ring] = self._take(holders[0], pose)
            self._make_untouchable(ring)
            return
        del self._carries[ring]
        self._bodies.untie(ring)
        seat = self.seat_below(ring)
        if seat != NO_INDEX and all(other.seat != seat for other in self._seatings.values()):
            self._seatings[ring] = _Seating(seat, pose)

    def _make_untouchable(self, ring: int) -> None:
        self._untouchable.add(ring)
        self._bodies.let_tools_touch(ring, touch=False)

    def _drop_hanging_rings(self, seconds: float) -> None:
        self._hanging = {
            ring: self._hanging.get(ring, 0.0) + seconds
            for ring, kinds in self._bodies.supports().items()
            if kinds == {Obstacle.TOOL}
        }
        for ring, hung in self._hanging.items():
            if hung > _HANGING_SECONDS:
                self._make_untouchable(ring)

    def _take(self, side: Side, ring: RingPose) -> _Carry:
        tool = self._bodies.tools[side]
        offset = along(ring.position, self._grip_point(side, tool), -1.0)
        inward = math.copysign(
            _INWARD_BIAS, self._description.pivot(side.other).x - ring.position.x
        )
        lean = dot(offset._replace(x=offset.x + inward), _level_opening(tool))
        return _Carry(offset, ring.orientation, facing=math.copysign(1.0, lean))

    def _carry(self, ring: int, carry: _Carry, tool: Joints, seconds: float) -> None:
        side, (position, _) = self.holders[ring][0], self._bodies.rings[ring]
        radius = carry.facing * self._description.ring_radius
        natural = Point(*(radius * value for value in _level_opening(tool)))
        if self._places.is_among_pegs(position):  # where it can only go up
            natural = carry.offset._replace(z=max(carry.offset.z, 0.0))
        if len(self.holders[ring]) == 1:
            carry.offset = _towards(carry.offset, natural, _DRAW_SPEED * seconds)
        carry.attitude = rotation.levelled(carry.attitude, _LEVELLING_SPEED * seconds)
        wanted = RingPose(along(self._grip_point(side, tool), carry.offset, 1.0), carry.attitude)
        self._bodies.tie(ring, wanted, side, tool)

    def _seat(self, ring: int, seating: _Seating, seconds: float) -> None:
        rest, actual = resting_point(self._description, seating.seat), self._bodies.rings[ring]
        seating.seconds += seconds
        if math.dist(actual.position, rest) <= _ARRIVED or seating.seconds > _SEATING_SECONDS:
            del self._seatings[ring]
            self._bodies.untie(ring)
            return
        position, attitude = seating.wanted
        play = self._places.hole_radius - self._description.peg_radius
        goal = rest if across(position, rest) <= play / 2 else rest._replace(z=position.z)
        seating.wanted = RingPose(
            _towards(position, goal, _SEATING_SPEED * seconds),
            rotation.levelled(attitude, _LEVELLING_SPEED * seconds),
        )
        self._bodies.tie(ring, seating.wanted, None, None)

    def _nearest_ring(self, side: Side) -> int:
        within = []
        grip = self._grip_point(side, self._bodies.tools[side])
        for ring, holders in enumerate(self.holders):
            if math.dist(grip, self._bodies.rings[ring].position) > 2 * HANDOFF_RADIUS:
                continue
            radius = HANDOFF_RADIUS if holders else CAPTURE_RADIUS
            radius *= STICKINESS if ring == self.in_reach[side] else 1.0
            if (distance := self._distance(side, ring)) <= radius:
                within.append((distance, ring))
        return min(within)[1] if within else NO_INDEX

    def _find_seat(self, ring: int) -> int:
        position = self._bodies.rings[ring].position
        scale = STICKINESS if self.seat_below(ring) == self._places.nearest_seat(position) else 1.0
        height = scale * (self._description.peg_height + ABOVE_PEG)
        return self._places.seat_for(position, self._lying(ring), height, scale * PLACEMENT_RADIUS)

    def _distance(self, side: Side, ring: int) -> float:
        """Return how far a ring's centre is from the stretch between contact and grip point."""
        description, tool = self._description, self._bodies.tools[side]
        shaft, centre = shaft_direction(tool), self._bodies.rings[ring].position
        tip = along(description.pivot(side), shaft, tool.insertion)
        nearest = description.contact_depth * math.cos(tool.jaw / 2)
        furthest = self._grip_depth * math.cos(tool.jaw / 2)
        depth = min(max(dot(along(centre, tip, -1.0), shaft), nearest), furthest)
        return math.dist(along(tip, shaft, depth), centre)

    def _grip_point(self, side: Side, tool: Joints) -> Point:
        tip = tip_point(self._description, side, tool)
        return along(tip, shaft_direction(tool), self._grip_depth)


def _level_opening(tool: Joints) -> Point:
    """Return the direction in which the jaws open, seen from above."""
    x, y, _ = opening_direction(tool)
    length = math.hypot(x, y)
    return Point(x / length, y / length, 0.0)


def _towards(start: Point, goal: Point, most: float) -> Point:
    distance = math.dist(start, goal)
    return goal if distance <= most else along(start, along(goal, start, -1.0), most / distance)
