"""Lays out the window, and draws again only the parts that have changed."""

from collections.abc import Callable
from dataclasses import dataclass
from typing import Any

import pygame
from pygame import Rect

from lapsim_ros.core import palette
from lapsim_ros.core.types.calibration import CalibrationStatus, Stage
from lapsim_ros.core.types.commands import COMMAND_LIFETIME
from lapsim_ros.core.types.health import Level
from lapsim_ros.core.types.keys import Speed
from lapsim_ros.core.types.task import Phase, Totals
from lapsim_ros.ui import captions, figures
from lapsim_ros.ui.edge_watch import EdgeWarning
from lapsim_ros.ui.endoscope.board_texture import Pixels
from lapsim_ros.ui.endoscope.view import View
from lapsim_ros.ui.situation import Situation
from lapsim_ros.ui.window import bindings, cards, panels
from lapsim_ros.ui.window.hands_picture import hands_picture
from lapsim_ros.ui.window.painter import Painter
from lapsim_ros.ui.wording import Notice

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


@dataclass
class Overlay:
    """What the window shows that no topic carries."""

    notices: tuple[Notice, ...] = ()
    edge_warnings: tuple[EdgeWarning, ...] = ()
    help_open: bool = False
    speed: Speed = Speed.NORMAL
    retry_progress: float | None = None
    awaits_hands: bool = False


class Screen:
    """Draws a situation. Calibration has the hands in the view; practice has the endoscope."""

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

    def draw(self, surface: pygame.Surface, overlay: Overlay, now: float) -> bool:
        """Bring a surface up to date, and tell whether anything on it has changed."""
        situation, guidance = self._situation, self._situation.guidance
        painter = self._painter_for(surface, calibrating=guidance is not None)
        self._changed = False
        self._part(
            painter, _HEADER, panels.header, captions.title(situation), captions.badges(situation)
        )
        if guidance:
            self._draw_calibration(painter, guidance, overlay, now)
        else:
            self._draw_practice(painter, overlay, now)
        if situation.replay:
            self._part(painter, _PROMPT, panels.seek_bar, situation.replay)
        else:
            self._part(painter, _PROMPT, panels.prompt, captions.prompt(situation))
        self._part(painter, _FOOTNOTE, panels.footnote, captions.footnote(situation, overlay.speed))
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

    def _draw_calibration(
        self, painter: Painter, guidance: CalibrationStatus, overlay: Overlay, now: float
    ) -> None:
        hint = (Notice(Level.WARN, guidance.hint),) if guidance.hint else ()
        self._draw_view(painter, self._hands_picture(painter, _VIEW, now), overlay, hint)
        stages = [
            s for s in captions.STEP_NAMES if s is not Stage.FIST or self._situation.calibrates_fist
        ]
        current = stages.index(guidance.stage) if guidance.stage in stages else len(stages) - 1
        self._part(
            painter, _STEPS, panels.steps, tuple(captions.STEP_NAMES[s] for s in stages), current
        )
        self._part(painter, _PROGRESS, panels.progress, *captions.progress(guidance))

    def _draw_practice(self, painter: Painter, overlay: Overlay, now: float) -> None:
        situation = self._situation
        self._draw_view(painter, self._view.picture(painter.pixels(_VIEW).size), overlay)
        totals = situation.status.totals if situation.status else Totals()
        counted = situation.metrics.counted
        self._part(painter, _TIMER, panels.figure, *captions.timer(situation, totals))
        self._part(painter, _COUNT, panels.figure, counted, figures.count(totals), palette.TEXT)
        own = tuple(figures.own_figures(totals, situation.metrics).items())
        self._part(painter, _FIGURES, panels.tallies, own[:_MOST_TALLIES])
        if situation.hands:
            picture = self._hands_picture(painter, _INSET, now)
            self._part(painter, _INSET, _layers, _Same(picture), ())
        else:
            self._part(painter, _INSET, panels.jaws, captions.openings(situation))

    def _draw_view(
        self,
        painter: Painter,
        picture: Pixels | None,
        overlay: Overlay,
        hint: tuple[Notice, ...] = (),
    ) -> None:
        layers = (
            *_cards(self._situation, overlay, picture),
            (cards.edge_arrows, overlay.edge_warnings),
            (cards.banners, overlay.notices + hint),
        )
        if overlay.help_open:  # Only an error is worth hiding the keys for.
            errors = tuple(notice for notice in overlay.notices if notice.level >= Level.ERROR)
            sections = bindings.help_sections(self._situation)
            layers = ((cards.key_help, sections), (cards.banners, errors))
        self._part(painter, _VIEW, _layers, _Same(picture), layers)

    def _hands_picture(self, painter: Painter, area: Rect, now: float) -> Pixels:
        situation, room = self._situation, painter.pixels(area).size
        paused = situation.replay is not None and situation.replay.paused
        fresh = paused or now - situation.hands_heard <= COMMAND_LIFETIME
        hands, camera = (situation.hands, situation.camera) if fresh else (None, None)
        homes = situation.calibration.hands if situation.calibration and situation.guidance else ()
        # The camera's picture is left out of this, so that it changes only with its landmarks.
        shown = (room, hands, homes)
        if self._hands is None or self._hands[0] != shown:
            mirrored = situation.camera_mirrored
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


def _layers(painter: Painter, area: Rect, picture: _Same, layers: tuple[Any, ...]) -> None:
    if picture.pixels is None:
        painter.box(area)
    else:
        painter.picture(picture.pixels, area)
    for draw, *state in layers:
        draw(painter, area, *state)


def _cards(situation: Situation, overlay: Overlay, picture: Pixels | None) -> list[tuple[Any, ...]]:
    if result := situation.result:
        shown: list[tuple[Any, ...]] = [
            (cards.result, result, situation.metrics, situation.simulated)
        ]
        if overlay.retry_progress is not None:
            offer = f"Retry: open {situation.hands_in_words}, then pinch and hold"
            shown.append((cards.retry_offer, offer, overlay.retry_progress))
        return shown
    if picture is None:
        return [(cards.message, "Starting", "Waiting for the simulator")]
    if overlay.awaits_hands:
        return [(cards.message, "Get ready", f"Show {situation.hands_in_words} to go on")]
    if situation.phase is Phase.PAUSED:
        return [(cards.message, "Paused", captions.pause_advice(situation))]
    return []
