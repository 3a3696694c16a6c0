"""A scene as the solids and frames that RViz shows."""

import math
from collections.abc import Iterator

from lapsim_ros.core import palette
from lapsim_ros.core.geometry.kinematics import orientation, tool_points
from lapsim_ros.core.palette import Colour
from lapsim_ros.core.types.basics import Point, Quaternion, Side
from lapsim_ros.core.types.description import Description
from lapsim_ros.core.types.scene import Scene
from lapsim_ros.core.types.shapes import Frame, Shape
from lapsim_ros.exercises.peg_transfer.marks import Marks

_UPRIGHT = Quaternion()
_RING_ANGLES = [math.tau * corner / 16 for corner in range(17)]


def shapes(description: Description, scene: Scene, marks: Marks) -> Iterator[Shape]:
    """Yield the board, pegs, rings and tools."""
    top, size = description.board_top, description.board_size
    middle = top._replace(z=top.z - size.z / 2)
    yield Shape("board", 0, "box", middle, _UPRIGHT, size, palette.fractions(palette.BOARD))
    for index, seat in enumerate(description.seats):
        ends = seat._replace(z=top.z), seat._replace(z=top.z + description.peg_height)
        colour = marks.matching_pegs.get(index, palette.PEG)
        yield _rod("pegs", index, ends, description.peg_radius, colour)
    radius, tube = description.ring_radius, Point(2 * description.ring_tube_radius, 0.0, 0.0)
    circle = tuple(Point(radius * math.cos(a), radius * math.sin(a), 0.0) for a in _RING_ANGLES)
    for index, ring in enumerate(scene.rings):
        rgba = palette.fractions(palette.ring_colour(index))
        yield Shape("rings", index, "loop", ring.position, ring.orientation, tube, rgba, circle)
    for side in Side:
        group, points = f"{side}_tool", tool_points(description, side, scene.tool(side).measured)
        shaft = description.pivot(side), points.tip
        yield _rod(group, 0, shaft, description.shaft_radius, palette.SIDES[side])
        for number, jaw in enumerate(zip(points.hinges, points.jaw_ends, strict=True), start=1):
            yield _rod(group, number, jaw, description.jaw_radius, palette.STEEL)


def frames(description: Description, scene: Scene) -> Iterator[Frame]:
    """Yield the endoscope's optical frame (z ahead, y down), each shaft's tip, and each ring."""
    eye = description.camera_position
    x, y, z = (to - at for to, at in zip(description.camera_target, eye, strict=True))
    heading, tilt = math.atan2(-x, y) / 2, -math.atan2(math.hypot(x, y), z) / 2
    sin_h, cos_h, sin_t, cos_t = (
        math.sin(heading),
        math.cos(heading),
        math.sin(tilt),
        math.cos(tilt),
    )
    yield Frame(
        "endoscope", eye, Quaternion(cos_h * sin_t, sin_h * sin_t, sin_h * cos_t, cos_h * cos_t)
    )
    for side in Side:
        tool = scene.tool(side)
        yield Frame(f"{side}_shaft_tip", tool.tip, orientation(tool.measured))
    for index, ring in enumerate(scene.rings):
        yield Frame(f"ring_{index}", ring.position, ring.orientation)


def _rod(
    group: str, number: int, ends: tuple[Point, Point], radius: float, colour: Colour
) -> Shape:
    low, high = sorted(ends, key=lambda end: end.z)
    x, y, z = (b - a for a, b in zip(low, high, strict=True))
    length = math.hypot(x, y, z)
    norm = math.hypot(x, y, length + z) or 1.0
    z_to_rod = Quaternion(-y / norm, x / norm, 0.0, (length + z) / norm)
    middle = Point(low.x + x / 2, low.y + y / 2, low.z + z / 2)
    size = Point(2 * radius, 2 * radius, length)
    return Shape(group, number, "cylinder", middle, z_to_rod, size, palette.fractions(colour))
