"""The strip under a video's picture: the exercise, the clock and the count."""

import functools
import os
from dataclasses import replace

import numpy as np

os.environ.setdefault("PYGAME_HIDE_SUPPORT_PROMPT", "1")
import pygame
from pygame import Rect

from lapsim_ros.core import palette
from lapsim_ros.core.types.task import Phase
from lapsim_ros.ui import wording
from lapsim_ros.ui.captions import Overlay, view_model
from lapsim_ros.ui.endoscope.board_texture import Pixels
from lapsim_ros.ui.situation import Situation
from lapsim_ros.ui.view_model import Figure
from lapsim_ros.ui.window.painter import DESIGN_SIZE, Painter
from lapsim_ros.ui.window.panels import TONES

_HEIGHT = 72  # in the units of the window's design
_TITLE = Rect(20, 10, 660, 52)
_CLOCK = Rect(700, 10, 270, 52)
_COUNT = Rect(980, 10, 280, 52)
_TYPE_SIZE = 46


class Caption:
    """Adds the strip to pictures `width` pixels wide. It never names the participant."""

    def __init__(self, width: int, speed: float) -> None:
        scale = width / DESIGN_SIZE[0]
        self._painter = Painter(pygame.Surface((width, round(scale * DESIGN_SIZE[1]))))
        self._height = 2 * round(scale * _HEIGHT / 2)  # H.264 needs an even height
        self._speed = "" if speed == 1 else f"{speed:g}\N{MULTIPLICATION SIGN} speed"
        self._strip = functools.lru_cache(maxsize=1)(self._draw)

    def under(self, picture: Pixels, situation: Situation) -> Pixels:
        """Return a picture with the strip for its situation."""
        shown = view_model(situation := _with_final_status(situation), Overlay(), now=0.0)
        task = wording.task_heading(situation.status.trial.task) if situation.status else ""
        title = ", ".join(
            filter(None, (task, wording.SIMULATED * situation.simulated, self._speed))
        )
        clock = shown.clock
        if (card := shown.result) and (result := situation.result):
            clock = Figure(card.headline, wording.clock(result.totals.active_seconds), card.tone)
        figures = (clock, shown.count) if situation.status else ()
        return np.vstack((picture, self._strip(title, figures)))

    def _draw(self, title: str, figures: tuple[Figure, ...]) -> Pixels:
        painter = self._painter
        painter.surface.fill(palette.BACKGROUND)
        painter.text(title, _TITLE, _TYPE_SIZE, palette.MUTED, "left")
        for area, (name, value, tone) in zip((_CLOCK, _COUNT), figures, strict=False):
            text = f"{wording.sentence(name)} {value}"
            painter.text(text, area, _TYPE_SIZE, TONES[tone], "right")
        pixels = pygame.surfarray.array3d(painter.surface).swapaxes(0, 1)
        return np.ascontiguousarray(pixels[: self._height], np.uint8)


def _with_final_status(situation: Situation) -> Situation:
    """Let a result speak for the status, since a recording can end between the two."""
    status, result = situation.status, situation.last_result
    if (
        status
        and result
        and (status.simulator_id, status.trial) == (result.simulator_id, result.trial)
    ):
        return replace(
            situation, status=replace(status, phase=Phase.FINISHED, totals=result.totals)
        )
    return situation
