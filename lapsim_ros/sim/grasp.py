"""What the two physical grasp modes have in common."""

import math
from abc import ABC, abstractmethod
from collections.abc import Mapping

from lapsim_ros.core.geometry.kinematics import along, shaft_direction, tip_point
from lapsim_ros.core.geometry.view import dot
from lapsim_ros.core.types.basics import NO_INDEX, Point, Side
from lapsim_ros.sim.bodies import Bodies
from lapsim_ros.sim.mechanics import Poses

MOST_GRIP = 2.0  # N at each jaw's end, at jaw command 0
LEAST_GRIP = 0.2  # N; enough to move the jaws
_GRIP_INSET = 0.001  # m from the jaws' ends to where they hold an object


def grip_force(opening: float) -> float:
    """Return the force in newtons with which a 0..1 jaw command squeezes what is in its way."""
    return max(MOST_GRIP * (1 - opening), LEAST_GRIP)


class Grasp(ABC):
    """Decides who holds which free body. `holders` lists each body's, the earlier first."""

    def __init__(self, bodies: Bodies) -> None:
        self._bodies = bodies
        self._openings = dict.fromkeys(Side, 1.0)
        self.holders: list[tuple[Side, ...]] = [() for _ in bodies.names]
        self.in_reach = dict.fromkeys(Side, NO_INDEX)
        self.grip_forces = dict.fromkeys(Side, 0.0)

    @abstractmethod
    def before_step(self, poses: Poses, openings: Mapping[Side, float], seconds: float) -> None:
        """Act on the 0..1 jaw commands, as the tools are about to move to `poses`."""

    @abstractmethod
    def jaw_target(self, side: Side, setpoint: float) -> float:
        """Return the angle that the jaws' servo should aim for, in radians."""

    @abstractmethod
    def after_step(self, seconds: float) -> None:
        """Take note of where everything has come to."""

    def is_free(self, body: int) -> bool:
        """Tell whether a body is left to gravity and contact."""
        return not self.holders[body]

    def _is_empty(self, side: Side) -> bool:
        return all(side not in holders for holders in self.holders)

    def _grip_depth(self, side: Side) -> float:
        return self._bodies.boxes[side].jaw_length - _GRIP_INSET

    def _between_jaws(self, side: Side, point: Point) -> Point:
        """Return the place nearest to a point, on the stretch where a tool's jaws take hold."""
        box, tool = self._bodies.boxes[side], self._bodies.tools[side]
        shaft, tip = shaft_direction(tool), tip_point(box, side, tool)
        nearest = box.contact_depth * math.cos(tool.jaw / 2)
        furthest = self._grip_depth(side) * math.cos(tool.jaw / 2)
        return along(tip, shaft, min(max(dot(along(point, tip, -1.0), shaft), nearest), furthest))

    def _hold(self, side: Side, body: int) -> tuple[Point, float]:
        """Return where a tool would hold a body, and half the body's thickness there."""
        jaws = self._between_jaws(side, self._bodies.poses[body].position)
        return self._bodies.nearest_hold(body, jaws)

    def _distance(self, side: Side, body: int) -> float:
        """Return the gap between a body and the stretch where a tool's jaws take hold."""
        hold, half_thickness = self._hold(side, body)
        return math.dist(self._between_jaws(side, hold), hold) - half_thickness
