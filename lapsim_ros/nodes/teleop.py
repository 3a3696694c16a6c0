"""The `teleop` node: keys or a gamepad in, tool commands out."""

from lapsim_ros.control.teleop import Push, Teleop
from lapsim_ros.control.teleop_gamepad import gamepad_pushes
from lapsim_ros.control.teleop_settings import TeleopSettings
from lapsim_ros.core import topics
from lapsim_ros.core.ports import Ports
from lapsim_ros.core.topics import Delivery
from lapsim_ros.core.types.basics import Side
from lapsim_ros.core.types.choice import TaskChoice
from lapsim_ros.core.types.commands import ToolCommand
from lapsim_ros.core.types.description import Description
from lapsim_ros.core.types.health import Level
from lapsim_ros.core.types.keys import keys_from_joy
from lapsim_ros.core.types.standard import Joy

_PERIOD = 1 / 60  # s
_SILENCE_TIMEOUT = 3.0  # s of silence before a warning, which lets the window open
_SILENCE = {
    "keyboard": "no keys arrive, so the tools hold; they come from the viewer's window",
    "gamepad": "no gamepad is heard, so the tools hold; plug one in, for the window to read",
}


class TeleopNode:
    """Turns keys or a gamepad into tool commands.

    It commands both tools all the time, so that they hold when the device falls silent.
    """

    def __init__(self, ports: Ports, settings: TeleopSettings) -> None:
        self._ports = ports
        self._settings = settings
        self._teleop = Teleop()
        self._description: Description | None = None
        self._heard_at = ports.steady()
        self._chosen = True
        self._commands = {side: ports.publisher(topics.COMMAND[side]) for side in Side}
        ports.subscribe(topics.DESCRIPTION, self._on_description)
        ports.subscribe(topics.CHOICE, self._on_choice)
        ports.subscribe(topics.SCENE, self._teleop.observe, Delivery.NEWEST)
        ports.subscribe(topics.KEYS, self._on_keys)
        if settings.device == "gamepad":
            ports.subscribe(topics.JOY, self._on_gamepad)
        ports.every(_PERIOD, self._tick)

    def _on_description(self, description: Description) -> None:
        self._description, self._heard_at = description, self._ports.steady()

    def _on_choice(self, choice: TaskChoice) -> None:
        self._chosen = not choice.sets_aside(self._settings.device)

    def _on_keys(self, joy: Joy) -> None:
        try:
            rates, self._teleop.speed = keys_from_joy(joy)
        except ValueError as error:
            self._note(Level.WARN, str(error))
        else:
            if self._settings.device == "keyboard":
                self._push({side: Push(rates[side]) for side in Side})

    def _on_gamepad(self, joy: Joy) -> None:
        try:
            self._push(gamepad_pushes(joy, self._settings.dead_zone))
        except ValueError as error:
            self._note(Level.WARN, str(error))

    def _push(self, pushes: dict[Side, Push]) -> None:
        self._teleop.push(pushes, self._ports.steady())
        self._note(Level.OK, "steering")

    def _note(self, level: Level, message: str) -> None:
        self._heard_at = self._ports.steady()
        self._ports.report(level, message)

    def _tick(self) -> None:
        now, stamp, device = self._ports.steady(), self._ports.now(), self._settings.device
        if not self._chosen:
            self._note(Level.OK, "standing by, while hands steer")
            return
        if self._description and now - self._heard_at > _SILENCE_TIMEOUT:
            self._ports.report(Level.WARN, _SILENCE[device])
        if self._description:
            for side, fractions in self._teleop.step(self._description, now).items():
                self._commands[side].publish(ToolCommand.of(fractions, stamp=stamp, source=device))


def main() -> int:
    """Run the node."""
    from lapsim_ros.runtime.ros.process import run_node

    return run_node("teleop", TeleopSettings, TeleopNode)


if __name__ == "__main__":
    raise SystemExit(main())
