"""The `point_visitor` node: steers the tools to the points that `lapsim reach` saved."""

import math
from pathlib import Path

from lapsim_ros.control import readiness
from lapsim_ros.core import topics
from lapsim_ros.core.errors import LapsimError
from lapsim_ros.core.ports import Ports
from lapsim_ros.core.types.basics import Side
from lapsim_ros.core.types.commands import COMMAND_LIFETIME, ToolCommand
from lapsim_ros.core.types.description import Description
from lapsim_ros.core.types.health import Level
from lapsim_ros.core.types.scene import Scene
from lapsim_ros.reach import wording
from lapsim_ros.reach.routes import Routes
from lapsim_ros.reach.sequence import read_sequence
from lapsim_ros.reach.settings import PointVisitorSettings
from lapsim_ros.reach.surface import BOARD
from lapsim_ros.reach.surface_file import load_surface
from lapsim_ros.reach.visit import STEP_SECONDS, Visit


class PointVisitorNode:
    """Steers the tools to each saved point in turn, and then ends the run.

    It moves only while the referee allows it and any servos follow.
    """

    def __init__(self, ports: Ports, settings: PointVisitorSettings) -> None:
        if not settings.points:
            raise LapsimError("no points to visit; give --points a file that `lapsim reach` saved")
        self._sequence = read_sequence(Path(settings.points))
        if not self._sequence.points:
            raise LapsimError(f"{settings.points} has no points; pick some with `lapsim reach`")
        self._ports = ports
        self._visit = Visit(self._sequence, settings)
        self._routes: Routes | None = None
        self._scene: Scene | None = None
        self._scene_at = -math.inf
        self._reported = 0
        self._commands = {side: ports.publisher(topics.COMMAND[side]) for side in Side}
        ports.subscribe(topics.DESCRIPTION, self._on_description)
        ports.subscribe(topics.SCENE, self._on_scene, topics.Delivery.NEWEST)
        ports.every(STEP_SECONDS, self._tick)

    def _on_description(self, description: Description) -> None:
        surface = load_surface(self._sequence.surface or BOARD, description)
        self._routes = Routes(description, surface)
        self._visit.interrupt()

    def _on_scene(self, scene: Scene) -> None:
        if self._scene and scene.attempt_key != self._scene.attempt_key:
            self._visit.interrupt()
        self._scene, self._scene_at = scene, self._ports.steady()

    def _tick(self) -> None:
        routes, scene = self._routes, self._scene
        if not routes or not scene or self._ports.steady() - self._scene_at > COMMAND_LIFETIME:
            self._wait_for("the simulator")
            return
        if awaited := readiness.awaited(scene):
            self._wait_for(awaited)
            # Commands that move nothing, since the referee goes LIVE on the first valid one.
            poses = {side: scene.tool(side).setpoint for side in Side}
        else:
            poses = self._visit.step(routes, scene)
            self._report_outcomes()
        for side, pose in poses.items():
            fractions = routes.description.to_fractions(pose)
            command = ToolCommand.of(fractions, stamp=self._ports.now(), source=self._ports.name)
            self._commands[side].publish(command)

    def _wait_for(self, awaited: str) -> None:
        self._visit.interrupt()
        message = f"waiting for {awaited}"
        if awaited == readiness.SERVOS and message != self._ports.health.message:
            self._ports.log(message)
        self._ports.report(Level.OK, message)

    def _report_outcomes(self) -> None:
        outcomes, total = self._visit.outcomes, len(self._sequence.points)
        for outcome in outcomes[self._reported :]:
            level = Level.WARN if outcome.limits else Level.OK
            self._ports.log(wording.outcome_line(outcome, total), level)
        self._reported = len(outcomes)
        last = wording.outcome_line(outcomes[-1], total) if outcomes else ""
        self._ports.report(Level.OK, "visiting", done=len(outcomes), total=total, last=last)
        if self._visit.done and not self._ports.finished:
            self._ports.log(wording.summary_line(outcomes))
            self._ports.finish()


def main() -> int:
    """Run the node."""
    from lapsim_ros.runtime.ros.process import run_node

    return run_node("point_visitor", PointVisitorSettings, PointVisitorNode)


if __name__ == "__main__":
    raise SystemExit(main())
