"""What a gamepad's controls do. Each half of the pad works the tool on its side."""

import math

from lapsim_ros.control.teleop import Push
from lapsim_ros.core.types.basics import Joints, Side
from lapsim_ros.core.types.keys import PadAxis, PadButton
from lapsim_ros.core.types.standard import Joy

_AXES = {
    Side.LEFT: (PadAxis.LEFT_X, PadAxis.LEFT_Y, PadAxis.LEFT_TRIGGER),
    Side.RIGHT: (PadAxis.RIGHT_X, PadAxis.RIGHT_Y, PadAxis.RIGHT_TRIGGER),
}
_CROSSES = {  # up, down, left, right
    Side.LEFT: (PadButton.UP, PadButton.DOWN, PadButton.LEFT, PadButton.RIGHT),
    Side.RIGHT: (PadButton.Y, PadButton.A, PadButton.X, PadButton.B),
}


def gamepad_pushes(joy: Joy, dead_zone: float) -> dict[Side, Push]:
    """Read a gamepad; raise `ValueError` for a layout in which a trigger could pass for a stick."""
    if len(joy.axes) != len(PadAxis) or len(joy.buttons) < len(PadButton):
        raise ValueError(
            f"joy has {len(joy.axes)} axes and {len(joy.buttons)} buttons; "
            "publish it with the joy package's game_controller_node"
        )
    if not all(map(math.isfinite, joy.axes)):
        raise ValueError("joy has an axis that is not a number; check the gamepad's driver")
    return {side: _push(joy, side, dead_zone) for side in Side}


def _push(joy: Joy, side: Side, dead_zone: float) -> Push:
    across, ahead, trigger = (_past(joy.axes[axis], dead_zone) for axis in _AXES[side])
    up, down, left, right = (float(bool(joy.buttons[button])) for button in _CROSSES[side])
    # Squaring leaves most of a stick's travel for fine work.
    rates = Joints(across * abs(across), ahead * abs(ahead), down - up, right - left, 0.0)
    return Push(rates, jaw=1.0 - abs(trigger))


def _past(value: float, dead_zone: float) -> float:
    share = (abs(value) - dead_zone) / (1.0 - dead_zone)
    return math.copysign(min(max(share, 0.0), 1.0), value)
