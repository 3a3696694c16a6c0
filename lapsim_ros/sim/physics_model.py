"""The MJCF of the empty trainer box: servo-driven tools above a finite board."""

import html
from collections.abc import Mapping, Sequence
from enum import IntFlag
from typing import NamedTuple

from lapsim_ros.core.types.basics import Side
from lapsim_ros.core.types.description import Description
from lapsim_ros.sim import mjcf
from lapsim_ros.sim.exercise_model import CLASSES
from lapsim_ros.sim.inputs import TIMESTEP

_BOX_MARGIN = 0.04  # m from the workspace to the box's walls and lid


class Layer(IntFlag):
    """Collision bits. A geom's `conaffinity` lists the layers that it feels."""

    LEFT = 1
    RIGHT = 2
    BOARD = 4
    BOX = 8  # the shafts pass through it
    OBJECTS = 16  # what an exercise adds
    TOOLS = LEFT | RIGHT
    ALL = TOOLS | BOARD | BOX | OBJECTS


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

# MuJoCo's default contacts are far too soft for a 1 g object, and without NoSlip it creeps.
_PREAMBLE = f"""
  <compiler discardvisual="true"/>
  <size memory="4M"/>
  <option timestep="{TIMESTEP}" integrator="implicitfast" cone="elliptic" impratio="10"
          noslip_iterations="2" fricmix="min">
    <flag primalnoslip="enable" sleep="enable"/>
  </option>
  <default>
    <geom solref=".0025 1" solimp=".99 .999 .0005"
          contype="{Layer.OBJECTS}" conaffinity="{Layer.ALL}"/>
    <equality solref=".0025 1" solimp=".99 .999 .0005"/>
    <default class="swing"><joint armature=".002"/></default>
    <default class="insertion"><joint armature=".03"/></default>
    <default class="roll"><joint armature="1e-5"/></default>
    <default class="shaft"><geom friction=".1"/></default>
    <default class="jaw">
      <joint armature="2e-6" solreflimit=".0025 1" solimplimit=".999 .999 .01"/>
      <geom friction="1 .001" condim="4"/>
    </default>
    <default class="board"><geom friction=".3" contype="{Layer.BOARD}" conaffinity="0"/></default>
    <default class="box">
      <geom type="plane" size="1 1 1" friction=".5" contype="{Layer.BOX}" conaffinity="0"/>
    </default>{CLASSES}
    <default class="assist">
      <equality active="false" solref=".008 1" solimp=".99 .99 .001"/>
    </default>
  </default>"""


def physics_xml(boxes: Mapping[Side, Description], free_bodies: Sequence[str]) -> str:
    """Return the box, with a weld from each of these bodies to each tool and to the world."""
    description = boxes[Side.LEFT]
    tools = "".join(_tool(boxes[side], side) for side in Side)
    couplings = "".join(f'<joint joint1="{side}_jaw_a" joint2="{side}_jaw_b"/>' for side in Side)
    welds = "".join(
        f'<weld name="weld_{index}_{carrier}" class="assist" body1="{carrier}" '
        f'body2="{html.escape(name)}"/>'
        for index, name in enumerate(free_bodies)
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
      <worldbody>{_box(description)}{_board(description)}{tools}</worldbody>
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
    top, size = description.board_top, description.board_size
    return f"""
      <geom name="board" class="board" type="box" pos="{top.x} {top.y} {top.z - size.z / 2}"
            size="{mjcf.numbers(length / 2 for length in size)}"/>"""
