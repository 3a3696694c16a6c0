"""Safe ways for a tool's end to and from a point, as straight legs between waypoints.

A tool leaves a point along its own shaft, which can strike nothing new. Once high enough, it goes
straight to the next point's approach. Otherwise it goes by way of its parking place, where it also
waits, out of the other tool's way.
"""

import dataclasses
import math

import numpy as np
from numpy.typing import NDArray

from lapsim_ros.core.geometry import reach
from lapsim_ros.core.geometry.reach import Floats, Reach
from lapsim_ros.core.types.basics import Point, Side
from lapsim_ros.core.types.description import Description
from lapsim_ros.reach.obstruction import Obstruction
from lapsim_ros.reach.surface import Surface, unit

SURFACE_LIMIT = "surface"
_HEADROOM = 0.01  # m over the highest point of the surface
_CHECK_STEP = 0.001  # m along a leg
_PARKING_MARGIN = 0.002  # m inside the simulator's bounds
_PARKING_GRID = 21  # places along each axis of the workspace


class Routes:
    """Plans safe routes for both tools in one box, over one surface.

    Attributes:
        parking: Each tool's free place nearest to its own trocar.
    """

    def __init__(self, description: Description, surface: Surface) -> None:
        self.description = description
        self._obstruction = Obstruction(description, surface)
        tallest = description.board_top.z + description.peg_height
        self._travel_height = max(surface.bounds[1, 2], tallest) + _HEADROOM
        self.parking = {side: self._find_parking(side) for side in Side}

    def assess(self, side: Side, target: Point, normal: Point) -> Reach:
        """Solve for a target, and add the surface as a limit if it is in the way there."""
        result = reach.solve(self.description, side, target, normal)
        end = np.array(result.end)
        from_behind = result.angle is not None and result.angle > math.pi / 2
        if (
            from_behind
            or self._obstruction.blocks(side, end)
            or not (result.limits or self.can_park(side, end))
        ):
            return dataclasses.replace(result, limits=(*result.limits, SURFACE_LIMIT))
        return result

    def withdrawn(self, side: Side, end: Floats) -> Floats:
        """Return where a tool gets by backing along its shaft: to travel height, or to a limit."""
        back = self.description.pivot(side) - end
        distances = np.arange(0, max(float(np.linalg.norm(back)), _CHECK_STEP), _CHECK_STEP)
        places = end + distances[:, None] * unit(back)
        may_go_on = (places[:-1, 2] < self._travel_height) & self._free(side, places[1:])
        return np.asarray(places[np.argmin([*may_go_on, False])])

    def can_park(self, side: Side, end: Floats) -> bool:
        """Tell whether the surface leaves a way between a point and the parking place."""
        start, goal = self.withdrawn(side, end), self.parking[side]
        places = np.linspace(start, goal, 2 + int(math.dist(start, goal) / _CHECK_STEP))
        return not any(self._obstruction.blocks(side, place) for place in places)

    def between(self, side: Side, start: Floats, goal: Floats) -> list[Floats]:
        """Return the waypoints after `start`, up to `goal`. Both must pass `can_park`."""
        leaving, arriving = self.withdrawn(side, start), self.withdrawn(side, goal)
        high = min(leaving[2], arriving[2]) >= self._travel_height
        return [leaving, *([] if high else [self.parking[side]]), arriving, goal]

    def _free(self, side: Side, places: Floats, margin: float = 0.0) -> NDArray[np.bool_]:
        poses = reach.best_poses(self.description, side, places)
        past = np.max(list(reach.overshoots(self.description, side, poses).values()), axis=0)
        reached = reach.residuals(self.description, side, poses, places) <= reach.REACHED
        return np.asarray(reached & (past <= -margin))

    def _find_parking(self, side: Side) -> Floats:
        box = self.description
        axes = np.linspace(box.workspace_low, box.workspace_high, _PARKING_GRID).T
        places = np.stack(np.meshgrid(*axes), axis=-1).reshape(-1, 3)
        places = places[self._free(side, places, _PARKING_MARGIN)]
        if not len(places):
            return np.array(reach.tool_end(box, side, box.neutral(side)))
        return np.asarray(places[np.argmin(np.linalg.norm(places - box.pivot(side), axis=1))])
