"""The mechanics of tying inside the box, with the aids that stand in for a wrist and for touch."""

import numpy as np

from lapsim_ros.core.geometry.kinematics import shaft_direction
from lapsim_ros.exercises.deformable.thread import LINK_LENGTH, MEDIUM
from lapsim_ros.exercises.deformable.tool_body import ToolBody
from lapsim_ros.exercises.suturing.knot import wraps_on
from lapsim_ros.exercises.suturing.suture_mechanics import SutureMechanics

_TAUT = 0.2  # N
_TAIL_END = round(0.016 / LINK_LENGTH)  # particles
_DRIFT = 0.6  # m/s²
_WRAPPED = 0.5  # turns


class TyingMechanics(SutureMechanics):
    """A suture whose throws are wrapped round one tool with the other."""

    def act(self, seconds: float) -> None:
        """Let the slack drift back along the empty tool, or its weight would shed each wrap."""
        super().act(seconds)
        gravity = np.tile((0.0, 0.0, -MEDIUM.gravity), (len(self.thread.own), 1))
        if self.needle.is_tying and self.needle.holders:
            other = self.tools[self.needle.holders[0].side.other]
            if other.can_grasp:
                long_end = int(self.particles.eyelets["at"][self.eyelets[1]]) - self.thread.links[0]
                gravity[:long_end] -= _DRIFT * np.array(shaft_direction(other.pose))
        self.particles.properties["gravity"][self.thread.own] = gravity

    def is_tightened(self) -> bool:
        """Tell whether both tools pull."""
        return all(self.pull(tool) > _TAUT for tool in self.tools.values())

    def grasp(self, tool: ToolBody) -> None:
        """With the thread round it, a tool takes the tail before the needle, and never a wrap."""
        shaft, reach = np.array(shaft_direction(tool.pose)), self.sewing.handling.reach
        if wraps_on(self.thread.points, np.array(tool.points.contact), shaft) < _WRAPPED:
            super().grasp(tool)
        elif not self.thread.grasp(tool, reach, slice(-_TAIL_END, None)):
            self.grasp_needle(tool)
