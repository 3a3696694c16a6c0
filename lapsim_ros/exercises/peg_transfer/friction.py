"""Grasp mode `friction` for rings: which one is between the jaws, and which peg is below it."""

import math

from lapsim_ros.core.geometry import rotation
from lapsim_ros.core.geometry.kinematics import along, orientation, tip_point
from lapsim_ros.core.types.basics import NO_INDEX, Joints, Side
from lapsim_ros.exercises.peg_transfer.places import ABOVE_PEG, Places
from lapsim_ros.sim.bodies import Bodies, Pose
from lapsim_ros.sim.friction import FrictionGrasp

_AIM = 0.0025  # m from a peg; from this near, its round top leads a falling ring on
_SQUARELY = 0.7  # sine of the most that the jaws' plane may miss a ring's centre by


class FrictionRingGrasp(FrictionGrasp):
    """Holds rings by contact alone."""

    def __init__(self, bodies: Bodies) -> None:
        super().__init__(bodies)
        self._description = bodies.boxes[Side.LEFT]
        self._places = Places(self._description)

    def seat_below(self, ring: int) -> int:
        """Return the peg that the ring's hole is over."""
        poses, height = self._bodies.poses, self._description.peg_height + ABOVE_PEG
        lying = (pose.position for pose, held in zip(poses, self.holders, strict=True) if not held)
        return self._places.seat_for(poses[ring].position, lying, height, _AIM)

    def _body_between_jaws(self, side: Side) -> int:
        pose = self._bodies.tools[side]
        tip = tip_point(self._description, side, pose)
        furthest = self._description.jaw_length + 2 * self._description.ring_radius
        to_tool = rotation.inverse(orientation(pose))
        for index, (position, attitude) in enumerate(self._bodies.poses):
            if math.dist(tip, position) <= furthest:
                centre = rotation.rotate(to_tool, along(position, tip, -1.0))
                if self._crosses_gap(Pose(centre, rotation.compose(to_tool, attitude)), pose):
                    return index
        return NO_INDEX

    def _crosses_gap(self, ring: Pose, pose: Joints) -> bool:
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
