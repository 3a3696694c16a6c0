"""The pegs and rings as MJCF."""

from collections.abc import Sequence

from lapsim_ros.core import palette
from lapsim_ros.core.types.basics import Point, Side
from lapsim_ros.core.types.description import Description
from lapsim_ros.core.types.directive import Directive
from lapsim_ros.sim import mjcf
from lapsim_ros.sim.physics_model import Layer

_RING_MASS = 0.001  # kg


def start_seats(description: Description, directive: Directive) -> list[int]:
    """Return the seat of each ring at the start; with no referee, those on the left."""
    if directive.attempt == 0 and not directive.start_seats:
        return list(description.seats_on(Side.LEFT))
    seats = dict.fromkeys(directive.start_seats)
    return [seat for seat in seats if 0 <= seat < len(description.seats)]


def resting_point(description: Description, seat: int) -> Point:
    """Return the centre of a ring that lies on the board around a peg."""
    height = description.board_top.z + description.ring_tube_radius
    return description.seats[seat]._replace(z=height)


def peg_board(description: Description, seats: Sequence[int]) -> str:
    """Return every peg, and a ring on each of these seats."""
    top, radius = description.board_top.z, description.peg_radius
    pegs = "".join(
        f'<geom name="peg_{index}" class="peg" size="{radius}" '
        f'fromto="{x} {y} {top - radius} {x} {y} {top + description.peg_height - radius}"/>'
        for index, (x, y, _) in enumerate(description.seats)
    )
    shape = description.ring_radius, description.ring_tube_radius
    # The damping stands in for rolling resistance, without which a ring on its edge never stops.
    rings = "".join(
        f"""
        <body name="ring_{index}" pos="{mjcf.numbers(resting_point(description, seat))}">
          <joint type="free" damping="5e-7"/>{mjcf.torus_capsules(*shape, _RING_MASS)}
          <geom name="ring_{index}" class="visual" type="mesh" mesh="ring"
                rgba="{mjcf.numbers(palette.fractions(palette.object_colour(index)))}"/>
        </body>"""
        for index, seat in enumerate(seats)
    )
    return f"""
    <mujoco model="peg transfer">
      <default>
        <default class="peg">
          <geom type="capsule" friction=".2" contype="{Layer.BOARD}" conaffinity="0"
                rgba="{mjcf.numbers(palette.fractions(palette.IVORY))}"/>
        </default>
      </default>
      <asset>{mjcf.torus_mesh("ring", *shape)}</asset>
      <worldbody>{pegs}{rings}</worldbody>
    </mujoco>"""
