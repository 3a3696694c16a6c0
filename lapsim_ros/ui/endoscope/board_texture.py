"""The board's top face, seen from above, with the shadows and marks that lie on it.

Shadows fall straight down, so the gap between a thing and its shadow is its height. They are
painted because a shadow map costs a software renderer more than all the rest of a frame.
"""

from collections.abc import Iterable, Sequence
from typing import NamedTuple

import cv2
import numpy as np
from numpy.typing import NDArray

from lapsim_ros.core import palette
from lapsim_ros.core.geometry.kinematics import shaft_direction
from lapsim_ros.core.geometry.shapes import Points, outline
from lapsim_ros.core.types.description import Description
from lapsim_ros.core.types.model import Shape, ShapeKind
from lapsim_ros.core.types.scene import ToolState
from lapsim_ros.core.types.scoring import Circle
from lapsim_ros.ui.endoscope.deformables import Deformable
from lapsim_ros.ui.instruments import Instrument, instruments
from lapsim_ros.ui.scene_view import SceneView
from lapsim_ros.ui.solids import placed_shapes

Pixels = NDArray[np.uint8]

_SUBPIXEL_BITS = 4  # so that a slow shadow glides
_DARKEST = 150  # of 255, under something that touches the board
_FADE_HEIGHT = 0.085  # m at which a shadow is gone
_PENUMBRA = 0.0012  # m
_SHAFT_PIECES = np.linspace(0.0, _FADE_HEIGHT, 14)  # m back from the tip
_SPOT_RADIUS = 0.001  # m
_SOLID = 0.5  # the least alpha that casts a shadow
_NARROWEST_PAD = 0.02  # m
_ABOVE_A_PAD = 0.00005  # m at which its shadows are drawn


class Overhead(NamedTuple):
    """The shadows that fall on what covers the board: cloth, and the tops of wide, fixed boxes."""

    light: Pixels  # grey, as seen from above
    projection: Points  # (2, 4); from x, y, z, 1 to shares of its width and height
    pads: Points  # four corners for each


