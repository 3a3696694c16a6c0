"""Thread: a chain of particles that collides with itself, and can be grasped and cut."""

from collections.abc import Iterable

import numpy as np

from lapsim_ros.core.geometry.shapes import Points
from lapsim_ros.exercises.deformable.particles import Indices, Kind, Medium, Particles
from lapsim_ros.exercises.deformable.tool_body import ToolBody

THREAD = "thread"
LINK_LENGTH = 0.001  # m
RADIUS = 0.0004  # m
MEDIUM = Medium(gravity=0.5, damping=15.0, substeps=8)
# N that a tool can pull with. Several times more would drag one strand through another.
MOST_TENSION = 0.9

_MASS = 0.0002  # kg for each particle; real thread is too light to be stiff at this time step
_FRICTION = 0.25  # With twice as much, a double throw jams.
_STIFFNESS = 0.1
_DAMPING = 0.3  # Without it, a tight knot shakes until its strands pass through each other.
_ELASTIC_KINK = LINK_LENGTH**2 / 0.008  # m; bends below this radius stay, or throws spring open
_IN_THE_JAWS = 3  # links to either side of a grip, which the jaws do not push away
SLIPS_OUT = 0.012  # m by which an overloaded grip gives, before it is lost


class Thread:
    """A thread among particles.

    Attributes:
        own, links: The indices of its particles, and of the links between them.
        cuts: The links that have been cut, counted from its start.
    """

    def __init__(self, particles: Particles, points: Points, floor: float) -> None:
        """`points` are a link's length apart, and `floor` is the height of what it lies on."""
        self._particles = particles
        self.own = own = particles.add(points, _MASS, floor + RADIUS)
        solid = {"radius": RADIUS, "friction": _FRICTION, "kind": Kind.THREAD, "meets": Kind.ALL}
        self.links = particles.link(own[:-1], own[1:], length=LINK_LENGTH, **solid)
        self.bends = particles.stiffen(own, _STIFFNESS, _ELASTIC_KINK)
        particles.bends["damping"][self.bends] = _DAMPING
        self.cuts: list[int] = []

    @property
    def points(self) -> Points:
        """Where its particles are."""
        return self._particles.positions[self.own]

    def grasp(self, tool: ToolBody, reach: float, part: slice = slice(None)) -> bool:
        """Let a tool take the nearest place on a part of it, and tell whether that was in reach."""
        particle, gap = tool.nearest(self.own[part])
        if gap < reach:
            tool.take(THREAD, particle, MOST_TENSION)
        return gap < reach

    def follow_grips(self, tools: Iterable[ToolBody], meets: Indices) -> None:
        """Let an overloaded grip go, and have each link meet these kinds, except its holder."""
        for tool in tools:
            if tool.holding == THREAD and tool.particle is not None:
                at = tool.particle - int(self.own[0])
                meets[max(at - _IN_THE_JAWS, 0) : at + _IN_THE_JAWS] &= ~int(tool.kind)
                if tool.slip > SLIPS_OUT:
                    tool.let_go()
        self._particles.links["meets"][self.links] = meets

    def snip(self, tool: ToolBody, reach: float) -> None:
        """Cut the link that is nearest to the point between some blades, if it is in reach."""
        points = self.points
        gaps = np.linalg.norm((points[:-1] + points[1:]) / 2 - tool.points.contact, axis=1)
        gaps[self.cuts] = np.inf
        if gaps[at := int(gaps.argmin())] < reach:
            self.cuts.append(at)
            link = self._particles.links[self.links[at]]
            link["strength"] = link["tension"] = link["kind"] = 0
            self._particles.bends["stiffness"][self.bends[max(at - 1, 0) : at + 1]] = 0.0
