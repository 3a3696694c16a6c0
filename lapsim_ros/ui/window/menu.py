"""The window's menu: a name, an exercise and its level."""

import functools
from dataclasses import dataclass, replace
from pathlib import Path
from typing import Self

import cv2
import numpy as np
from pygame import Rect

from lapsim_ros.core import palette
from lapsim_ros.core.names import LONGEST_NAME
from lapsim_ros.sim.settings import LEVELS, STANDARD
from lapsim_ros.ui.endoscope.board_texture import Pixels
from lapsim_ros.ui.menu import Offer
from lapsim_ros.ui.window.painter import Painter

_PADDING = 24
_ROW_PITCH = 60  # if there is room
_ROW_GAP = 4
_LIST_HEIGHT = 456
_LIST_TOP = 138
_LIST_WIDTH = 310
_KEYS = "Up, Down: exercise     Left, Right: level     Enter: start     Tab: back"


@dataclass(frozen=True)
class Menu:
    """What has been typed and chosen so far."""

    offers: tuple[Offer, ...]
    name: str
    index: int
    wanted_level: str

    @property
    def offer(self) -> Offer:
        """The chosen exercise."""
        return self.offers[self.index]

    @property
    def level(self) -> str:
        """The chosen level, if the exercise has it."""
        return self.wanted_level if self.wanted_level in self.offer.levels else STANDARD

    def after_key(self, key: str) -> Self:
        """Return the menu as a key leaves it."""
        if key in ("up", "down"):
            step = 1 if key == "down" else -1
            return replace(self, index=(self.index + step) % len(self.offers))
        if key in ("left", "right"):
            return replace(self, wanted_level=LEVELS[key == "right"])
        return replace(self, name=self.name[:-1]) if key == "backspace" else self

    def after_text(self, typed: str) -> Self:
        """Return the menu with more of the name."""
        return replace(self, name=(self.name + typed)[:LONGEST_NAME])


def rows(view: Rect, menu: Menu) -> list[Rect]:
    """Return where each exercise is listed."""
    count = len(menu.offers)
    pitch = min(_ROW_PITCH, _LIST_HEIGHT // count)
    first = Rect(view.x + _PADDING, view.y + _LIST_TOP, _LIST_WIDTH, pitch - _ROW_GAP)
    return [first.move(0, index * pitch) for index in range(count)]


def draw(painter: Painter, view: Rect, menu: Menu) -> None:
    """Cover the view with the menu."""
    painter.box(view)
    inner = view.inflate(-2 * _PADDING, -2 * _PADDING)
    painter.text("TYPE YOUR NAME", inner.move_to(h=28), 28, palette.MUTED, "left")
    field = inner.move_to(y=inner.y + 36, h=64)
    painter.box(field, palette.BACKGROUND)
    painter.text(f"{menu.name}|", field.inflate(-_PADDING, -8), 48, align="left")
    for offer, place in zip(menu.offers, rows(view, menu), strict=True):
        chosen = offer is menu.offer
        painter.box(place, palette.GOOD if chosen else palette.BACKGROUND)
        colour = palette.BACKGROUND if chosen else palette.MUTED if offer.refusal else palette.TEXT
        painter.text(offer.title, place.inflate(-_PADDING, 0), 36, colour, "left")
    left = inner.x + _LIST_WIDTH + _PADDING
    _draw_details(painter, Rect(left, view.y + _LIST_TOP, inner.right - left, 300), menu)
    painter.text(_KEYS, inner.move_to(y=inner.bottom - 30, h=30), 28, palette.MUTED)


def _draw_details(painter: Painter, area: Rect, menu: Menu) -> None:
    offer = menu.offer
    if offer.picture:
        painter.picture(_picture(offer.picture, painter.pixels(area).h), area, palette.PANEL)
    text = area.move_to(y=area.bottom + 8, h=76)
    colour = palette.CAUTION if offer.refusal else palette.TEXT
    painter.text(offer.refusal or offer.summary, text, 30, colour)
    width = 170
    for index, level in enumerate(offer.levels):
        left = area.centerx + (2 * index - len(offer.levels)) * width // 2
        chip, chosen = Rect(left + 4, text.bottom + 6, width - 8, 44), level == menu.level
        painter.box(chip, palette.GOOD if chosen else palette.BACKGROUND)
        painter.text(level.title(), chip, 32, palette.BACKGROUND if chosen else palette.MUTED)


@functools.lru_cache(maxsize=8)
def _picture(path: Path, height: int) -> Pixels:
    stored = cv2.cvtColor(np.asarray(cv2.imread(str(path))), cv2.COLOR_BGR2RGB)
    width = round(height * stored.shape[1] / stored.shape[0])
    return np.asarray(cv2.resize(stored, (width, height), interpolation=cv2.INTER_AREA), np.uint8)
