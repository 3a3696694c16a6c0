"""A tool among particles: solid to them, and able to hold one."""

import math

import numpy as np

from lapsim_ros.core.geometry.kinematics import tool_points
from lapsim_ros.core.types.basics import Joints, Side
from lapsim_ros.core.types.description import Description
from lapsim_ros.core.types.model import Tool, with_tools
from lapsim_ros.core.types.scene import JAW_CLOSED, JAW_OPEN
from lapsim_ros.exercises.deformable.instruments import GRASPING
from lapsim_ros.exercises.deformable.particles import Indices, Kind, Particles
from lapsim_ros.sim.mechanics import Drive

_FRICTION = 0.1  # With more, wraps of thread jam on a shaft.
_GRIP_COMPLIANCE = 1 / 3000  # m/N
_DRAWING_IN = 0.04  # m/s at which the grasp aid brings a particle between the jaws


class ToolBody:
    """Follows a tool's pose exactly. Nothing that it touches pushes it back.

    Attributes:
        points: The tool's points in this step.
        pivot, contact, jaw_ends: The particles at its trocar, between its jaws and at their ends.
        solids: The links that are its shaft and its two jaws.
        opening: The 0..1 jaw command.
        closes, opens: Whether the jaws have closed, or opened again, in this very step.
        grasps: Whether empty jaws have closed in this step, from ajar if need be.
        holding: The name of what it holds; empty for nothing.
        particle: The particle that it holds, if it holds one.
    """

    def __init__(
        self, particles: Particles, box: Description, side: Side, tool: Tool, pose: Joints
    ) -> None:
        self.side, self.pose = side, pose
        self.kind = Kind.LEFT_TOOL if side is Side.LEFT else Kind.RIGHT_TOOL
        self.opening = box.to_fractions(pose).jaw
        self.is_closed = self.closes = self.opens = self.grasps = False
        self.holding = ""
        self.particle: int | None = None
        self._particles, self.box = particles, box
        self._own = own = particles.add([box.pivot(side)] * 7)
        self.pivot, self.jaw_ends, self.contact = int(own[0]), own[4:6], int(own[6])
        solid = {"kind": self.kind, "meets": Kind.ALL & ~(Kind.LEFT_TOOL | Kind.RIGHT_TOOL)}
        self.solids = particles.link(
            own[[0, 2, 3]], own[[1, 4, 5]], strength=0.0, friction=_FRICTION, **solid
        )
        (self._grip,) = particles.link(own[6], own[6], strength=0.0, compliance=_GRIP_COMPLIANCE)
        self.mount(tool)

    @property
    def can_grasp(self) -> bool:
        """Whether it is an empty instrument for grasping."""
        return self.tool.name in GRASPING and not self.holding

    @property
    def twist(self) -> float:
        """The radians by which it is rolled from its neutral pose."""
        return self.pose.roll - self.box.neutral(self.side).roll

    @property
    def pull(self) -> float:
        """The force in newtons on the particle that it holds."""
        return abs(float(self._particles.links["tension"][self._grip]))

    @property
    def slip(self) -> float:
        """The metres by which the particle that it holds has been dragged out of the jaws."""
        link, positions = self._particles.links[self._grip], self._particles.positions
        return math.dist(positions[link["a"]], positions[link["b"]]) - float(link["length"])

    def mount(self, tool: Tool) -> None:
        """Put another instrument on the shaft."""
        self.tool = tool
        self.box = with_tools(self.box, (tool, tool))[self.side]
        radii = (self.box.shaft_radius, tool.jaw_radius, tool.jaw_radius)
        self._particles.links["radius"][self.solids] = radii
        self._aim(self.pose)
        self._particles.put(self._own, self._particles.goals[self._own])

    def drive(self, drive: Drive, seconds: float) -> None:
        """Head for a pose during the coming step. Jaws that open let go."""
        self._aim(drive.pose)
        self.grasps = drive.opening <= JAW_CLOSED < self.opening and self.can_grasp
        self.opening = drive.opening
        self.closes = not self.is_closed and drive.opening <= JAW_CLOSED
        self.opens = self.is_closed and drive.opening >= JAW_OPEN
        self.is_closed ^= self.closes or self.opens
        if self.opens:
            self.let_go()
        lengths = self._particles.links["length"]
        lengths[self._grip] = max(lengths[self._grip] - _DRAWING_IN * seconds, 0.0)

    def nearest(self, candidates: Indices) -> tuple[int, float]:
        """Return which of some particles is nearest to the point between the jaws, and how near."""
        gaps = np.linalg.norm(self._particles.positions[candidates] - self.points.contact, axis=1)
        return int(candidates[gaps.argmin()]), float(gaps.min())

    def take(self, name: str, particle: int, strength: float) -> None:
        """Hold a particle of something, with at most `strength` newtons."""
        self.holding, self.particle = name, particle
        link = self._particles.links[self._grip]
        link["b"], link["strength"] = particle, strength
        link["length"] = math.dist(self._particles.positions[particle], self.points.contact)

    def let_go(self) -> None:
        """Hold nothing."""
        self.holding, self.particle = "", None
        link = self._particles.links[self._grip]
        link["strength"] = link["tension"] = 0.0

    def _aim(self, pose: Joints) -> None:
        self.pose = pose
        self.points = points = tool_points(self.box, self.side, pose)
        moving = (points.tip, *points.hinges, *points.jaw_ends, points.contact)
        self._particles.goals[self._own[1:]] = moving
