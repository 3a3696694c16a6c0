"""Grasp mode `friction`: contact alone holds a ring."""

import math
from collections import defaultdict
from collections.abc import Mapping

from lapsim_ros.core.geometry import rotation
from lapsim_ros.core.geometry.kinematics import along, orientation, tip_point
from lapsim_ros.core.types.basics import NO_INDEX, Joints, Side
from lapsim_ros.core.types.description import Description
from lapsim_ros.core.types.scene import JAW_CLOSED, JAW_OPEN, Obstacle
from lapsim_ros.sim import mjcf
from lapsim_ros.sim.bodies import Bodies, RingPose
from lapsim_ros.sim.grasp import ABOVE_PEG, Grasp
from lapsim_ros.sim.mechanics import Poses

_GRIPPING = 0.03  # N on each jaw, three times a ring's weight
_DEBOUNCE = 0.06  # s that a grip must last, or be gone, before the holders change
_AIM = 0.0025  # m from a peg; from this near, its round top leads a falling ring on
_SQUARELY = 0.7  # sine of the most that the jaws' plane may miss a ring's centre by
_SQUEEZING = 0.002  # rad between the jaws and their target


class FrictionGrasp(Grasp):
    """Reads the holders from the contact forces.

    Jaws that are closed on a ring keep squeezing until the command says open, so that a trembling
    hand changes only the force.
    """

    def __init__(self, description: Description, bodies: Bodies) -> None:
        super().__init__(description, bodies)
        self._doubts: dict[tuple[int, Side], float] = {}  # s for which contact has disagreed
        self._clamped = dict.fromkeys(Side, False)
        self._targets = dict.fromkeys(Side, math.inf)

    def before_step(self, poses: Poses, openings: Mapping[Side, float], seconds: float) -> None:  # noqa: ARG002
        """Decide which jaws squeeze."""
        for side, opening in openings.items():
            has_ring = self.in_reach[side] != NO_INDEX or not self._is_empty(side)
            closed = opening < JAW_OPEN if self._clamped[side] else opening <= JAW_CLOSED
            self._clamped[side] = has_ring and closed

    def jaw_target(self, side: Side, setpoint: float) -> float:
        """Aim to close fully while squeezing."""
        self._targets[side] = 0.0 if self._clamped[side] else setpoint
        return self._targets[side]

    def after_step(self, seconds: float) -> None:
        """Update the holders, the forces and the rings in reach."""
        grips = self._grips()
        held = {(ring, side) for ring, sides in enumerate(self.holders) for side in sides}
        changes = sorted(held ^ grips.keys())
        self._doubts = {change: self._doubts.get(change, 0.0) + seconds for change in changes}
        for ring, side in changes:
            if self._doubts[ring, side] >= _DEBOUNCE:
                del self._doubts[ring, side]
                others = tuple(holder for holder in self.holders[ring] if holder is not side)
                self.holders[ring] = others if (ring, side) in held else (*others, side)
        for side in Side:
            self.grip_forces[side] = sum(force for (_, by), force in grips.items() if by is side)
            self.in_reach[side] = (
                self._ring_between_jaws(side) if self._is_empty(side) else NO_INDEX
            )

    def seat_below(self, ring: int) -> int:
        """Return the peg that the ring's hole is over."""
        position = self._bodies.rings[ring].position
        height = self._description.peg_height + ABOVE_PEG
        return self._places.seat_for(position, self._lying(ring), height, _AIM)

    def _grips(self) -> dict[tuple[int, Side], float]:
        """Return the force on each ring that both jaws of a tool squeeze, or carry."""
        forces: dict[tuple[int, Side], dict[str, float]] = defaultdict(
            lambda: dict.fromkeys(mjcf.JAWS, 0.0)
        )
        propped = set()
        for part, other, _, force in self._bodies.touches:
            if part.kind is Obstacle.RING and other.side and other.jaw:
                forces[part.number, other.side][other.jaw] += force
            elif part.kind is Obstacle.RING:
                propped.add(part.number)
        return {
            (ring, side): force
            for (ring, side), jaws in forces.items()
            if (force := min(jaws.values())) >= _GRIPPING
            and (
                self._squeezes(side)
                or (ring not in propped and self.holders[ring] in ((), (side,)))
            )
        }

    def _squeezes(self, side: Side) -> bool:
        return self._bodies.tools[side].jaw > self._targets[side] + _SQUEEZING

    def _ring_between_jaws(self, side: Side) -> int:
        pose = self._bodies.tools[side]
        tip = tip_point(self._description, side, pose)
        furthest = self._description.jaw_length + 2 * self._description.ring_radius
        to_tool = rotation.inverse(orientation(pose))
        for index, (position, attitude) in enumerate(self._bodies.rings):
            if math.dist(tip, position) <= furthest:
                centre = rotation.rotate(to_tool, along(position, tip, -1.0))
                if self._crosses_gap(RingPose(centre, rotation.compose(to_tool, attitude)), pose):
                    return index
        return NO_INDEX

    def _crosses_gap(self, ring: RingPose, pose: Joints) -> bool:
        """Tell whether the tube of a ring, given in the tool's frame, passes between the jaws."""
        description, centre = self._description, ring.position
        axis = rotation.upward_axis(ring.orientation)
        # The ring's plane cuts the jaws' plane, y = 0, in a line; the tube crosses it twice.
        slope = math.hypot(axis.x, axis.z)
        if abs(centre.y) >= _SQUARELY * description.ring_radius * slope:
            return False
        shift = centre.y * axis.y / slope**2
        half_chord = math.sqrt(description.ring_radius**2 - (centre.y / slope) ** 2) / slope
        longest = description.jaw_length * math.cos(pose.jaw / 2) + description.jaw_radius / 2
        for sign in (-1, 1):
            x = centre.x + shift * axis.x + sign * half_chord * axis.z
            depth = -(centre.z + shift * axis.z - sign * half_chord * axis.x)
            if 0 < depth <= longest and abs(x) < description.hinge_offset + depth * math.tan(
                pose.jaw / 2
            ):
                return True
        return False
