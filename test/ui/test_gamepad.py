import ctypes

import psutil
import pygame
import pytest

from lapsim_ros.control.teleop_gamepad import gamepad_pushes
from lapsim_ros.core.types.basics import Side
from lapsim_ros.core.types.keys import PadAxis, PadButton
from lapsim_ros.ui.window.gamepad import Gamepad

GAME_CONTROLLER = 1


@pytest.fixture
def sdl(monkeypatch):
    """The SDL that pygame has loaded, for its virtual joysticks."""
    monkeypatch.setenv("SDL_VIDEODRIVER", "dummy")
    monkeypatch.setenv("SDL_JOYSTICK_ALLOW_BACKGROUND_EVENTS", "1")
    pygame.display.init()
    paths = (region.path for region in psutil.Process().memory_maps())
    library = ctypes.CDLL(next(path for path in paths if "/libSDL2-" in path))
    library.SDL_JoystickOpen.restype = ctypes.c_void_p
    yield library
    pygame.quit()


def test_a_pad_can_be_plugged_in_used_and_pulled_out(sdl):
    gamepad = Gamepad()
    if gamepad.read(1.0):
        pytest.skip("a real gamepad is plugged in")
    index = sdl.SDL_JoystickAttachVirtual(GAME_CONTROLLER, len(PadAxis), len(PadButton), 0)
    stick = ctypes.c_void_p(sdl.SDL_JoystickOpen(index))
    assert gamepad.read(1.0) is not None
    sdl.SDL_JoystickSetVirtualAxis(stick, PadAxis.LEFT_Y, -32768)
    sdl.SDL_JoystickSetVirtualAxis(stick, PadAxis.RIGHT_TRIGGER, 32767)
    sdl.SDL_JoystickSetVirtualButton(stick, PadButton.A, 1)
    pygame.event.pump()
    pushes = gamepad_pushes(gamepad.read(2.0), 0.1)
    assert pushes[Side.LEFT].rates.pitch == 1
    assert (pushes[Side.RIGHT].jaw, pushes[Side.RIGHT].rates.insertion) == (0, 1)
    sdl.SDL_JoystickDetachVirtual(index)
    pygame.event.pump()
    assert gamepad.read(3.0) is None
