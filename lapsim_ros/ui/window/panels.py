"""The panels around the view. Each draws only from its arguments, which say when to draw again."""

from pygame import Rect

from lapsim_ros.core import palette
from lapsim_ros.core.palette import Colour
from lapsim_ros.core.types.basics import Side
from lapsim_ros.core.types.replay import ReplayStatus
from lapsim_ros.ui import wording
from lapsim_ros.ui.view_model import Badge, Figure, Tone
from lapsim_ros.ui.window.painter import Painter

TONES = {
    Tone.PLAIN: palette.TEXT,
    Tone.MUTED: palette.MUTED,
    Tone.INFO: palette.SIDES[Side.LEFT],
    Tone.GOOD: palette.GOOD,
    Tone.CAUTION: palette.CAUTION,
    Tone.BAD: palette.BAD,
}
_BADGE_WIDTH = 236
_PADDING = 18


def header(painter: Painter, area: Rect, title: str, badges: tuple[Badge, ...]) -> None:
    """Say whose trial this is, and what is unusual about it."""
    right = area.right
    for text, tone in badges:
        badge = Rect(right - _BADGE_WIDTH, area.y, _BADGE_WIDTH, area.h)
        painter.box(badge, TONES[tone])
        painter.text(text, badge.inflate(-_PADDING, 0), 28, palette.BACKGROUND)
        right = badge.x - _PADDING // 2
    painter.text(title, Rect(area.x, area.y, right - area.x, area.h), 36, palette.MUTED, "left")


def prompt(painter: Painter, area: Rect, text: str) -> None:
    """Say what to do now."""
    painter.text(text, area, 54)


def footnote(painter: Painter, area: Rect, lines: tuple[str, ...]) -> None:
    """Point the way to the keys."""
    height = area.h // len(lines)
    for index, line in enumerate(lines):
        painter.text(line, area.move_to(y=area.y + index * height, h=height), 28, palette.MUTED)


def figure(painter: Painter, area: Rect, name: str, value: str, tone: Tone) -> None:
    """Show one number large enough to read from across the room."""
    painter.box(area)
    painter.text(name.upper(), Rect(area.x, area.y + 12, area.w, 28), 28, palette.MUTED)
    painter.text(value, Rect(area.x, area.y + 40, area.w, area.h - 44), 136, TONES[tone])


def tallies(painter: Painter, area: Rect, counts: tuple[Figure, ...]) -> None:
    """Show lesser figures side by side."""
    painter.box(area)
    width = area.w // max(len(counts), 1)
    for index, (name, count, _) in enumerate(counts):
        cell = Rect(area.x + index * width, area.y + 8, width, 24)
        painter.text(name.upper(), cell, 24, palette.MUTED)
        painter.text(count, cell.move_to(y=cell.bottom, h=area.h - 36).inflate(-_PADDING, 0), 58)


def progress(painter: Painter, area: Rect, share: float, text: str) -> None:
    """Show how much of a hold or a countdown has passed."""
    painter.box(area)
    side = min(area.size) - 2 * _PADDING
    circle = Rect(0, 0, side, side).move_to(center=area.center)
    painter.progress_circle(circle, share, palette.GOOD)
    painter.text(text, circle.scale_by(0.66, 0.5), 190 if text.isdigit() else 64)


def steps(painter: Painter, area: Rect, names: tuple[str, ...], current: int) -> None:
    """List the steps of calibration, with those done in green."""
    painter.box(area)
    height = (area.h - 2 * _PADDING) // len(names)
    for index, name in enumerate(names):
        row = Rect(area.x + 2 * _PADDING, area.y + _PADDING + index * height, area.w, height)
        colour = palette.TEXT if index == current else palette.MUTED
        dot = Rect(0, 0, 38, 38).move_to(midleft=row.midleft)
        painter.disc(dot, palette.GOOD if index < current else colour)
        painter.text(str(index + 1), dot, 32, palette.BACKGROUND)
        painter.text(name, row.move(58, 0), 42, colour, "left")


def jaws(painter: Painter, area: Rect, openings: tuple[float, ...]) -> None:
    """Show each tool's colour, and how far its jaws are open, from 0 to 1."""
    painter.box(area)
    inner = area.inflate(-2 * _PADDING, -2 * _PADDING)
    for index, (side, opening) in enumerate(zip(Side, openings, strict=False)):
        half = inner.move_to(h=inner.h // 2).move(0, index * inner.h // 2)
        label = half.move_to(y=half.y + 14, h=40)
        painter.text(f"{side.title()} jaw", label, 32, palette.SIDES[side], "left")
        painter.text(f"{opening:.0%} open", label, 32, palette.MUTED, "right")
        _bar(painter, label.move_to(y=label.bottom + 6, h=22), opening, palette.SIDES[side])


def seek_bar(painter: Painter, area: Rect, replay: ReplayStatus) -> None:
    """Show where a replay stands. The bar spans the area, so that a click maps to a time."""
    share = replay.position / replay.duration if replay.duration > 0 else 0.0
    _bar(painter, area.move_to(h=16), share, palette.SIDES[Side.LEFT])
    line = area.move_to(y=area.y + 20, h=area.h - 20)
    place = f"{wording.clock(replay.position)} / {wording.clock(replay.duration)}"
    modes = ("Paused" * replay.paused, "Loop" * replay.loop, f"Speed {replay.speed:g}x")
    painter.text(place, line, 36, align="left")
    painter.text("    ".join(filter(None, modes)), line, 36, align="right")


def _bar(painter: Painter, area: Rect, share: float, colour: Colour) -> None:
    painter.box(area, palette.LINE)
    if share > 0:
        painter.box(area.move_to(w=max(area.h, round(min(share, 1.0) * area.w))), colour)
