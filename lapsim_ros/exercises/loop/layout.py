"""The appendage and the loop as an attempt begins, and how they are drawn."""

import math
import random
from collections.abc import Iterator

import numpy as np

from lapsim_ros.core.geometry.kinematics import shaft_direction, tip_point
from lapsim_ros.core.geometry.shapes import Points
from lapsim_ros.core.types.basics import Joints, Point, Side
from lapsim_ros.core.types.description import Description
from lapsim_ros.core.types.model import DeformableModel
from lapsim_ros.exercises.deformable.exercise import model_of, spots, strand
from lapsim_ros.exercises.deformable.instruments import LOOP_APPLICATOR
from lapsim_ros.sim.mjcf import numbers

APPENDAGE, MARK, THREAD, KNOT, GUIDE = "appendage", "mark", "thread", "knot", "guide"

FOAM_RADIUS, FOAM_LINK = 0.003, 0.003  # m
THREAD_RADIUS, THREAD_LINK = 0.0004, 0.00125  # m
OPEN_LINKS, ALL_LINKS = 64, 112  # of thread: in the open loop, and altogether
OPEN_RADIUS = OPEN_LINKS * THREAD_LINK / math.tau
GIRTH = math.tau * (FOAM_RADIUS + THREAD_RADIUS)  # m of thread in a loop with no slack
RING_POINTS = 12
SCISSORS_REACH = 0.005  # m from the middle of the blades, within which they cut the thread

_UPRIGHT_LINKS, _DROOPING_LINKS = 8, 13
_STUMP = 5  # particles that stand firm under the part that droops
_INK = (0.05, 0.05, 0.05, 1)
_VIOLET = (0.3, 0.12, 0.75, 1)
_DROOP = math.radians(30)  # at each joint above the stump
_MOST_DROOP = math.radians(105)
_MARK = (0.008, 0.010)  # m above the board
_SHIFT = 0.003  # m by which a seed moves the appendage
_TURN = math.radians(20)  # and the way that it droops
_ANGLES = np.arange(RING_POINTS) * math.tau / RING_POINTS
_RING = np.column_stack([np.cos(_ANGLES), np.sin(_ANGLES)])


class Layout:
    """The appendage of one attempt.

    Attributes:
        base: Where it stands on the board.
        mark: The metres along it from there to the mark.
        stump: How many of its particles stand firm, counted from the base.
        points: Its particles at rest.
    """

    def __init__(self, middle: Point, chance: random.Random, *, droops: bool) -> None:
        self.base = np.add(middle, (*(chance.uniform(-_SHIFT, _SHIFT) for _ in "xy"), 0.0))
        self.mark, self.droops = chance.uniform(*_MARK), droops
        heading = chance.uniform(-_TURN, _TURN)
        links = _DROOPING_LINKS if droops else _UPRIGHT_LINKS
        self.stump = _STUMP if droops else links + 1
        leans = np.clip((np.arange(links) + 2 - self.stump) * _DROOP, 0.0, _MOST_DROOP)
        leftwards = (-math.cos(heading), -math.sin(heading), 0.0)
        ways = np.outer(np.sin(leans), leftwards) + np.outer(np.cos(leans), (0, 0, 1))
        self.points = self.base + FOAM_LINK * np.vstack([(0, 0, 0), ways.cumsum(axis=0)])
        self.length = FOAM_LINK * links

    def mark_on(self, appendage: Points) -> Points:
        """Return the ring of ink, half sunk into the foam."""
        return ring_round(appendage, self.mark, FOAM_RADIUS - 0.0002)

    def fixtures(self) -> str:
        """Return the foam that the appendage grows from, as MJCF."""
        return (
            f'<geom name="organ" type="cylinder" class="visual" pos="{numbers(self.base)}" '
            'size="0.012 0.0015" rgba="0.78 0.36 0.36 1"/>'
        )

    def models(self, box: Description) -> Iterator[DeformableModel]:
        """Yield the appendage with its mark, and the thread with its knot and guide."""
        yield strand(APPENDAGE, self.points, FOAM_RADIUS, (1.0, 0.74, 0.68, 1))
        ring = [(i, (i + 1) % RING_POINTS) for i in range(RING_POINTS)]
        mark = self.mark_on(self.points)
        yield model_of(MARK, mark, ring, 0.0006, _INK)
        thread = open_thread(box, box.neutral(Side.RIGHT))
        yield strand(THREAD, thread, THREAD_RADIUS, _VIOLET)
        yield spots(KNOT, thread[:1], 0.001, _VIOLET)
        yield spots(GUIDE, mark, 0.0006, (1.0, 0.8, 0.1, 1))


def rod_end(box: Description, pose: Joints) -> Points:
    """Return where the thread leaves the applicator."""
    tip = tip_point(box, Side.RIGHT, pose)
    return np.asarray(tip + LOOP_APPLICATOR.jaw_length * np.array(shaft_direction(pose)))


def level_loop(knot: Points, links: float, at: Points) -> Points:
    """Return places so many links along a level, round loop that lies to the left of its knot."""
    angles, radius = math.tau * at / links, links * THREAD_LINK / math.tau
    return np.asarray(
        knot + radius * np.column_stack([np.cos(angles) - 1, np.sin(angles), 0 * angles])
    )


def open_thread(box: Description, pose: Joints) -> Points:
    """Return the thread from the knot, round the open loop, through the knot and up the rod."""
    way = THREAD_LINK * np.array(shaft_direction(pose))
    knot = rod_end(box, pose) + way
    loop = level_loop(knot, OPEN_LINKS, np.arange(OPEN_LINKS, dtype=float))
    return np.vstack([loop, knot - np.outer(np.arange(ALL_LINKS - OPEN_LINKS + 1), way)])


def place_along(chain: Points, at: float) -> Points:
    """Return the point of a chain that is `at` links along it."""
    link = min(int(at), len(chain) - 2)
    return np.asarray(chain[link] + (at - link) * (chain[link + 1] - chain[link]))


def ring_round(appendage: Points, distance: float, radius: float) -> Points:
    """Return a ring round the appendage, so many metres along it."""
    at = distance / FOAM_LINK
    link = min(int(at), len(appendage) - 2)
    x, y, z = (appendage[link + 1] - appendage[link]).tolist()
    across = np.array([(z, 0.0, -x), (-x * y, x * x + z * z, -y * z)])
    across /= np.maximum(np.sqrt((across * across).sum(axis=1, keepdims=True)), 1e-30)
    return np.asarray(place_along(appendage, at) + radius * _RING @ across)
