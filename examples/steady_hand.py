"""A node of your own between the mapper and the simulator: it smooths both tools' commands.

Start the trainer with `--intercept`, which sends the input's commands to `*/raw_command`:

    lapsim demo --intercept
    python examples/steady_hand.py --ros-args -r __ns:=/lapsim
"""

import contextlib
from functools import partial

import rclpy
from rclpy.executors import ExternalShutdownException
from rclpy.node import Node

from lapsim_ros.msg import ToolCommand

NEW_SHARE = 0.5  # of each command; the rest is the last one sent


class SteadyHand(Node):
    """Passes each command on with its stamp, after an exponential filter."""

    def __init__(self) -> None:
        super().__init__("steady_hand")
        self._last: dict[str, ToolCommand] = {}
        self._out = {}
        for side in ("left", "right"):
            self._out[side] = self.create_publisher(ToolCommand, f"{side}/command", 1)
            self.create_subscription(ToolCommand, f"{side}/raw_command", partial(self._on, side), 1)

    def _on(self, side: str, command: ToolCommand) -> None:
        last = self._last.get(side)
        if last and last.valid and command.valid:
            for joint in ("yaw", "pitch", "insertion", "roll"):
                old, new = getattr(last, joint), getattr(command, joint)
                setattr(command, joint, old + NEW_SHARE * (new - old))
        command.source = self.get_name()
        self._last[side] = command
        self._out[side].publish(command)


if __name__ == "__main__":
    rclpy.init()
    with contextlib.suppress(KeyboardInterrupt, ExternalShutdownException):
        rclpy.spin(SteadyHand())
