"""How the keyboard and a gamepad travel as `sensor_msgs/Joy`."""

from collections.abc import Mapping
from enum import Enum, IntEnum

from lapsim_ros.core.types.basics import Joints, Side
from lapsim_ros.core.types.standard import Joy


class Speed(Enum):
    """What the keyboard's rates are multiplied by."""

    FINE = 0.35
    NORMAL = 1.0
    FAST = 2.0

    @property
    def following(self) -> "Speed":
        """The next speed, round and round."""
        speeds = list(Speed)
        return speeds[(speeds.index(self) + 1) % len(speeds)]


class PadAxis(IntEnum):
    """The axes of ROS's `game_controller_node`: left and up are +1, a pulled trigger is -1."""

    LEFT_X = 0
    LEFT_Y = 1
    RIGHT_X = 2
    RIGHT_Y = 3
    LEFT_TRIGGER = 4
    RIGHT_TRIGGER = 5


class PadButton(IntEnum):
    """The buttons of ROS's `game_controller_node`, which are SDL's."""

    A = 0
    B = 1
    X = 2
    Y = 3
    BACK = 4
    GUIDE = 5
    START = 6
    LEFT_STICK = 7
    RIGHT_STICK = 8
    LEFT_SHOULDER = 9
    RIGHT_SHOULDER = 10
    UP = 11
    DOWN = 12
    LEFT = 13
    RIGHT = 14


def keys_to_joy(pushes: Mapping[Side, Joints], speed: Speed, stamp: float) -> Joy:
    """Pack the `keys` topic: an axis of -1..1 for each joint, left first, and a button a speed."""
    return Joy(
        stamp=stamp,
        axes=(*pushes[Side.LEFT], *pushes[Side.RIGHT]),
        buttons=tuple(int(choice is speed) for choice in Speed),
    )


def keys_from_joy(joy: Joy) -> tuple[dict[Side, Joints], Speed]:
    """Unpack the `keys` topic; raise `ValueError` if a message has another layout."""
    joints = len(Joints._fields)
    if len(joy.axes) != len(Side) * joints or not all(abs(axis) <= 1 for axis in joy.axes):
        raise ValueError(f"keys needs {len(Side) * joints} axes, each from -1 to 1")
    pressed = (speed for speed, button in zip(Speed, joy.buttons, strict=False) if button)
    pushes = {Side.LEFT: Joints(*joy.axes[:joints]), Side.RIGHT: Joints(*joy.axes[joints:])}
    return pushes, next(pressed, Speed.NORMAL)