class BoardTexture:
    """Paints RGB pictures of `size` (width, height) pixels, whose top row is the far edge."""

    def __init__(self, description: Description, longest_side: int) -> None:
        self._description = description
        extent = description.board_size
        self._scale = longest_side / max(extent.x, extent.y)  # px/m
        # OpenGL wants rows of whole words.
        width, height = (4 * max(1, round(side * self._scale / 4)) for side in extent[:2])
        self.size = (width, height)
        self._bare = np.full((height, width, 3), palette.BOARD, np.uint8)
        top = description.board_top
        self._corner = np.array((top.x - extent.x / 2, top.y + extent.y / 2))
        self._fine_scale = np.array((width / extent.x, -height / extent.y)) * 2**_SUBPIXEL_BITS
        self._fixed: list[Shape] = []
        self._fixed_shadows = np.zeros((height, width), np.uint8)

    def paint(self, view: SceneView, soft: Sequence[Deformable]) -> Pixels:
        """Return the board under a scene, whose cloth and thread are `soft`."""
        picture = self._bare.copy()
        for circle in view.circles:
            self._paint_circle(picture, circle)
        light = cv2.cvtColor(cv2.bitwise_not(self._shadows(view, soft)), cv2.COLOR_GRAY2RGB)
        cv2.multiply(picture, light, picture, 1 / 255)
        if view.aids:
            for side, colour in palette.SIDES.items():
                spot = Circle(
                    view.scene.tool(side).contact, _SPOT_RADIUS, palette.fractions(colour)
                )
                self._paint_circle(picture, spot)
        return picture

    def overhead(self, view: SceneView, soft: Sequence[Deformable]) -> Overhead | None:
        """Return the shadows of tools and free bodies, if a cloth or a pad is there for them."""
        if all(thing.radius for thing in soft) and not any(map(_is_pad, view.model.shapes)):
            return None
        shapes = _solid_shapes(view)
        pads = [_top_face(shape) for shape in shapes if _is_pad(shape)]
        shade = np.zeros_like(self._fixed_shadows)
        self._shade(shade, _moving_strokes(view, shapes))
        cv2.blur(shade, (self._width(_PENUMBRA) | 1,) * 2, shade)
        scale = self._fine_scale / 2**_SUBPIXEL_BITS / self.size
        projection = np.column_stack((np.diag(scale), (0.0, 0.0), -self._corner * scale))
        return Overhead(255 - shade, projection, np.reshape(pads, (-1, 3)))

    def _shadows(self, view: SceneView, soft: Sequence[Deformable]) -> Pixels:
        shapes = _solid_shapes(view)
        if (fixed := [shape for shape in shapes if not shape.body]) != self._fixed:
            self._fixed = fixed
            self._fixed_shadows.fill(0)
            self._shade(self._fixed_shadows, map(outline, fixed))
        shade = self._fixed_shadows.copy()
        self._shade(shade, _moving_strokes(view, shapes))
        for thing in soft:
            if thing.rgba[-1] >= _SOLID:
                cv2.max(shade, self._shadow_of(thing), shade)
        cv2.blur(shade, (self._width(_PENUMBRA) | 1,) * 2, shade)
        return shade

    def _shade(self, shade: Pixels, strokes: Iterable[tuple[Points, float]]) -> None:
        """Paint outlines, the highest and so the faintest first."""
        for points, radius in sorted(strokes, key=lambda stroke: -stroke[0][0, 2]):
            height = points[0, 2] - self._description.board_top.z + radius
            if 0.0 <= height < _FADE_HEIGHT:
                darkness, path = _DARKEST * (1.0 - height / _FADE_HEIGHT), self._pixels(points)
                if radius:
                    width = self._width(2 * radius)
                    cv2.polylines(shade, [path], False, darkness, width, cv2.LINE_8, _SUBPIXEL_BITS)
                else:
                    hull = cv2.convexHull(path)
                    cv2.fillConvexPoly(shade, hull, darkness, cv2.LINE_8, _SUBPIXEL_BITS)

    def _shadow_of(self, thing: Deformable) -> Pixels:
        shade = np.zeros_like(self._fixed_shadows)
        heights = thing.outline[:, 0, 2] - self._description.board_top.z + thing.radius
        darkness = (_DARKEST * (1.0 - heights.clip(0.0, _FADE_HEIGHT) / _FADE_HEIGHT)).astype(int)
        order = np.argsort(darkness)
        paths = self._pixels(thing.outline[order])
        width = self._width(2 * thing.radius)
        for path, grey in zip(paths, darkness[order].tolist(), strict=True):
            if thing.radius:
                cv2.polylines(shade, [path], False, grey, width, cv2.LINE_8, _SUBPIXEL_BITS)
            else:
                cv2.fillConvexPoly(shade, path, grey, cv2.LINE_8, _SUBPIXEL_BITS)
        return shade

    def _paint_circle(self, picture: Pixels, circle: Circle) -> None:
        cv2.circle(
            picture,
            self._pixels(np.array([circle.position]))[0].tolist(),
            round(circle.radius * self._scale * 2**_SUBPIXEL_BITS),
            [255 * value for value in circle.rgba[:3]],
            self._width(circle.line_width) if circle.line_width else cv2.FILLED,
            cv2.LINE_AA,
            _SUBPIXEL_BITS,
        )

    def _width(self, metres: float) -> int:
        return max(1, round(metres * self._scale))

    def _pixels(self, points: Points) -> NDArray[np.int32]:
        return np.asarray((points[..., :2] - self._corner) * self._fine_scale, np.int32)


def _solid_shapes(view: SceneView) -> list[Shape]:
    return [shape for shape in placed_shapes(view) if shape.rgba[-1] >= _SOLID]


def _is_pad(shape: Shape) -> bool:
    is_level = shape.orientation.x == shape.orientation.y == 0
    is_wide = min(shape.size.x, shape.size.y) >= _NARROWEST_PAD
    return shape.kind is ShapeKind.BOX and not shape.body and is_level and is_wide


def _top_face(box: Shape) -> Points:
    corners, _ = outline(box)
    return corners[[1, 5, 7, 3]] + (0.0, 0.0, _ABOVE_A_PAD)


def _moving_strokes(view: SceneView, shapes: list[Shape]) -> list[tuple[Points, float]]:
    strokes = [outline(shape) for shape in shapes if shape.body]
    for instrument in instruments(view.description, view.model):
        strokes += _tool_strokes(instrument, view.scene.tool(instrument.side))
    return strokes


def _tool_strokes(instrument: Instrument, tool: ToolState) -> Iterable[tuple[Points, float]]:
    box, points = instrument.box, instrument.points(tool.measured)
    shaft = np.array(points.tip) - np.outer(_SHAFT_PIECES, shaft_direction(tool.measured))
    for piece in range(len(shaft) - 1):
        yield shaft[piece : piece + 2], box.shaft_radius
    for hinge, end in zip(points.hinges, points.jaw_ends, strict=True):
        yield np.array((end, hinge)), box.jaw_radius
