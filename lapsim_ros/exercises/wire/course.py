"""The wire's shape, and the wire and its ring as MJCF."""

import bisect
import itertools
import math
from collections.abc import Sequence
from typing import NamedTuple

import numpy as np

from lapsim_ros.core import palette
from lapsim_ros.core.geometry.kinematics import along
from lapsim_ros.core.geometry.view import dot
from lapsim_ros.core.types.basics import Point
from lapsim_ros.sim.mjcf import numbers, torus_capsules, torus_mesh

WIRE_RADIUS = 0.0007  # m
TUBE_RADIUS = 0.001  # m; of the ring
SEGMENTS = 40

_RING_MASS = 0.001  # kg
_OVERHANG = 0.006  # m of straight wire beyond each end of the course, up to its post


class Spot(NamedTuple):
    """A place on the wire, and the wire's heading there in radians from x, seen from above."""

    position: Point
    heading: float


class Course:
    """A line of `SEGMENTS` straight pieces. A distance is in metres along it from its left end."""

    def __init__(self, corners: Sequence[Point]) -> None:
        self.corners = corners
        lengths = itertools.starmap(math.dist, itertools.pairwise(corners))
        self.distances = [0.0, *itertools.accumulate(lengths)]
        self.length = self.distances[-1]
        self._ways = [along(end, start, -1.0) for start, end in itertools.pairwise(corners)]

    def at(self, distance: float) -> Spot:
        """Return the spot at a distance."""
        piece = min(max(bisect.bisect(self.distances, distance) - 1, 0), SEGMENTS - 1)
        start, way = self.corners[piece], self._ways[piece]
        share = (distance - self.distances[piece]) / math.hypot(*way)
        return Spot(along(start, way, share), math.atan2(way.y, way.x))

    def locate(self, point: Point) -> tuple[float, float]:
        """Return the distance of the spot that is nearest to a point, and the gap to it."""
        found = []
        for start, way, distance in zip(self.corners, self._ways, self.distances, strict=False):
            share = min(max(dot(along(point, start, -1.0), way) / dot(way, way), 0.0), 1.0)
            found.append(
                (math.dist(along(start, way, share), point), distance + share * math.hypot(*way))
            )
        gap, distance = min(found)
        return distance, gap


def meander(middle: Point, span: float, waves: int, bend: float, rise: float) -> Course:
    """Return a course along x whose heading swings by `bend` radians, and its height by `rise`."""
    shares = np.linspace(0.0, 1.0, SEGMENTS + 1)
    headings = bend * np.sin(math.tau * waves * (shares[:-1] + shares[1:]) / 2)
    flat = np.cumsum([(0.0, 0.0), *zip(np.cos(headings), np.sin(headings), strict=True)], axis=0)
    flat = (flat - (flat.min(axis=0) + flat.max(axis=0)) / 2) * span / flat[-1, 0]
    corners = np.column_stack([flat, rise * np.cos(math.tau * shares)]) + middle
    # Rounded, since processors differ in the last digit and each node works this out for itself.
    return Course([Point(*corner) for corner in corners.round(7).tolist()])


def wire_and_ring(course: Course, ring_radius: float, board: float) -> str:
    """Return the wire on two posts that stand at height `board`, with the ring at its left end."""
    first, last = course.corners[0], course.corners[-1]
    pieces = {f"wire_{n}": ends for n, ends in enumerate(itertools.pairwise(course.corners))}
    for number, (end, outward) in enumerate(((first, -_OVERHANG), (last, _OVERHANG))):
        top = end._replace(x=end.x + outward)
        pieces[f"overhang_{number}"] = end, top
        pieces[f"post_{number}"] = top, top._replace(z=board)
        # A bar across each end keeps the ring from sliding down the post.
        bar = (top._replace(y=top.y + way * (ring_radius + TUBE_RADIUS)) for way in (-1, 1))
        pieces[f"bar_{number}"] = next(bar), next(bar)
    wire = "".join(
        f'<geom name="{name}" class="wire" fromto="{numbers((*start, *end))}"/>'
        for name, (start, end) in pieces.items()
    )
    hanging = first._replace(z=first.z - (ring_radius - TUBE_RADIUS - 1.2 * WIRE_RADIUS))
    return f"""
    <mujoco model="wire">
      <default>
        <default class="wire">
          <geom type="capsule" size="{WIRE_RADIUS}" friction=".3"
                rgba="{numbers(palette.fractions(palette.LINE))}"/>
        </default>
      </default>
      <asset>{torus_mesh("ring", ring_radius, TUBE_RADIUS)}</asset>
      <worldbody>{wire}
        <body name="ring" pos="{numbers(hanging)}" euler="0 90 0">
          <joint type="free" damping="2e-6"/>{torus_capsules(ring_radius, TUBE_RADIUS, _RING_MASS)}
          <geom name="ring" class="visual" type="mesh" mesh="ring"
                rgba="{numbers(palette.fractions(palette.object_colour(0)))}"/>
        </body>
      </worldbody>
    </mujoco>"""
