"""The `leader` node: SO-101 leader arms in, tool commands out."""

import math
from contextlib import ExitStack

from lapsim_ros.control import readiness
from lapsim_ros.control.leader import Handle, LeaderSteering
from lapsim_ros.control.leader_settings import LeaderSettings
from lapsim_ros.core import topics
from lapsim_ros.core.ports import Ports
from lapsim_ros.core.types.basics import Joints, Side
from lapsim_ros.core.types.commands import COMMAND_LIFETIME, ToolCommand
from lapsim_ros.core.types.description import Description
from lapsim_ros.core.types.health import Level
from lapsim_ros.core.types.scene import Scene
from lapsim_ros.core.yaml_file import prefix_errors
from lapsim_ros.hardware.connect import open_servos
from lapsim_ros.hardware.so101.leader import LeaderArm, load_leaders

_PERIOD = 1 / 60  # s


class LeaderNode:
    """Turns the moves of leader arms into tool commands.

    Whenever a tool could not follow, its leader takes it up anew, so it never leaps to catch up.
    """

    def __init__(self, ports: Ports, settings: LeaderSettings) -> None:
        rig = load_leaders(settings.file)
        with ExitStack() as connection, prefix_errors(settings.file):
            driver = connection.enter_context(open_servos(rig, configure=False))
            driver.check()
            ports.on_shutdown(connection.pop_all().close)
        self._arms = {
            side: LeaderArm(side, rig, port)
            for side, port in zip(rig.tools, driver.ports, strict=True)
        }
        self._ports = ports
        self._scale = settings.scale
        self._steering: dict[Side, LeaderSteering] = {}
        self._description: Description | None = None
        self._scene: Scene | None = None
        self._scene_at = -math.inf
        self._clutched = False
        self._commands = {side: ports.publisher(topics.COMMAND[side]) for side in rig.tools}
        ports.subscribe(topics.DESCRIPTION, self._on_description)
        ports.subscribe(topics.SCENE, self._on_scene, topics.Delivery.NEWEST)
        ports.subscribe(topics.CLUTCH, lambda held: setattr(self, "_clutched", held.data))
        ports.every(_PERIOD, self._tick)

    def _on_description(self, description: Description) -> None:
        self._description = description
        self._steering.clear()

    def _on_scene(self, scene: Scene) -> None:
        if self._scene and scene.attempt_key != self._scene.attempt_key:
            self._steering.clear()
        self._scene, self._scene_at = scene, self._ports.steady()

    def _tick(self) -> None:
        now, stamp, source = self._ports.steady(), self._ports.now(), self._ports.name
        if now - self._scene_at > COMMAND_LIFETIME:
            self._scene = None
        for side, arm in self._arms.items():
            if fractions := self._steer(side, arm.read(now)):
                self._commands[side].publish(ToolCommand.of(fractions, stamp=stamp, source=source))
            else:
                self._steering.pop(side, None)
                self._commands[side].publish(ToolCommand.hold(stamp=stamp, source=source))
        if problem := next((arm.problem for arm in self._arms.values() if arm.problem), ""):
            self._ports.report(Level.WARN, f"a tool holds, since {problem}")
        else:
            self._ports.report(Level.OK, "clutch held" if self._clutched else "steering")

    def _steer(self, side: Side, handle: Handle | None) -> Joints | None:
        description, scene = self._description, self._scene
        if not (handle and description and scene):
            return None
        if side not in self._steering or readiness.awaited(scene):
            start = scene.tool(side).setpoint
            self._steering[side] = LeaderSteering(description, side, start, self._scale)
        return description.to_fractions(self._steering[side].pose(handle, clutched=self._clutched))


def main() -> int:
    """Run the node."""
    from lapsim_ros.runtime.ros.process import run_node

    return run_node("leader", LeaderSettings, LeaderNode)


if __name__ == "__main__":
    raise SystemExit(main())
