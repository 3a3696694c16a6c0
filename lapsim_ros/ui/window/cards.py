"""What is laid over the view: warnings, the pause, the result and the help."""

from pygame import Rect

from lapsim_ros.core import palette
from lapsim_ros.core.types.basics import Side
from lapsim_ros.core.types.health import Level
from lapsim_ros.ui.bindings import Rows
from lapsim_ros.ui.edge_watch import EdgeWarning, Way
from lapsim_ros.ui.view_model import ResultCard
from lapsim_ros.ui.window.painter import Painter
from lapsim_ros.ui.window.panels import TONES
from lapsim_ros.ui.wording import Notice

_OPACITY = 232
_MARGIN = 12
_BANNER_HEIGHT = 62
_MOST_BANNERS = 3
_LETTER_WIDTH = 18
_HELP_ROW_HEIGHT = 31
_FIGURES_ACROSS = (3, 4)  # the fewest and the most, in each of two rows
_ARROWS = {Way.RIGHT: (1, 0), Way.DOWN: (0, 1), Way.LEFT: (-1, 0), Way.UP: (0, -1)}


def banners(painter: Painter, view: Rect, notices: tuple[Notice, ...]) -> None:
    """Stack notices at the top, where they hide no object."""
    for index, notice in enumerate(notices[:_MOST_BANNERS]):
        top = view.y + _MARGIN + index * (_BANNER_HEIGHT + _MARGIN // 2)
        banner = Rect(view.x + _MARGIN, top, view.w - 2 * _MARGIN, _BANNER_HEIGHT)
        if notice.level is Level.OK:  # Good news should not pull the eye from the task.
            width = _LETTER_WIDTH * (len(notice.text) + 4)
            banner = banner.inflate(min(0, width - banner.w), 0)
        painter.box(banner, palette.LEVELS[notice.level])
        text = banner.inflate(-2 * _MARGIN, -4)
        painter.text(notice.text, text, 44, palette.BACKGROUND)


def edge_arrows(painter: Painter, view: Rect, warnings: tuple[EdgeWarning, ...]) -> None:
    """Show which way to move each hand, beside the board, on its tool's side and in its colour."""
    inner = view.inflate(-2 * _MARGIN, 0)
    for side, way, _ in warnings:
        card = Rect(0, 0, 132, 144).move_to(midleft=inner.midleft)
        if side is Side.RIGHT:
            card.right = inner.right
        painter.box(card, palette.BACKGROUND, _OPACITY)
        colour = palette.SIDES[side]
        sign = Rect(0, 0, 88, 88).move_to(midtop=(card.centerx, card.y + _MARGIN))
        if way in _ARROWS:
            painter.arrow(sign, _ARROWS[way], colour)
        else:
            painter.text("Back", sign.inflate(36, 0), 64, colour)
        painter.text(f"{side.title()} hand", card.move_to(y=sign.bottom + 4, h=32), 30, colour)


def message(painter: Painter, view: Rect, title: str, advice: str) -> None:
    """Say in a word why nothing moves, and what to do about it."""
    card = Rect(0, 0, 640, 200).move_to(center=view.center)
    painter.box(card, palette.BACKGROUND, _OPACITY)
    painter.text(title, card.move_to(y=card.y + 24, h=100), 110)
    painter.text(advice, card.move_to(y=card.y + 126, h=56).inflate(-40, 0), 38, palette.MUTED)


def result(painter: Painter, view: Rect, shown: ResultCard) -> None:
    """Show how an attempt ended, with its headline figures."""
    card = Rect(0, 0, 780, 430).move_to(midbottom=(view.centerx, view.bottom - 110))
    painter.box(card, palette.BACKGROUND, _OPACITY)
    painter.text(shown.headline, card.move_to(y=card.y + 22, h=96), 116, TONES[shown.tone])
    painter.text(shown.remark, card.move_to(y=card.y + 116, h=36), 34, palette.MUTED)
    fewest, most = _FIGURES_ACROSS
    across = most if len(shown.figures) >= 2 * most else fewest
    width = (card.w - 2 * _MARGIN) // across
    for index, (name, value, _) in enumerate(shown.figures[: 2 * across]):
        row, column = divmod(index, across)
        cell = Rect(card.x + _MARGIN + column * width, card.y + 172 + row * 124, width, 70)
        painter.text(value, cell.inflate(-_MARGIN, 0), 240 // across)
        painter.text(
            name.upper(), cell.move_to(y=cell.bottom, h=28).inflate(-_MARGIN, 0), 28, palette.MUTED
        )


def retry_offer(painter: Painter, view: Rect, text: str, progress: float) -> None:
    """Offer the retry gesture, and show how long it has been held."""
    card = Rect(0, 0, 780, 86).move_to(midbottom=(view.centerx, view.bottom - _MARGIN))
    painter.box(card, palette.BACKGROUND, _OPACITY)
    circle = Rect(0, 0, 64, 64).move_to(midleft=(card.x + 24, card.centery))
    painter.progress_circle(circle, progress, palette.GOOD)
    painter.text(text, card.move_to(x=circle.right + 20, w=card.w - 130), 42, align="left")


def key_help(
    painter: Painter, view: Rect, hands: Rows, sections: tuple[tuple[str, Rows], ...]
) -> None:
    """Say how hands steer, if they do, and below that list the keys in two columns."""
    card = view.inflate(-2 * _MARGIN, -2 * _MARGIN)
    painter.box(card, palette.BACKGROUND, _OPACITY)
    if hands:
        line = Rect(card.x + 24, card.y + 16, card.w - 48, _HELP_ROW_HEIGHT)
        painter.text("HOW YOUR HANDS STEER", line, 28, palette.GOOD, "left")
        for move, answer in hands:
            line.y += _HELP_ROW_HEIGHT
            painter.text(move, line.move_to(w=330), 28, align="left")
            painter.text(answer, line.move_to(x=line.x + 340, w=470), 28, palette.MUTED, "left")
        card = card.move_to(y=line.bottom, h=card.bottom - line.bottom)
    width = card.w // 2
    columns = (sections[::2], sections[1::2])
    longest = max(sum(len(rows) + 1.5 for _, rows in column) for column in columns)
    for index, column in enumerate(columns):
        top = card.centery - round((longest - 0.5) * _HELP_ROW_HEIGHT / 2)
        line = Rect(card.x + index * width + 24, top, width - 30, _HELP_ROW_HEIGHT)
        for heading, rows in column:
            painter.text(heading.upper(), line, 28, palette.GOOD, "left")
            for keys, meaning in rows:
                line.y += _HELP_ROW_HEIGHT
                painter.text(keys, line.move_to(w=128), 30, align="left")
                rest = line.move_to(x=line.x + 136, w=line.w - 136)
                painter.text(meaning, rest, 28, palette.MUTED, "left")
            line.y += 3 * _HELP_ROW_HEIGHT // 2
