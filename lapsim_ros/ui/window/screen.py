"""Lays out the window, and draws again only the parts that have changed."""

from collections.abc import Callable
from typing import Any

import pygame
from pygame import Rect

from lapsim_ros.core import palette
from lapsim_ros.core.types.health import Level
from lapsim_ros.ui import bindings
from lapsim_ros.ui.endoscope.board_texture import Pixels
from lapsim_ros.ui.endoscope.view import View
from lapsim_ros.ui.menu import hand_moves
from lapsim_ros.ui.situation import Situation
from lapsim_ros.ui.view_model import ViewModel
from lapsim_ros.ui.window import cards, panels
from lapsim_ros.ui.window import menu as menu_card
from lapsim_ros.ui.window.hands_picture import hands_picture
from lapsim_ros.ui.window.menu import Menu
from lapsim_ros.ui.window.painter import Painter

_Layers = tuple[tuple[Any, ...], ...]  # each a function that draws, and its arguments

_HEADER = Rect(20, 12, 1240, 40)
_VIEW = Rect(20, 62, 880, 660)
_PROMPT = Rect(20, 730, 880, 62)
_TIMER = Rect(920, 62, 340, 146)
_COUNT = Rect(920, 218, 340, 146)
_FIGURES = Rect(920, 374, 340, 83)
_INSET = Rect(920, 467, 340, 255)
_FOOTNOTE = Rect(920, 730, 340, 62)
_MOST_TALLIES = 2
_PROGRESS = _TIMER.union(_COUNT)
_STEPS = _FIGURES.union(_INSET)


class Screen:
    """Draws a view model. Calibration has the hands in the view; practice has the endoscope."""

    def __init__(self, situation: Situation, view: View) -> None:
        self._situation = situation
        self._view = view
        self._painter: Painter | None = None
        self._calibrating = False
        self._drawn: dict[tuple[int, ...], tuple[object, ...]] = {}
        self._changed = False
        self._hands: tuple[object, Pixels] | None = None

    def invalidate(self) -> None:
        """Draw everything next time."""
        self._painter = None

    def seek_share(self, click: tuple[int, int]) -> float | None:
        """Return how far along the replay's bar a click lies, from 0 to 1, if it is on it."""
        if self._painter is None:
            return None
        bar = self._painter.pixels(_PROMPT)
        return (click[0] - bar.x) / bar.w if bar.collidepoint(click) else None

    def menu_row(self, click: tuple[int, int], menu: Menu) -> int | None:
        """Return which of the menu's exercises a click is on, if any."""
        rows = menu_card.rows(_VIEW, menu)
        places = map(self._painter.pixels, rows) if self._painter else ()
        return next((i for i, place in enumerate(places) if place.collidepoint(click)), None)

    def draw(
        self,
        surface: pygame.Surface,
        model: ViewModel,
        *,
        help_open: bool = False,
        menu: Menu | None = None,
    ) -> bool:
        """Bring a surface up to date, and tell whether anything on it has changed."""
        painter = self._painter_for(surface, calibrating=model.calibration is not None)
        self._changed = False
        self._part(painter, _HEADER, panels.header, model.title, model.badges)
        if menu:
            self._part(painter, _VIEW, menu_card.draw, menu)
        else:
            layers = self._help(model) if help_open else _cards(model)
            self._part(painter, _VIEW, _layers, _Same(self._main_picture(painter, model)), layers)
        if calibration := model.calibration:
            self._part(painter, _STEPS, panels.steps, calibration.steps, calibration.current)
            self._part(painter, _PROGRESS, panels.progress, calibration.share, calibration.text)
        else:
            self._draw_figures(painter, model)
        if model.replay:
            self._part(painter, _PROMPT, panels.seek_bar, model.replay)
        else:
            self._part(painter, _PROMPT, panels.prompt, "" if menu else model.prompt)
        self._part(painter, _FOOTNOTE, panels.footnote, model.footnote)
        return self._changed

    def _painter_for(self, surface: pygame.Surface, *, calibrating: bool) -> Painter:
        if not self._painter or (self._painter.size, self._calibrating) != (
            surface.size,
            calibrating,
        ):
            self._painter, self._calibrating = Painter(surface), calibrating
            self._drawn.clear()
            surface.fill(palette.BACKGROUND)
        self._painter.surface = surface
        return self._painter

    def _main_picture(self, painter: Painter, model: ViewModel) -> Pixels | None:
        if model.calibration:
            return self._hands_picture(painter, _VIEW, model)
        return self._view.picture(painter.pixels(_VIEW).size)

    def _draw_figures(self, painter: Painter, model: ViewModel) -> None:
        self._part(painter, _TIMER, panels.figure, *model.clock)
        self._part(painter, _COUNT, panels.figure, *model.count)
        self._part(painter, _FIGURES, panels.tallies, model.figures[:_MOST_TALLIES])
        if model.shows_hands:
            picture = self._hands_picture(painter, _INSET, model)
            self._part(painter, _INSET, _layers, _Same(picture), ())
        else:
            self._part(painter, _INSET, panels.jaws, model.openings)

    def _help(self, model: ViewModel) -> _Layers:
        situation = self._situation
        steering = "" if situation.replay else situation.input
        hands = hand_moves(situation) if steering == "hands" else ()
        sections = (*bindings.steering_keys(steering), *bindings.help_sections(situation))
        # Only an error is worth hiding the help for.
        errors = tuple(notice for notice in model.notices if notice.level >= Level.ERROR)
        return (cards.key_help, hands, sections), (cards.banners, errors)

    def _hands_picture(self, painter: Painter, area: Rect, model: ViewModel) -> Pixels:
        # The camera's picture is left out of this, so that it changes only with its landmarks.
        shown = room, hands, homes = painter.pixels(area).size, model.hands, model.homes
        if self._hands is None or self._hands[0] != shown:
            camera = self._situation.camera if hands else None
            mirrored = bool(self._situation.setting("hand_tracker.mirrored"))
            self._hands = shown, hands_picture(room, hands, camera, homes, camera_mirrored=mirrored)
        return self._hands[1]

    def _part(self, painter: Painter, area: Rect, draw: Callable[..., None], *state: Any) -> None:
        if self._drawn.get(tuple(area)) != (draw, *state):
            self._drawn[tuple(area)] = (draw, *state)
            self._changed = True
            painter.surface.set_clip(painter.pixels(area))
            painter.surface.fill(palette.BACKGROUND)
            draw(painter, area, *state)
            painter.surface.set_clip(None)


class _Same:
    """A picture that equals only itself, which is far quicker to tell than comparing pixels."""

    def __init__(self, pixels: Pixels | None) -> None:
        self.pixels = pixels

    def __eq__(self, other: object) -> bool:
        return isinstance(other, _Same) and other.pixels is self.pixels

    def __hash__(self) -> int:
        return id(self.pixels)


def _layers(painter: Painter, area: Rect, picture: _Same, layers: _Layers) -> None:
    if picture.pixels is None:
        painter.box(area)
    else:
        painter.picture(picture.pixels, area)
    for draw, *state in layers:
        draw(painter, area, *state)


def _cards(model: ViewModel) -> _Layers:
    shown: list[tuple[Any, ...]] = []
    if model.result:
        shown.append((cards.result, model.result))
    if model.retry_offer:
        shown.append((cards.retry_offer, *model.retry_offer))
    if model.message:
        shown.append((cards.message, *model.message))
    return (*shown, (cards.edge_arrows, model.edge_warnings), (cards.banners, model.notices))
