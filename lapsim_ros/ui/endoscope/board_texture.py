"""The board's top face, seen from above, with the shadows and marks that lie on it.

Shadows fall straight down, so the gap between a thing and its shadow is its height. They are
painted because a shadow map costs a software renderer more than all the rest of a frame.
"""

import math
from collections.abc import Iterable

import cv2
import numpy as np
from numpy.typing import NDArray

from lapsim_ros.core import palette
from lapsim_ros.core.geometry.kinematics import shaft_direction, tool_points
from lapsim_ros.core.palette import Colour
from lapsim_ros.core.types.basics import Point, Side
from lapsim_ros.core.types.description import Description
from lapsim_ros.core.types.scene import RingState, Scene, ToolState
from lapsim_ros.exercises.peg_transfer.marks import Marks

Pixels = NDArray[np.uint8]
Points = NDArray[np.float64]  # (n, 3), in metres

_SUBPIXEL_BITS = 4  # so that a slow shadow glides
_DARKEST = 150  # of 255, under something that touches the board
_FADE_HEIGHT = 0.085  # m at which a shadow is gone
_PENUMBRA = 0.0012  # m
_SHAFT_PIECES = np.linspace(0.0, _FADE_HEIGHT, 14)  # m back from the tip
_CIRCLE = np.array([(math.cos(a), math.sin(a)) for a in np.linspace(0.0, math.tau, 17)])
_OUTLINE = 0.0007  # m
_SPOT_RADIUS = 0.001  # m
_MATCH_TINT = 0.55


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
        self._pad_radius = description.ring_radius + 2 * description.ring_tube_radius
        top = description.board_top
        self._corner = np.array((top.x - extent.x / 2, top.y + extent.y / 2))
        self._fine_scale = np.array((width / extent.x, -height / extent.y)) * 2**_SUBPIXEL_BITS
        self._peg_shadows = np.zeros((height, width), np.uint8)
        for seat in description.seats:
            self._shade(self._peg_shadows, np.array((seat, seat)), description.peg_radius)

    def paint(self, scene: Scene, marks: Marks) -> Pixels:
        """Return the board under a scene."""
        picture = self._bare.copy()
        self._paint_pads(picture, marks)
        light = cv2.cvtColor(cv2.bitwise_not(self._shadows(scene)), cv2.COLOR_GRAY2RGB)
        cv2.multiply(picture, light, picture, 1 / 255)
        for ring, colour in marks.rings_in_reach.items():
            centre = scene.rings[ring].position
            self._circle(picture, centre, self._pad_radius + _OUTLINE, colour, 2 * _OUTLINE)
        if marks.drop_lines:
            for side in Side:
                self._circle(picture, scene.tool(side).contact, _SPOT_RADIUS, palette.SIDES[side])
        return picture

    def _paint_pads(self, picture: Pixels, marks: Marks) -> None:
        for index, seat in enumerate(self._description.seats):
            if match := marks.matching_pegs.get(index):
                tint = palette.blend(palette.BOARD, match, _MATCH_TINT)
                self._circle(picture, seat, self._description.ring_radius, tint)
            if landing := marks.landing_pegs.get(index):
                self._circle(picture, seat, self._pad_radius + _OUTLINE, landing)
            elif goal := marks.goal_pegs.get(index):
                self._circle(picture, seat, self._pad_radius, goal, _OUTLINE)

    def _shadows(self, scene: Scene) -> Pixels:
        description = self._description
        strokes = [stroke for side in Side for stroke in self._tool_strokes(side, scene.tool(side))]
        strokes += [(self._ring_outline(r), description.ring_tube_radius) for r in scene.rings]
        shade = self._peg_shadows.copy()
        for points, radius in sorted(strokes, key=lambda stroke: -stroke[0][0, 2]):
            self._shade(shade, points, radius)
        cv2.blur(shade, (self._width(_PENUMBRA) | 1,) * 2, shade)
        return shade

    def _shade(self, shade: Pixels, points: Points, radius: float) -> None:
        height = points[0, 2] - self._description.board_top.z
        if 0.0 <= height < _FADE_HEIGHT:
            darkness = _DARKEST * (1.0 - height / _FADE_HEIGHT)
            path, width = [self._pixels(points)], self._width(2 * radius)
            cv2.polylines(shade, path, False, darkness, width, cv2.LINE_8, _SUBPIXEL_BITS)

    def _tool_strokes(self, side: Side, tool: ToolState) -> Iterable[tuple[Points, float]]:
        description = self._description
        points = tool_points(description, side, tool.measured)
        shaft = np.array(points.tip) - np.outer(_SHAFT_PIECES, shaft_direction(tool.measured))
        for piece in range(len(shaft) - 1):
            yield shaft[piece : piece + 2], description.shaft_radius
        for hinge, end in zip(points.hinges, points.jaw_ends, strict=True):
            yield np.array((end, hinge)), description.jaw_radius

    def _ring_outline(self, ring: RingState) -> Points:
        x, y, z, w = ring.orientation
        axes_from_above = (
            (1 - 2 * (y * y + z * z), 2 * (x * y + z * w), 0.0),
            (2 * (x * y - z * w), 1 - 2 * (x * x + z * z), 0.0),
        )
        outline: Points = self._description.ring_radius * _CIRCLE @ np.array(axes_from_above)
        return outline + ring.position

    def _circle(
        self, picture: Pixels, centre: Point, radius: float, colour: Colour, stroke: float = 0.0
    ) -> None:
        fine_radius = round(radius * self._scale * 2**_SUBPIXEL_BITS)
        width = self._width(stroke) if stroke else cv2.FILLED
        cv2.circle(
            picture,
            self._pixels(np.array([centre]))[0].tolist(),
            fine_radius,
            colour,
            width,
            cv2.LINE_AA,
            _SUBPIXEL_BITS,
        )

    def _width(self, metres: float) -> int:
        return max(1, round(metres * self._scale))

    def _pixels(self, points: Points) -> NDArray[np.int32]:
        return np.asarray((points[:, :2] - self._corner) * self._fine_scale, np.int32)
