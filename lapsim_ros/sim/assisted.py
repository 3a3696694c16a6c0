"""Grasp mode `assisted`: rigid bodies, with help to take and to hold them.

A body that closing jaws are near is tied to the tool where it lies, and drawn between the jaws. The
tie is a spring in the physics, so the body never jumps and still catches on things. It does not
feel the tools from its capture until it lies clear of them again. A body that hangs on a jaw unheld
falls through it.
"""

import math
from collections.abc import Mapping
from dataclasses import dataclass

from lapsim_ros.core.geometry import rotation
from lapsim_ros.core.geometry.kinematics import (
    along,
    orientation,
    shaft_direction,
    tip_point,
    towards,
)
from lapsim_ros.core.types.basics import NO_INDEX, Joints, Point, Quaternion, Side
from lapsim_ros.core.types.scene import JAW_CLOSED, JAW_OPEN
from lapsim_ros.sim.bodies import Bodies, Pose
from lapsim_ros.sim.grasp import Grasp, grip_force
from lapsim_ros.sim.mechanics import Poses

# A pinch moves the whole hand a little, so what was in range stays so up to this factor.
STICKINESS = 1.3
DRAW_SPEED = 0.04  # m/s

_HANGING_SECONDS = 0.5  # longer than jaws take to close on a body that they have lifted a little
_SURELY_TOO_FAR = 2.0  # times the hand-off radius, beyond a body's own


@dataclass
class Carry:
    """How a body lies in the jaws. `offset` leads from the grip point, and tends to `natural`."""

    offset: Point
    attitude: Quaternion
    natural: Point


class AssistedGrasp(Grasp):
    """Ties bodies to tools. The first holder carries one; a second takes over when it lets go."""

    capture_radius = 0.004  # m from the jaws to a body's surface
    handoff_radius = 0.006  # m; more, because the other tool's jaws are in the way

    def __init__(self, bodies: Bodies, *, draws_in: bool = True) -> None:
        super().__init__(bodies)
        self._draws_in = draws_in
        self._radii = [bodies.radius(body) for body in range(len(bodies.names))]
        self._carries: dict[int, Carry] = {}
        self._untouchable: set[int] = set()
        self._hanging: dict[int, float] = {}  # s for which a body has touched nothing but a tool
        self._closed_angles = dict.fromkeys(Side, 0.0)

    def before_step(self, poses: Poses, openings: Mapping[Side, float], seconds: float) -> None:
        """Take and release bodies, and move each tie on."""
        for side in Side:
            closes = openings[side] <= JAW_CLOSED < self._openings[side]
            if closes and (body := self.in_reach[side]) != NO_INDEX:
                self._closed_angles[side] = self._angle_on(side, self._hold(side, body)[1])
                self._set_holders(body, (*self.holders[body], side))
        self._openings = dict(openings)
        for body, holders in enumerate(self.holders):
            if holders:
                self._set_holders(body, tuple(side for side in holders if self._keeps(side, body)))
        for body, carry in self._carries.items():
            side = self.holders[body][0]
            wanted = self._carry(body, carry, poses[side], seconds)
            self._bodies.tie(body, wanted, side, poses[side])

    def jaw_target(self, side: Side, setpoint: float) -> float:
        """Stop the jaws on the surface of a body that they hold."""
        return setpoint if self._is_empty(side) else self._closed_angles[side]

    def after_step(self, seconds: float) -> None:
        """Update what is in reach, and let freed bodies feel the tools again."""
        for side in Side:
            empty = self._is_empty(side)
            self.grip_forces[side] = 0.0 if empty else grip_force(self._openings[side])
            ready = empty and self._openings[side] > JAW_CLOSED
            self.in_reach[side] = self._nearest(side) if ready else NO_INDEX
        for body in sorted(filter(self.is_free, self._untouchable)):
            if not self._bodies.overlaps_a_tool(body):
                self._untouchable.remove(body)
                self._bodies.let_tools_touch(body, touch=True)
        self._drop_hanging(seconds)

    def _take(self, side: Side, body: int) -> Carry:
        """Return the carry of a body that is taken now. This one is in the tool's own frame."""
        tool, (position, attitude) = self._bodies.tools[side], self._bodies.poses[body]
        to_tool = rotation.inverse(orientation(tool))
        offset, natural = (
            rotation.rotate(to_tool, along(position, origin, -1.0))
            for origin in (self._grip_point(side, tool), self._hold(side, body)[0])
        )
        return Carry(offset, rotation.compose(to_tool, attitude), natural)

    def _carry(self, body: int, carry: Carry, tool: Joints, seconds: float) -> Pose:
        """Return the pose that a held body should have, once its carrier stands at `tool`."""
        if self._draws_in and len(self.holders[body]) == 1:
            carry.offset = towards(carry.offset, carry.natural, DRAW_SPEED * seconds)
        grip, turn = self._grip_point(self.holders[body][0], tool), orientation(tool)
        position = along(grip, rotation.rotate(turn, carry.offset), 1.0)
        return Pose(position, rotation.compose(turn, carry.attitude))

    def _let_go(self, body: int) -> None:
        del self._carries[body]
        self._bodies.untie(body)

    def _angle_on(self, side: Side, half_thickness: float) -> float:
        box = self._bodies.boxes[side]
        spread = half_thickness + box.jaw_radius - box.hinge_offset
        angle = 2 * math.asin(min(spread / self._grip_depth(side), 1.0))
        return min(max(angle, box.low.jaw), box.high.jaw)

    def _keeps(self, side: Side, body: int) -> bool:
        carries = side is self.holders[body][0]
        near = carries or self._distance(side, body) <= STICKINESS * self.handoff_radius
        return near and self._openings[side] < JAW_OPEN

    def _set_holders(self, body: int, holders: tuple[Side, ...]) -> None:
        before, self.holders[body] = self.holders[body], holders
        if holders[:1] == before[:1]:
            return
        if holders:
            self._carries[body] = self._take(holders[0], body)
            self._make_untouchable(body)
        else:
            self._let_go(body)

    def _make_untouchable(self, body: int) -> None:
        self._untouchable.add(body)
        self._bodies.let_tools_touch(body, touch=False)

    def _drop_hanging(self, seconds: float) -> None:
        self._hanging = {
            body: self._hanging.get(body, 0.0) + seconds
            for body, parts in self._bodies.supports().items()
            if all(part.side for part in parts)
        }
        for body, hung in self._hanging.items():
            if hung > _HANGING_SECONDS:
                self._make_untouchable(body)

    def _nearest(self, side: Side) -> int:
        within = []
        grip = self._grip_point(side, self._bodies.tools[side])
        for body, holders in enumerate(self.holders):
            apart = math.dist(grip, self._bodies.poses[body].position) - self._radii[body]
            if apart > _SURELY_TOO_FAR * self.handoff_radius:
                continue
            radius = self.handoff_radius if holders else self.capture_radius
            radius *= STICKINESS if body == self.in_reach[side] else 1.0
            if (distance := self._distance(side, body)) <= radius:
                within.append((distance, body))
        return min(within)[1] if within else NO_INDEX

    def _grip_point(self, side: Side, tool: Joints) -> Point:
        tip = tip_point(self._bodies.boxes[side], side, tool)
        return along(tip, shaft_direction(tool), self._grip_depth(side))
