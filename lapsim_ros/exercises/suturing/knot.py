"""Read the knot on a stitch from the thread's shape: its throws, and how slack they are."""

import itertools
import math
from collections.abc import Sequence
from typing import NamedTuple

import numpy as np

from lapsim_ros.core.geometry.shapes import Points
from lapsim_ros.core.types.objects import ObjectStates
from lapsim_ros.exercises.deformable.knots import Knot, core_of, knot_of
from lapsim_ros.exercises.deformable.reading import points_of, state_of
from lapsim_ros.exercises.deformable.thread import LINK_LENGTH, THREAD
from lapsim_ros.exercises.suturing.holes import stitches

NEAR = 0.012  # m from the stitch, within which a throw is part of its knot
# The metres of thread in a knot that has been pulled tight and let go, besides twice the stitch's
# width: for its first throw, for each further one, and for each further turn of a throw.
_FIRST_THROW, _FURTHER_THROW, _FURTHER_TURN = 0.007, 0.01, 0.005


class Throw(NamedTuple):
    """One throw: how many turns it has, and its hand, 1 or -1."""

    turns: int
    hand: int

    @property
    def knot(self) -> Knot:
        """Its invariants, which are those of a torus knot with 2 * turns + 1 crossings."""
        n = self.turns
        return Knot(n * (n + 1) // 2, self.hand * n * (n + 1) * (2 * n + 1) // 6)


_THROWS = [Throw(turns, hand) for turns in (1, 2, 3) for hand in (1, -1)]


class Tie(NamedTuple):
    """The knot at a stitch, the metres of thread in it, and the stitch's width."""

    knot: Knot
    length: float
    width: float

    def slack(self, throws: Sequence[Throw]) -> float:
        """Return by how many metres the knotted part is longer than those throws are when tight."""
        tight = 2 * self.width + _FIRST_THROW + _FURTHER_THROW * (len(throws) - 1)
        tight += _FURTHER_TURN * sum(throw.turns - 1 for throw in throws)
        return max(self.length - tight, 0.0)


def read_tie(objects: ObjectStates) -> Tie:
    """Return what is tied at a stitch that the thread runs through."""
    points, holes = points_of(objects, THREAD), stitches(objects)[0].torn_to
    centre, inside = holes.mean(axis=0), in_the_drain(objects)
    is_near = np.linalg.norm(points - centre, axis=1) < NEAR
    joined = is_near[:-1] & is_near[1:]
    joined[list(state_of(objects, THREAD).cut_links)] = False
    first = max(np.flatnonzero(~joined[:inside]).tolist(), default=-1) + 1
    last = inside + min(np.flatnonzero(~joined[inside:]), default=len(joined) - inside)
    piece, width = points[first : last + 1], math.dist(*holes)
    if len(piece) < 3 or (knot := knot_of(piece, centre)) == Knot():
        return Tie(Knot(), 0.0, width)
    return Tie(knot, LINK_LENGTH * (len(piece[core_of(piece, centre, inside - first)]) - 1), width)


def in_the_drain(objects: ObjectStates) -> int:
    """Return the particle of the thread that is under the slit, midway between the holes."""
    under = stitches(objects)[0].torn_to.mean(axis=0) - (0.0, 0.0, 0.0015)
    return int(np.linalg.norm(points_of(objects, THREAD) - under, axis=1).argmin())


def tail_length(objects: ObjectStates) -> float:
    """Return the metres of thread from under the slit to its free end."""
    return LINK_LENGTH * (len(points_of(objects, THREAD)) - 1 - in_the_drain(objects))


def throws_of(knot: Knot, earlier: Sequence[Throw]) -> list[Throw] | None:
    """Return the throws that make a knot, keeping all of the earlier ones that can be kept.

    The invariants tell only their sum, so the order comes from seeing them added one by one.
    None means a tangle that no throws make.
    """
    for kept, added in itertools.product(range(len(earlier), -1, -1), range(3)):
        for new in itertools.combinations_with_replacement(_THROWS, added):
            throws = [*earlier[:kept], *new]
            if np.array_equal(np.sum([(0, 0), *(throw.knot for throw in throws)], axis=0), knot):
                return throws
    return None


def wraps_on(thread: Points, jaw_ends: Points, shaft: Points) -> float:
    """Return how many turns a thread makes round a tool, whose shaft runs along a unit vector."""
    offsets = thread - jaw_ends
    ahead = offsets @ shaft
    across = offsets - np.outer(ahead, shaft)
    is_on = (ahead < 0) & (np.linalg.norm(across, axis=1) < 0.008)
    before, after = across[:-1], across[1:]
    angles = np.arctan2(np.cross(before, after) @ shaft, np.sum(before * after, axis=1))
    return abs(float(angles[is_on[:-1] & is_on[1:]].sum())) / math.tau
