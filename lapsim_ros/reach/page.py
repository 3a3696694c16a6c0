"""The one picture of `lapsim reach`, for its window and its PNG alike."""

import functools

import numpy as np
import pygame
from pygame import Rect

from lapsim_ros.core import palette
from lapsim_ros.core.types.basics import Side
from lapsim_ros.reach import colours, wording
from lapsim_ros.reach.colours import FlatMap, Picture
from lapsim_ros.reach.picker import Picker
from lapsim_ros.reach.preview import Preview, Viewpoint
from lapsim_ros.reach.uv_table import MAP_SIZE
from lapsim_ros.ui.window.painter import Painter

# In the painter's units.
MAP = Rect(52, 76, 512, 512)
PREVIEW = Rect(576, 76, 512, 512)
LIST = Rect(1100, 76, 164, 512)
_ROW = 23
_LIST_ROWS = LIST.h // _ROW - 1
_READOUT = Rect(16, 630, 1248, 124)
_COLUMNS = (32, 96, 186, 286, 406, 726, 846, 976, 1256)
_TICK_STEP = 128  # px of the map
_SMALL, _BODY, _TITLE = 18, 22, 34


class Page:
    """Draws a picker, and keeps the costly pictures between frames."""

    def __init__(self, picker: Picker) -> None:
        self.viewpoint = Viewpoint.framing(picker.table.surface)
        self.flat_map = functools.cache(self._flat_map)
        self._picker = picker
        self._preview = functools.lru_cache(len(Side))(self._make_preview)

    def draw(self, painter: Painter, footer: str, notice: str = "", *, rough: bool = False) -> None:
        """Draw everything. A `notice` is a refusal; `rough` makes the preview quick."""
        picker, side = self._picker, self._picker.side
        painter.surface.fill(palette.BACKGROUND)
        share = self.flat_map(side).share
        title = f"{picker.table.surface.name}: the {side} tool reaches {share:.0%}"
        painter.text(title, Rect(MAP.x, 8, 700, 42), _TITLE, palette.SIDES[side], "left")
        standoff = f"stopping {picker.sequence.standoff * 1000:g} mm off the surface"
        painter.text(standoff, Rect(764, 8, 500, 42), _BODY, palette.MUTED, "right")
        self._draw_map(painter)
        self._draw_preview(painter, PREVIEW.w // 2 if rough else PREVIEW.w)
        self._draw_list(painter)
        _draw_legend(painter)
        self._draw_readout(painter)
        colour = palette.CAUTION if notice else palette.MUTED
        painter.text(notice or footer, Rect(16, 760, 1248, 34), _BODY if notice else _SMALL, colour)

    def list_rows(self) -> dict[int, Rect]:
        """Return where each point that the list shows is, by its index."""
        first = (self._picker.selected or 0) // _LIST_ROWS * _LIST_ROWS
        indices = range(first, min(first + _LIST_ROWS, len(self._picker.sequence.points)))
        return {
            i: Rect(LIST.x + 6, LIST.y + 10 + _ROW * (i - first), LIST.w - 12, _ROW)
            for i in indices
        }

    def _flat_map(self, side: Side) -> FlatMap:
        picker = self._picker
        standoff, stride = picker.sequence.standoff, MAP_SIZE // MAP.w
        return colours.flat_map(picker.table, picker.description, side, standoff, stride)

    def _make_preview(self, side: Side, viewpoint: Viewpoint, size: int) -> Preview:
        picker = self._picker
        surface, standoff = picker.table.surface, picker.sequence.standoff
        return Preview(picker.description, surface, side, standoff, viewpoint, size)

    def _draw_map(self, painter: Painter) -> None:
        _fill(painter, self.flat_map(self._picker.side).picture, MAP)
        for pixel in range(0, MAP_SIZE, _TICK_STEP):
            offset = pixel * MAP.w // MAP_SIZE
            above, beside = (
                Rect(MAP.x + offset + 4, MAP.y - 20, 50, 18),
                Rect(0, MAP.y + offset + 2, 46, 18),
            )
            painter.text(str(pixel), above, _SMALL, palette.MUTED, "left")
            painter.text(str(pixel), beside, _SMALL, palette.MUTED, "right")
            for tick in (
                Rect(MAP.x + offset, MAP.y - 16, 1, 16),
                Rect(MAP.x - 16, MAP.y + offset, 16, 1),
            ):
                painter.surface.fill(palette.MUTED, painter.pixels(tick))
        for index, point in enumerate(self._picker.sequence.points):
            if point.pixel and self._picker.spot(point):
                x, y = (np.array(point.pixel) + 0.5) / MAP_SIZE
                self._mark(painter, index, MAP, x, y)

    def _draw_preview(self, painter: Painter, size: int) -> None:
        picker, side = self._picker, self._picker.side
        pose = (
            picker.reach(picker.point, side).pose
            if picker.point
            else picker.description.neutral(side)
        )
        _fill(painter, self._preview(side, self.viewpoint, size).with_tool(pose), PREVIEW)
        if picker.point and picker.selected is not None:
            x, y, _ = self.viewpoint.project(np.array(picker.point.position))
            if 0 <= x <= 1 and 0 <= y <= 1:
                self._mark(painter, picker.selected, PREVIEW, x, y)

    def _mark(self, painter: Painter, index: int, area: Rect, x: float, y: float) -> None:
        centre = Rect(round(area.x + x * area.w), round(area.y + y * area.h), 0, 0)
        rim = palette.TEXT if index == self._picker.selected else palette.BACKGROUND
        painter.disc(centre.inflate(12, 12), rim)
        painter.disc(centre.inflate(8, 8), palette.SIDES[self._picker.sequence.points[index].tool])
        painter.text(str(index + 1), Rect(centre.x + 9, centre.y - 4, 50, 20), _SMALL, align="left")

    def _draw_list(self, painter: Painter) -> None:
        painter.box(LIST)
        for index, row in self.list_rows().items():
            point = self._picker.sequence.points[index]
            if index == self._picker.selected:
                painter.box(row, palette.LINE)
            limited = self._picker.reach(point, point.tool).limits
            words, colour = ("limited", palette.CAUTION) if limited else ("reached", palette.MUTED)
            inside = row.inflate(-16, 0)
            painter.text(
                f"{index + 1} {point.tool}", inside, _SMALL, palette.SIDES[point.tool], "left"
            )
            painter.text(words, inside, _SMALL, colour, "right")
        if not self._picker.sequence.points:
            painter.text("No points yet", LIST, _BODY, palette.MUTED)

    def _draw_readout(self, painter: Painter) -> None:
        picker = self._picker
        painter.box(_READOUT)
        if picker.point is None or picker.selected is None:
            painter.text("Click the map to pick a point", _READOUT, _TITLE, palette.MUTED)
            return
        heading = wording.point_line(picker.selected + 1, picker.point, picker.spot(picker.point))
        painter.text(heading, Rect(_COLUMNS[0], _READOUT.y + 6, 1216, 28), _BODY, align="left")
        rows = [(wording.HEADINGS, _SMALL, palette.MUTED)] + [
            (wording.cells(side, picker.reach(picker.point, side)), _BODY, palette.SIDES[side])
            for side in Side
        ]
        for line, (cells, size, colour) in enumerate(rows):
            for cell, left, right in zip(cells, _COLUMNS, _COLUMNS[1:], strict=False):
                area = Rect(left, _READOUT.y + 36 + 27 * line, right - left - 6, 27)
                painter.text(cell, area, size, colour, "left")


def _fill(painter: Painter, picture: Picture, area: Rect) -> None:
    image = pygame.image.frombuffer(picture.tobytes(), picture.shape[1::-1], "RGB")
    place = painter.pixels(area)
    painter.surface.blit(pygame.transform.smoothscale(image, place.size), place)


def _draw_legend(painter: Painter) -> None:
    entries = (
        (MAP.x, 32, 0.0, False, "reached"),
        (
            190,
            120,
            colours.RAMP_END,
            False,
            f"residual, 0 to {colours.RAMP_END * 1000:g} mm and over",
        ),
        (PREVIEW.x, 32, 0.0, True, "stopped by board, workspace or view, or facing away"),
    )
    for left, width, most, stopped, label in entries:
        area = Rect(left, 600, width, 18)
        rows, columns = np.indices((area.h, area.w)).reshape(2, -1)
        covered = colours.Coverage(most * (columns + 1) / width, np.full(rows.shape, stopped))
        swatch = colours.paint(covered, columns, rows).astype(np.uint8).reshape(area.h, area.w, 3)
        _fill(painter, swatch, area)
        painter.text(
            label, Rect(area.right + 8, area.y, 420, area.h), _SMALL, palette.MUTED, "left"
        )
    overlap = Rect(LIST.x, 600, 32, 18)
    painter.surface.fill(colours.OVERLAPPING, painter.pixels(overlap))
    painter.text(
        "UVs overlap", Rect(overlap.right + 8, 600, 124, 18), _SMALL, palette.MUTED, "left"
    )
