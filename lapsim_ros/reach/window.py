"""The picker's window: mouse and keys."""

import os
from collections.abc import Callable

import pygame

from lapsim_ros.core.errors import LapsimError
from lapsim_ros.reach.page import MAP, PREVIEW, Page
from lapsim_ros.reach.picker import Picker
from lapsim_ros.reach.uv_table import MAP_SIZE
from lapsim_ros.ui.window.painter import DESIGN_SIZE, Painter
from lapsim_ros.ui.window.window import choose_framebuffer

_HELP = (
    "Click: pick    Arrows: nudge    Tab: other tool    T: give the point to the other tool    "
    "PgUp, PgDn: select    Delete: remove    Drag, wheel: turn, zoom    Esc: close"
)
_ARROWS = {
    pygame.K_LEFT: (-1, 0),
    pygame.K_RIGHT: (1, 0),
    pygame.K_UP: (0, -1),
    pygame.K_DOWN: (0, 1),
}
_UNSEEN_DRIVERS = ("offscreen", "dummy")
_DESKTOP_SHARE = 0.9
_RADIANS_PER_PIXEL = 0.008
_ZOOM_PER_NOTCH = 1.2
_WAKE_MILLISECONDS = 250  # Python hears Ctrl-C only between waits


def open_display() -> bool:
    """Start SDL's video, and tell whether anyone could see a window."""
    if not (os.environ.get("DISPLAY") or os.environ.get("WAYLAND_DISPLAY")):
        return False
    try:
        pygame.display.init()
    except pygame.error:
        return False
    choose_framebuffer()
    return pygame.display.get_driver() not in _UNSEEN_DRIVERS


class PickerWindow:
    """Shows a picker, and turns clicks and keys into its edits. It redraws only on an event.

    Attributes:
        notice: Why the last click or key was refused; empty if it was not.
    """

    def __init__(self, picker: Picker) -> None:
        self.page = Page(picker)
        self.notice = ""
        self.closed = False
        self._picker = picker
        self._turning = False
        room = pygame.Rect((0, 0), pygame.display.get_desktop_sizes()[0]).scale_by(_DESKTOP_SHARE)
        design = pygame.Rect((0, 0), DESIGN_SIZE)
        size = min(design.size, design.fit(room).size)
        self._painter = Painter(pygame.display.set_mode(size, pygame.RESIZABLE))
        pygame.display.set_caption(f"lapsim reach: saving to {picker.file}")

    def run(self) -> None:
        """Show the window until it is closed."""
        self.draw()
        while not self.closed:
            events = [pygame.event.wait(_WAKE_MILLISECONDS), *pygame.event.get()]
            if sum(map(self.handle, events)):
                self.draw()
        pygame.display.quit()

    def draw(self) -> None:
        """Draw the page at the window's present size."""
        surface = pygame.display.get_surface()
        if surface is not None and surface.get_size() != self._painter.size:
            self._painter = Painter(surface)
        self.page.draw(self._painter, _HELP, self.notice, rough=self._turning)
        pygame.display.flip()

    def handle(self, event: pygame.Event) -> bool:
        """Act on an event, and tell whether the picture may have changed."""
        view = self.page.viewpoint
        match event.type:
            case pygame.QUIT:
                self.closed = True
            case pygame.KEYDOWN:
                self._attempt(lambda: self._on_key(event.key))
            case pygame.MOUSEBUTTONDOWN if event.button == pygame.BUTTON_LEFT:
                self._attempt(lambda: self._on_click(*event.pos))
            case pygame.MOUSEBUTTONUP if self._turning:
                self._turning = False
            case pygame.MOUSEMOTION if self._turning:
                right, down = (_RADIANS_PER_PIXEL * moved for moved in event.rel)
                self.page.viewpoint = view.turned(-right, down)
            case pygame.MOUSEWHEEL:
                self.page.viewpoint = view.zoomed(_ZOOM_PER_NOTCH**event.y)
            case _:
                return event.type in (pygame.WINDOWEXPOSED, pygame.WINDOWSIZECHANGED)
        return True

    def _attempt(self, action: Callable[[], None]) -> None:
        self.notice = ""
        try:
            action()
        except LapsimError as error:
            self.notice = f"Refused: {error}"

    def _on_click(self, x: int, y: int) -> None:
        self._turning = self._painter.pixels(PREVIEW).collidepoint(x, y)
        if (area := self._painter.pixels(MAP)).collidepoint(x, y):
            self._picker.pick(
                ((x - area.x) * MAP_SIZE // area.w, (y - area.y) * MAP_SIZE // area.h)
            )
        for index, row in self.page.list_rows().items():
            if self._painter.pixels(row).collidepoint(x, y):
                self._picker.select(index)

    def _on_key(self, key: int) -> None:
        picker = self._picker
        match key:
            case pygame.K_ESCAPE:
                self.closed = True
            case pygame.K_TAB:
                picker.side = picker.side.other
            case pygame.K_t:
                picker.hand_over()
            case pygame.K_DELETE | pygame.K_BACKSPACE:
                picker.remove()
            case pygame.K_PAGEUP | pygame.K_PAGEDOWN:
                picker.select((picker.selected or 0) + (1 if key == pygame.K_PAGEDOWN else -1))
            case _ if key in _ARROWS:
                picker.nudge(*_ARROWS[key])
