"""Text and shapes in the units of the design, scaled to fit whatever size the window has."""

import functools
import math
import warnings
from typing import Literal

import numpy as np
import pygame
from numpy.typing import NDArray
from pygame import Rect

from lapsim_ros.core import palette
from lapsim_ros.core.palette import Colour

DESIGN_SIZE = (1280, 800)

Align = Literal["left", "centre", "right"]

_ALIGNMENTS = {"left": pygame.FONT_LEFT, "centre": pygame.FONT_CENTER, "right": pygame.FONT_RIGHT}
_CORNER_RADIUS = 12
_SMALLEST_TYPE = 9  # px
_LONGEST_TEXT = 400  # characters
_CACHED_TEXTS = 256
_TYPEFACES = ("liberationsans", "arial", "dejavusans")  # else pygame's own, which is less even
_EM = 0.6875  # of a size: what pygame makes of one for its own typeface
_ARC_STEP = math.radians(4)
_ARROW = np.array([(1, 0), (0, 0.9), (0, 0.35), (-1, 0.35), (-1, -0.35), (0, -0.35), (0, -0.9)])


class Painter:
    """Draws on one surface. The design keeps its shape, and is centred."""

    def __init__(self, surface: pygame.Surface) -> None:
        pygame.font.init()
        self.surface = surface
        self.size = width, height = surface.get_size()
        self._scale = min(width / DESIGN_SIZE[0], height / DESIGN_SIZE[1])
        self._left = (width - self._scale * DESIGN_SIZE[0]) / 2
        self._top = (height - self._scale * DESIGN_SIZE[1]) / 2
        self._font = functools.cache(_font)
        self._lettering = functools.lru_cache(_CACHED_TEXTS)(self._letter)

    def pixels(self, area: Rect) -> Rect:
        """Return where an area of the design lies in the window."""
        left, top = self._left + self._scale * area.x, self._top + self._scale * area.y
        return Rect(round(left), round(top), self._length(area.w), self._length(area.h))

    def box(self, area: Rect, colour: Colour = palette.PANEL, opacity: int = 255) -> None:
        """Fill a rounded box."""
        place, radius = self.pixels(area), self._length(_CORNER_RADIUS)
        if opacity == 255:
            pygame.draw.rect(self.surface, colour, place, border_radius=radius)
            return
        sheet = pygame.Surface(place.size, pygame.SRCALPHA)
        pygame.draw.rect(sheet, (*colour, opacity), sheet.get_rect(), border_radius=radius)
        self.surface.blit(sheet, place)

    def text(
        self,
        text: str,
        area: Rect,
        size: int,
        colour: Colour = palette.TEXT,
        align: Align = "centre",
    ) -> None:
        """Write in an area, wrapped, and made smaller if it would not fit."""
        if text:
            place = self.pixels(area)
            lettering = self._lettering(text, self._length(size), colour, align, place.size)
            anchor = {"left": "midleft", "centre": "center", "right": "midright"}[align]
            self.surface.blit(lettering, lettering.get_rect(**{anchor: getattr(place, anchor)}))

    def picture(
        self, pixels: NDArray[np.uint8], area: Rect, around: Colour = palette.BACKGROUND
    ) -> None:
        """Show an RGB picture, unscaled and with rounded corners, in the middle of an area."""
        image = pygame.image.frombuffer(pixels.data, (pixels.shape[1], pixels.shape[0]), "RGB")
        place = self.surface.blit(image, image.get_rect(center=self.pixels(area).center))
        radius = self._length(_CORNER_RADIUS)
        frame = place.inflate(2 * radius, 2 * radius)
        pygame.draw.rect(self.surface, around, frame, radius, 2 * radius)

    def disc(self, area: Rect, colour: Colour) -> None:
        """Fill the circle inside a square."""
        place = self.pixels(area)
        pygame.draw.aacircle(self.surface, colour, place.center, place.w / 2)

    def arrow(self, area: Rect, direction: tuple[int, int], colour: Colour) -> None:
        """Fill an arrow inside a square. `direction` is a unit vector, with y downwards."""
        place, (x, y) = self.pixels(area), direction
        outline = (place.w / 2 * _ARROW @ [[x, y], [-y, x]] + place.center).tolist()
        pygame.draw.polygon(self.surface, colour, outline)
        pygame.draw.aalines(self.surface, colour, True, outline)

    def progress_circle(self, area: Rect, progress: float, colour: Colour) -> None:
        """Draw a circle inside a square, filled clockwise from the top by a 0..1 share."""
        place = self.pixels(area)
        for share, paint in ((1.0, palette.LINE), (min(progress, 1.0), colour)):
            if share > 0:
                angles = np.linspace(0, share * math.tau, 2 + int(share * math.tau / _ARC_STEP))
                rim = place.w / 2 * np.column_stack((np.sin(angles), -np.cos(angles)))
                outline = (np.concatenate((rim, 0.8 * rim[::-1])) + place.center).tolist()
                pygame.draw.polygon(self.surface, paint, outline)
                pygame.draw.aalines(self.surface, paint, True, outline)

    def _length(self, units: float) -> int:
        return max(1, round(self._scale * units))

    def _letter(
        self, text: str, size: int, colour: Colour, align: Align, room: tuple[int, int]
    ) -> pygame.Surface:
        printable = "".join(c if c.isprintable() else " " for c in text[:_LONGEST_TEXT])
        while True:
            font = self._font(size)
            font.align = _ALIGNMENTS[align]
            lettering = font.render(printable, True, colour, wraplength=room[0])
            if lettering.get_height() <= room[1] or size <= _SMALLEST_TYPE:
                return lettering
            size = int(0.9 * size)


def _font(size: int) -> pygame.Font:
    with warnings.catch_warnings(action="ignore"):  # A machine need not have fontconfig.
        path = pygame.font.match_font(_TYPEFACES, bold=True)
    return pygame.Font(path, round(_EM * size) if path else size)
