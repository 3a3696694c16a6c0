"""The operating system's window, and what the operator does to it."""

import os
from dataclasses import dataclass, field

import pygame

from lapsim_ros.core import palette
from lapsim_ros.core.types.keys import PadButton
from lapsim_ros.ui.window.painter import DESIGN_SIZE

_TITLE = "LapSim trainer"
_SMALLEST = (640, 400)  # px
_DESKTOP_SHARE = 0.9
_UNSEEN_DRIVERS = ("dummy", "offscreen")
_ACCELERATION = "SDL_FRAMEBUFFER_ACCELERATION"
_PAD_KEYS = {button.value: f"pad {button.name.lower()}" for button in PadButton}


@dataclass
class Inputs:
    """What happened since the last look. `down` includes keys tapped and let go meanwhile."""

    pressed: list[str] = field(default_factory=list)
    down: set[str] = field(default_factory=set)
    typed: str = ""  # only while text is being entered
    clicks: list[tuple[int, int]] = field(default_factory=list)
    exposed: bool = False
    closed: bool = False


class Window:
    """One resizable window."""

    @classmethod
    def open(cls) -> "Window | None":
        """Open the window, or return None where nobody could see it."""
        # Without focus SDL would report the triggers as let go, and the jaws would open.
        os.environ.setdefault("SDL_JOYSTICK_ALLOW_BACKGROUND_EVENTS", "1")
        try:
            pygame.display.init()
        except pygame.error:
            return None
        driver = pygame.display.get_driver()
        if driver in _UNSEEN_DRIVERS and os.environ.get("SDL_VIDEODRIVER") != driver:
            pygame.display.quit()
            return None
        choose_framebuffer()
        return cls()

    def __init__(self) -> None:
        desktop = pygame.display.get_desktop_sizes()[0]
        fits = (
            _DESKTOP_SHARE * room / need for room, need in zip(desktop, DESIGN_SIZE, strict=True)
        )
        scale = min(1.0, *fits)
        size = (round(scale * DESIGN_SIZE[0]), round(scale * DESIGN_SIZE[1]))
        self._window = pygame.Window(_TITLE, size, resizable=True)
        self._window.minimum_size = _SMALLEST
        self._window.set_icon(_icon())
        pygame.key.stop_text_input()  # Held letters steer; they must not open an accent picker.
        self.minimised = False
        self._full_screen = False
        self._held: set[str] = set()

    @property
    def surface(self) -> pygame.Surface:
        """What to draw on. It changes with the window's size."""
        return self._window.get_surface()

    def present(self) -> None:
        """Show what has been drawn."""
        self._window.flip()

    def toggle_full_screen(self) -> None:
        """Fill the screen, or stop filling it."""
        self._full_screen = not self._full_screen
        if self._full_screen:
            self._window.set_fullscreen(desktop=True)
        else:
            self._window.set_windowed()

    def enter_text(self, *, on: bool) -> None:
        """Let the keys write text, in whatever language they are set to, or stop that."""
        (pygame.key.start_text_input if on else pygame.key.stop_text_input)()

    def poll(self) -> Inputs:
        """Take all waiting events."""
        inputs = Inputs()
        for event in pygame.event.get():
            self._note_control(event, inputs)
            self._note_window(event, inputs)
        inputs.down |= self._held
        return inputs

    def close(self) -> None:
        """Close the window, and with it the sound and the gamepad."""
        self._window.destroy()
        pygame.quit()

    def _note_control(self, event: pygame.Event, inputs: Inputs) -> None:
        if event.type == pygame.KEYDOWN:
            key = pygame.key.name(event.key)
            # Shortcuts such as Alt-Tab belong to the desktop, but nothing may mask the stop key.
            if key == "escape" or not event.mod & (
                pygame.KMOD_ALT | pygame.KMOD_CTRL | pygame.KMOD_GUI
            ):
                inputs.pressed.append(key)
                inputs.down.add(key)
                self._held.add(key)
        elif event.type == pygame.KEYUP:
            self._held.discard(pygame.key.name(event.key))
        elif event.type == pygame.TEXTINPUT:
            inputs.typed += event.text
        elif event.type == pygame.CONTROLLERBUTTONDOWN and event.button in _PAD_KEYS:
            inputs.pressed.append(_PAD_KEYS[event.button])
        elif event.type == pygame.MOUSEBUTTONDOWN and event.button == pygame.BUTTON_LEFT:
            inputs.clicks.append(event.pos)

    def _note_window(self, event: pygame.Event, inputs: Inputs) -> None:
        if event.type in (pygame.QUIT, pygame.WINDOWCLOSE):
            inputs.closed = True
        elif event.type == pygame.WINDOWFOCUSLOST:
            self._held.clear()
        elif event.type == pygame.WINDOWMINIMIZED:
            self.minimised = True
        elif event.type in (pygame.WINDOWRESTORED, pygame.WINDOWMAXIMIZED, pygame.WINDOWSHOWN):
            self.minimised, inputs.exposed = False, True
        elif event.type in (pygame.WINDOWEXPOSED, pygame.WINDOWSIZECHANGED):
            inputs.exposed = True


def choose_framebuffer() -> None:
    """Tell SDL how to show pixels. Call it between starting its video and opening a window."""
    driver = pygame.display.get_driver()
    if driver == "wayland":  # where OpenGL is SDL's only way
        os.environ.pop(_ACCELERATION, None)
    elif driver == "x11":
        os.environ.setdefault(_ACCELERATION, "0")


def _icon() -> pygame.Surface:
    """Return a ring on its peg, seen from above."""
    icon = pygame.Surface((64, 64), pygame.SRCALPHA)
    pygame.draw.circle(icon, palette.object_colour(0), (32, 32), 30, width=13)
    pygame.draw.circle(icon, palette.IVORY, (32, 32), 10)
    return icon
