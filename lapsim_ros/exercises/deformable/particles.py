"""Particles and the constraints between them, of which cloth, thread and tools are all made."""

import math
from enum import IntFlag
from typing import Any, NamedTuple

import numpy as np
from numpy.typing import ArrayLike, NDArray

from lapsim_ros.core.geometry.shapes import Points
from lapsim_ros.sim.inputs import TIMESTEP

Indices = NDArray[np.int64]
Records = NDArray[Any]

PARTICLE = np.dtype(
    [
        ("inverse_mass", "f8"),  # 1/kg; with 0 it goes to its goal, whatever pulls at it
        ("gravity", "f8", 3),  # m/s²; the medium's, unless it is changed
        ("floor", "f8"),  # m; the least z
    ]
)
LINK = np.dtype(
    [
        ("a", "i8"),
        ("b", "i8"),
        ("offset", "f8", 3),  # m from a to where the link begins
        ("length", "f8"),  # m
        ("compliance", "f8"),  # m/N
        ("strength", "f8"),  # N at which it gives way; with 0 it holds nothing
        ("is_stop", "i8"),  # with 1 it only keeps its particles from coming nearer
        ("tension", "f8"),  # N, as measured
        ("radius", "f8"),  # m
        ("friction", "f8"),
        ("kind", "i8"),  # one `Kind`; with 0 it is not solid
        ("meets", "i8"),  # the kinds that it collides with, if they collide with it too
    ]
)
BEND = np.dtype(
    [
        ("middle", "i8"),  # a particle
        ("stride", "i8"),  # from its index to that of each neighbour
        ("stiffness", "f8"),  # 0..1: the share of a kink that one substep removes
        ("damping", "f8"),  # 0..1: likewise, the share of a kink's change
        ("elastic", "f8"),  # m of kink that spring back; the rest stays
        ("kept", "f8"),  # m of kink that have stayed
    ]
)
EYELET = np.dtype(
    [
        ("particle", "i8"),  # the eyelet itself; -1 while no strand runs through it
        ("at", "f8"),  # where on the strand: a link's index, and the share of the way along it
        ("low", "f8"),  # the range of `at`, which must leave a link of the strand on either side
        ("high", "f8"),
        ("friction", "f8"),  # N of difference in tension, above which the strand slides
        ("strength", "f8"),  # N at which it gives way
    ]
)


class Kind(IntFlag):
    """What a solid link is part of."""

    NONE = 0
    LEFT_TOOL = 1
    RIGHT_TOOL = 2
    THREAD = 4
    NEEDLE = 8
    TISSUE = 16
    ALL = 31


class Medium(NamedTuple):
    """How particles move when nothing holds them, and how finely that is followed."""

    gravity: float  # m/s²; less than the earth's, since masses are inflated for stiffness
    damping: float  # 1/s
    substeps: int  # in one physics step


class Particles:
    """One attempt's particles and constraints, as arrays that may be changed between steps.

    Attributes:
        positions: Shape (n, 3), in metres.
        goals: Where the particles that have no inverse mass arrive during the next step.
        properties: A `PARTICLE` for each.
        links: Each keeps two particles at a distance. A solid one is a capsule between them.
        bends: Each keeps three particles in line.
        eyelets: Each holds a strand to a particle, and lets it slide through.
    """

    def __init__(self, medium: Medium) -> None:
        self._medium = medium
        self.positions: Points = np.empty((0, 3))
        self.velocities: Points = np.empty((0, 3))
        self.goals: Points = np.empty((0, 3))
        self.properties: Records = np.empty(0, PARTICLE)
        self.links: Records = np.empty(0, LINK)
        self.bends: Records = np.empty(0, BEND)
        self.eyelets: Records = np.empty(0, EYELET)

    def add(self, points: ArrayLike, mass: float = math.inf, floor: float = -math.inf) -> Indices:
        """Add particles, and return their indices. Without a mass they stay at their goals."""
        new, first = np.reshape(points, (-1, 3)), len(self.positions)
        self.positions = np.vstack([self.positions, new])
        self.goals = np.vstack([self.goals, new])
        self.velocities = np.vstack([self.velocities, np.zeros(new.shape)])
        gravity = (0.0, 0.0, -self._medium.gravity)
        properties = {"inverse_mass": 1 / mass, "gravity": gravity, "floor": floor}
        self.properties = np.append(self.properties, _records(PARTICLE, len(new), **properties))
        return np.arange(first, len(self.positions))

    def link(self, a: ArrayLike, b: ArrayLike, **fields: Any) -> Indices:
        """Link particles pair by pair, and return the links' indices.

        They are rigid, unbreakable, not solid and as long as now, unless `fields` say otherwise.
        Solid links that are at most two apart in this order never collide.
        """
        a, b = np.broadcast_arrays(np.ravel(a), np.ravel(b))
        length = np.linalg.norm(self.positions[a] - self.positions[b], axis=1)
        usual = {"a": a, "b": b, "length": length, "strength": math.inf}
        self.links = np.append(self.links, _records(LINK, len(a), **usual | fields))
        return np.arange(len(self.links) - len(a), len(self.links))

    def stiffen(self, chain: Indices, stiffness: float, elastic: float = math.inf) -> Indices:
        """Make evenly numbered particles resist bending, and return the bends' indices."""
        places, first = {"middle": chain[1:-1], "stride": np.diff(chain)[1:]}, len(self.bends)
        new = _records(BEND, len(chain[1:-1]), stiffness=stiffness, elastic=elastic, **places)
        self.bends = np.append(self.bends, new)
        return np.arange(first, len(self.bends))

    def add_eyelet(self, friction: float, strength: float = 4.0) -> int:
        """Add an eyelet with no strand in it yet, and return its index."""
        new = _records(EYELET, 1, particle=-1, friction=friction, strength=strength)
        self.eyelets = np.append(self.eyelets, new)
        return len(self.eyelets) - 1

    def put(self, particles: ArrayLike, points: ArrayLike) -> None:
        """Put particles somewhere at once, and at rest."""
        indices = np.asarray(particles)
        self.positions[indices] = self.goals[indices] = points
        self.velocities[indices] = 0.0

    def advance(self, physics_steps: int) -> None:
        """Simulate so many physics steps."""
        from lapsim_ros.exercises.deformable import solver

        motion = (self.positions, self.velocities, self.goals)
        records = (self.properties, self.links, self.bends, self.eyelets)
        _, damping, substeps = self._medium
        solver.advance(*motion, *records, physics_steps, TIMESTEP, damping, substeps)


def _records(dtype: np.dtype[Any], count: int, **fields: Any) -> Records:
    records = np.zeros(count, dtype)
    for name, value in fields.items():
        records[name] = value
    return records
