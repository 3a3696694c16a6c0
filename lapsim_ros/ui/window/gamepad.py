"""The first gamepad that SDL knows, read as ROS's `game_controller_node` would publish it."""

import pygame
from pygame._sdl2 import controller

from lapsim_ros.core.types.keys import PadAxis, PadButton
from lapsim_ros.core.types.standard import Joy

_FULL_TRAVEL = 32767


class Gamepad:
    """May be plugged in and pulled out at any time."""

    def __init__(self) -> None:
        pygame.joystick.init()
        controller.init()
        self._pad: controller.Controller | None = None

    def read(self, stamp: float) -> Joy | None:
        """Return the pad's state, or None if there is no pad."""
        try:
            if not (self._pad and self._pad.attached()):
                known = filter(controller.is_controller, range(controller.get_count()))
                self._pad = next(map(controller.Controller, known), None)
            if self._pad is None:
                return None
            axes = tuple(min(-self._pad.get_axis(axis) / _FULL_TRAVEL, 1.0) for axis in PadAxis)
            buttons = tuple(int(self._pad.get_button(button)) for button in PadButton)
        except pygame.error:  # pulled out between two calls
            self._pad = None
            return None
        return Joy(stamp=stamp, axes=axes, buttons=buttons)
