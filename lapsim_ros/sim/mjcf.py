"""Pieces of MJCF that several models share."""

import math
from collections.abc import Iterable, Sequence

from lapsim_ros.core.geometry.view import WORKING_LENGTH
from lapsim_ros.core.types.basics import Joints, Quaternion, Side
from lapsim_ros.core.types.description import Description

TOOL_COORDINATES = 6  # yaw, pitch, insertion, roll, and each jaw's half of the opening
JAWS = ("jaw_a", "jaw_b")  # on the tool's -x and +x side

_TORUS_SIDES = 20
_TORUS_CAPSULES = 12
_TOOL_MASS = 0.02  # kg
_JAW_MASS = 0.0005  # kg
_JAW_SLACK = 1.0  # degrees to each end stop, so that jaws at rest cost the solver nothing


def numbers(values: Iterable[float]) -> str:
    """Write numbers as an attribute, at full precision."""
    return " ".join(repr(float(value)) for value in values)


def coordinates(pose: Joints) -> tuple[float, ...]:
    """Return a tool's part of `qpos`."""
    return (pose.yaw, pose.pitch, pose.insertion, pose.roll, pose.jaw / 2, pose.jaw / 2)


def scalar_first(rotation: Quaternion) -> tuple[float, float, float, float]:
    """Return a quaternion in MuJoCo's order."""
    return (rotation.w, rotation.x, rotation.y, rotation.z)


def scalar_last(values: Sequence[float]) -> Quaternion:
    """Return a quaternion that is given in MuJoCo's order."""
    return Quaternion(values[1], values[2], values[3], values[0])


def tool_body(description: Description, side: Side, name: str, collides: str = "") -> str:
    """Return a tool whose frame is at its tip. The model defines the default classes.

    `collides` holds further attributes for each geom.
    """
    shaft = description.shaft_radius
    end_stops = numbers((-_JAW_SLACK, math.degrees(description.high.jaw / 2) + _JAW_SLACK))
    jaws = "".join(
        f"""
        <body name="{name}_{jaw}" pos="{sign * description.hinge_offset} 0 0" gravcomp="1">
          <inertial pos="0 0 0" mass="{_JAW_MASS}" diaginertia="1e-8 1e-8 1e-8"/>
          <joint name="{name}_{jaw}" class="jaw" axis="0 {-sign} 0" range="{end_stops}"/>
          <geom name="{name}_{jaw}" class="jaw" type="capsule" size="{description.jaw_radius}"
                fromto="0 0 0 0 0 {-description.jaw_length}" {collides}/>
        </body>"""
        for jaw, sign in zip(JAWS, (-1, 1), strict=True)
    )
    return f"""
      <body name="{name}" pos="{numbers(description.pivot(side))}" gravcomp="1">
        <inertial pos="0 0 0" mass="{_TOOL_MASS}" diaginertia="1e-6 1e-6 1e-7"/>
        <joint name="{name}_yaw" class="swing" axis="0 1 0"/>
        <joint name="{name}_pitch" class="swing" axis="1 0 0"/>
        <joint name="{name}_insertion" class="insertion" type="slide" axis="0 0 -1"/>
        <joint name="{name}_roll" class="roll" axis="0 0 1"/>
        <geom name="{name}_neck" class="shaft" type="capsule" size="{shaft}"
              fromto="0 0 0 0 0 {WORKING_LENGTH}" {collides}/>
        <geom name="{name}_shaft" class="shaft" type="capsule" size="{shaft}"
              fromto="0 0 {WORKING_LENGTH} 0 0 {description.high.insertion}" {collides}/>
        {jaws}
      </body>"""


def torus_mesh(name: str, radius: float, tube_radius: float) -> str:
    """Return the asset that shows a torus about z. `radius` is to the middle of its tube."""
    return (
        f'<mesh name="{name}" builtin="supertorus" scale="{numbers([radius] * 3)}" '
        f'params="{_TORUS_SIDES} {tube_radius / radius} 1 1"/>'
    )


def torus_capsules(radius: float, tube_radius: float, mass: float) -> str:
    """Return the hidden geoms that give that torus a hole, since MuJoCo fills in every mesh."""
    # Corners just outside the circle put the middles of the sides as far inside it.
    radius = 2 * radius / (1 + math.cos(math.pi / _TORUS_CAPSULES))
    angles = (math.tau * corner / _TORUS_CAPSULES for corner in range(_TORUS_CAPSULES))
    corners = [numbers((radius * math.cos(a), radius * math.sin(a), 0)) for a in angles]
    return "".join(
        f'<geom class="collision" type="capsule" size="{tube_radius}" fromto="{start} {end}" '
        f'friction="1 .001" mass="{mass / _TORUS_CAPSULES}"/>'
        for start, end in zip(corners, [*corners[1:], corners[0]], strict=True)
    )
