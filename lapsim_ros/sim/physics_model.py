"""The MJCF of the trainer box: servo-driven tools, a finite board with pegs, and free rings."""

import math
from collections.abc import Sequence
from enum import IntFlag
from typing import NamedTuple

from lapsim_ros.core.types.basics import Point, Side
from lapsim_ros.core.types.description import Description
from lapsim_ros.sim import mjcf
from lapsim_ros.sim.inputs import TIMESTEP

RING_SEGMENTS = 12
_RING_MASS = 0.001  # kg
_BOX_MARGIN = 0.04  # m from the workspace to the box's walls and lid


class Layer(IntFlag):
    """Collision bits. A geom's `conaffinity` lists the layers that it feels."""

    LEFT = 1
    RIGHT = 2
    BOARD = 4  # with its pegs
    BOX = 8  # the shafts pass through it
    RING = 16
    TOOLS = LEFT | RIGHT
    ALL = TOOLS | BOARD | BOX | RING


class _Servo(NamedTuple):
    stiffness: float
    damping: float
    limit: float


# In N and m, or N m and rad. Each lags 10 ms, so that the tip keeps to the setpoint's path.
_SERVOS = {
    "yaw": _Servo(100, 1, 0.25),
    "pitch": _Servo(100, 1, 0.25),
    "insertion": _Servo(2000, 20, 1),
    "roll": _Servo(0.3, 0.003, 0.02),
    **dict.fromkeys(mjcf.JAWS, _Servo(1, 0.004, 0.036)),
}

# MuJoCo's default contacts are far too soft for a 1 g ring, and without NoSlip it creeps.
_PREAMBLE = f"""
  <size memory="4M"/>
  <option timestep="{TIMESTEP}" integrator="implicitfast" cone="elliptic" impratio="10"
          noslip_iterations="2" fricmix="min">
    <flag primalnoslip="enable" sleep="enable"/>
  </option>
  <default>
    <geom solref=".0025 1" solimp=".99 .999 .0005" conaffinity="0"/>
    <equality solref=".0025 1" solimp=".99 .999 .0005"/>
    <default class="swing"><joint armature=".002"/></default>
    <default class="insertion"><joint armature=".03"/></default>
    <default class="roll"><joint armature="1e-5"/></default>
    <default class="shaft"><geom friction=".1"/></default>
    <default class="jaw">
      <joint armature="2e-6" solreflimit=".0025 1" solimplimit=".999 .999 .01"/>
      <geom friction="1 .001" condim="4"/>
    </default>
    <default class="board"><geom friction=".3" contype="{Layer.BOARD}"/></default>
    <default class="peg"><geom type="capsule" friction=".2" contype="{Layer.BOARD}"/></default>
    <default class="box">
      <geom type="plane" size="1 1 1" friction=".5" contype="{Layer.BOX}"/>
    </default>
    <default class="ring">
      <geom type="capsule" friction="1 .001" mass="{_RING_MASS / RING_SEGMENTS}"
            contype="{Layer.RING}" conaffinity="{Layer.ALL}"/>
    </default>
    <default class="assist">
      <equality active="false" solref=".008 1" solimp=".99 .99 .001"/>
    </default>
  </default>"""


def resting_point(description: Description, seat: int) -> Point:
    """Return the centre of a ring that lies on the board around a peg."""
    height = description.board_top.z + description.ring_tube_radius
    return description.seats[seat]._replace(z=height)


def physics_xml(description: Description, seats: Sequence[int]) -> str:
    """Return the model with a ring on each of these seats. The tools come first in `qpos`."""
    tools = "".join(_tool(description, side) for side in Side)
    rings = "".join(_ring(description, index, seat) for index, seat in enumerate(seats))
    couplings = "".join(f'<joint joint1="{side}_jaw_a" joint2="{side}_jaw_b"/>' for side in Side)
    welds = "".join(
        f'<weld name="ring_{index}_{carrier}" class="assist" body1="{carrier}" '
        f'body2="ring_{index}"/>'
        for index in range(len(seats))
        for carrier in (*Side, "world")
    )
    servos = "".join(
        f'<intvelocity joint="{side}_{joint}" kp="{servo.stiffness}" kv="{servo.damping}" '
        f'actrange="-10 10" forcerange="{-servo.limit} {servo.limit}"/>'
        for side in Side
        for joint, servo in _SERVOS.items()
    )
    return f"""
    <mujoco model="trainer">{_PREAMBLE}
      <worldbody>{_box(description)}{_board(description)}{tools}{rings}</worldbody>
      <equality>{couplings}{welds}</equality>
      <actuator>{servos}</actuator>
    </mujoco>"""


def _tool(description: Description, side: Side) -> str:
    feels = Layer[side.other.name] | Layer.BOARD
    collides = f'contype="{Layer[side.name]}" conaffinity="{feels}"'
    return mjcf.tool_body(description, side, side, collides)


def _box(description: Description) -> str:
    low, high = description.workspace_low, description.workspace_high
    floor = description.board_top.z - description.board_size.z
    near = mjcf.numbers((low.x - _BOX_MARGIN, low.y - _BOX_MARGIN, floor))
    far = mjcf.numbers(value + _BOX_MARGIN for value in high)
    return "".join(
        f'<geom class="box" pos="{corner}" zaxis="{normal.format(sign)}"/>'
        for corner, sign in ((near, 1), (far, -1))
        for normal in ("{} 0 0", "0 {} 0", "0 0 {}")
    )


def _board(description: Description) -> str:
    top, size, radius = description.board_top, description.board_size, description.peg_radius
    pegs = "".join(
        f'<geom name="peg_{index}" class="peg" size="{radius}" '
        f'fromto="{x} {y} {top.z - radius} {x} {y} {top.z + description.peg_height - radius}"/>'
        for index, (x, y, _) in enumerate(description.seats)
    )
    return f"""
      <geom name="board" class="board" type="box" pos="{top.x} {top.y} {top.z - size.z / 2}"
            size="{mjcf.numbers(length / 2 for length in size)}"/>{pegs}"""


def _ring(description: Description, index: int, seat: int) -> str:
    # Corners just outside the circle put the middles of the sides as far inside it.
    radius = 2 * description.ring_radius / (1 + math.cos(math.pi / RING_SEGMENTS))
    angles = (math.tau * corner / RING_SEGMENTS for corner in range(RING_SEGMENTS))
    corners = [mjcf.numbers((radius * math.cos(a), radius * math.sin(a), 0)) for a in angles]
    tube = "".join(
        f'<geom class="ring" size="{description.ring_tube_radius}" fromto="{start} {end}"/>'
        for start, end in zip(corners, [*corners[1:], corners[0]], strict=True)
    )
    # The damping stands in for rolling resistance, without which a ring on its edge never stops.
    return f"""
      <body name="ring_{index}" pos="{mjcf.numbers(resting_point(description, seat))}">
        <joint type="free" damping="5e-7"/>{tube}
      </body>"""
