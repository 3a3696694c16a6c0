"""The cup and the beans as MJCF."""

import math
from collections.abc import Sequence
from typing import NamedTuple

from lapsim_ros.core.types.basics import Point
from lapsim_ros.sim.mjcf import numbers, torus_mesh

WALL = 0.001  # m; the cup's thickness

_STAVES = 20  # boxes that make up the cup's wall, since MuJoCo fills in every mesh
_BEAN_MASS = 0.001  # kg; the contacts are tuned for this


class Sizes(NamedTuple):
    """One level's beans and cup, in metres."""

    beans: int
    bean_radius: float
    bean_length: float
    cup_radius: float  # inside
    cup_height: float


def cup_and_beans(sizes: Sizes, cup: Point, beans: Sequence[tuple[Point, float]]) -> str:
    """Return a cup that stands at a point, and each bean at its place and heading in degrees."""
    radius = sizes.cup_radius + WALL / 2
    half = (WALL / 2, (radius + WALL / 2) * math.tan(math.pi / _STAVES), sizes.cup_height / 2)
    staves = "".join(
        f'<frame euler="0 0 {360 * stave / _STAVES}"><geom name="cup_{stave}" class="cup" '
        f'type="box" pos="{radius} 0 {sizes.cup_height / 2}" size="{numbers(half)}"/></frame>'
        for stave in range(_STAVES)
    )
    end = sizes.bean_length / 2 - sizes.bean_radius
    # The damping stands in for rolling resistance.
    bodies = "".join(
        f"""
        <body name="bean_{index}" pos="{numbers(place)}" euler="0 0 {heading}">
          <joint type="free" damping="5e-7"/>
          <geom name="bean_{index}" class="bean" size="{sizes.bean_radius}"
                fromto="{-end} 0 0 {end} 0 0"/>
        </body>"""
        for index, (place, heading) in enumerate(beans)
    )
    return f"""
    <mujoco model="beans">
      <default>
        <default class="cup"><geom friction=".2" rgba=".2 .7 .55 .3"/></default>
        <default class="bean">
          <geom type="capsule" mass="{_BEAN_MASS}" friction="1 .001" rgba=".62 .12 .14 1"/>
        </default>
      </default>
      <asset>{torus_mesh("rim", radius, 0.75 * WALL)}</asset>
      <worldbody>
        <frame pos="{numbers(cup)}">{staves}
          <geom name="rim" class="visual" type="mesh" mesh="rim" pos="0 0 {sizes.cup_height}"
                rgba=".15 .55 .42 1"/>
        </frame>{bodies}
      </worldbody>
    </mujoco>"""
