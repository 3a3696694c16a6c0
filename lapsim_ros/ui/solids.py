"""A scene as the solids and frames that RViz shows."""

import math
import re
from collections.abc import Iterator
from dataclasses import replace

from lapsim_ros.core import palette
from lapsim_ros.core.geometry.kinematics import orientation
from lapsim_ros.core.geometry.shapes import carried, uncut_links
from lapsim_ros.core.types.basics import Point, Quaternion, Side
from lapsim_ros.core.types.markers import Frame, Lines, Solid
from lapsim_ros.core.types.model import Shape, ShapeKind
from lapsim_ros.ui.instruments import instruments
from lapsim_ros.ui.scene_view import SceneView

_NUMBERED = re.compile(r"(.+)_(0|[1-9]\d{0,8})")


def solids(view: SceneView) -> Iterator[Solid | Lines]:
    """Yield the board, the exercise's things and the tools. Geom `cup_2` is 2 of the `cups`."""
    top, size = view.description.board_top, view.description.board_size
    middle, rgba = top._replace(z=top.z - size.z / 2), palette.fractions(palette.BOARD)
    yield Solid(
        "board", 0, Shape(name="", kind=ShapeKind.BOX, position=middle, size=size, rgba=rgba)
    )
    for shape in placed_shapes(view):
        numbered = _NUMBERED.fullmatch(shape.name)
        yield Solid(
            *((f"{numbered[1]}s", int(numbered[2])) if numbered else (shape.name, 0)), shape
        )
    for model in view.model.deformables:
        colour = view.tints.get(model.name, model.rgba)
        links = uncut_links(model, view.objects) if colour[-1] else []
        yield Lines(model.name, links, model.radius, colour)
    for instrument in instruments(view.description, view.model):
        side, box = instrument.side, instrument.box
        group, points = f"{side}_tool", instrument.points(view.scene.tool(side).measured)
        shaft = box.pivot(side), points.tip
        yield Solid(group, 0, _rod(shaft, box.shaft_radius, palette.SIDES[side]))
        for number, jaw in enumerate(zip(points.hinges, points.jaw_ends, strict=True), start=1):
            yield Solid(group, number, _rod(jaw, box.jaw_radius, instrument.look.jaws))


def placed_shapes(view: SceneView) -> Iterator[Shape]:
    """Yield the exercise's shapes in the trainer frame, in their present colours."""
    bodies = {body.name: body for body in view.objects.bodies}
    for shape in view.model.shapes:
        tinted = replace(shape, rgba=view.tints[shape.name]) if shape.name in view.tints else shape
        if not shape.body:
            yield tinted
        elif shape.body in bodies:
            yield carried(tinted, bodies[shape.body])


def frames(view: SceneView) -> Iterator[Frame]:
    """Yield the endoscope's optical frame (z ahead, y down), each shaft's tip, and each body."""
    eye = view.description.camera_position
    x, y, z = (to - at for to, at in zip(view.description.camera_target, eye, strict=True))
    heading, tilt = math.atan2(-x, y) / 2, -math.atan2(math.hypot(x, y), z) / 2
    sin_h, cos_h = math.sin(heading), math.cos(heading)
    sin_t, cos_t = math.sin(tilt), math.cos(tilt)
    yield Frame(
        "endoscope", eye, Quaternion(cos_h * sin_t, sin_h * sin_t, sin_h * cos_t, cos_h * cos_t)
    )
    for side in Side:
        tool = view.scene.tool(side)
        yield Frame(f"{side}_shaft_tip", tool.tip, orientation(tool.measured))
    for body in view.objects.bodies:
        yield Frame(body.name, body.position, body.orientation)


def _rod(ends: tuple[Point, Point], radius: float, colour: palette.Colour) -> Shape:
    low, high = sorted(ends, key=lambda end: end.z)
    x, y, z = (b - a for a, b in zip(low, high, strict=True))
    length = math.hypot(x, y, z)
    norm = math.hypot(x, y, length + z) or 1.0
    return Shape(
        name="",
        kind=ShapeKind.CYLINDER,
        position=Point(low.x + x / 2, low.y + y / 2, low.z + z / 2),
        orientation=Quaternion(-y / norm, x / norm, 0.0, (length + z) / norm),
        size=Point(2 * radius, 2 * radius, length),
        rgba=palette.fractions(colour),
    )
