"""The `viewer` node: the terminal's status, the window, and pictures and markers for others."""

import json
import os
from functools import partial
from typing import TYPE_CHECKING, Any

from lapsim_ros.core import topics
from lapsim_ros.core.errors import LapsimError
from lapsim_ros.core.ports import Ports
from lapsim_ros.core.topics import Delivery, Topic
from lapsim_ros.core.types.health import NodeSettings
from lapsim_ros.core.types.scoring import TaskMetrics
from lapsim_ros.core.types.servos import BridgeState, ServoState
from lapsim_ros.core.types.task import TaskResult
from lapsim_ros.runtime.heartbeat_monitor import HeartbeatMonitor
from lapsim_ros.runtime.priority import lower_priority
from lapsim_ros.ui.settings import ViewerSettings
from lapsim_ros.ui.situation import Situation
from lapsim_ros.ui.terminal import Terminal

if TYPE_CHECKING:
    from lapsim_ros.runtime.ros.ports import RosPorts
    from lapsim_ros.ui.window.viewer import ViewerWindow

_TERMINAL_PERIOD = 0.1  # s
_HICCUP_SECONDS = 0.3  # A rig's hold that is over sooner would only flash and beep.
_KEPT_AS_THEY_COME: dict[str, Topic[Any]] = {
    "description": topics.DESCRIPTION,
    "calibration": topics.CALIBRATION,
    "calibration_status": topics.CALIBRATION_STATUS,
    "model": topics.SCENE_MODEL,
    "marks": topics.TASK_MARKS,
    "status": topics.TASK_STATUS,
    "replay": topics.REPLAY_STATUS,
}
_NICENESS = 2  # below the control path, but never so starved that the picture freezes
_DISPLAY_VARIABLES = ("DISPLAY", "WAYLAND_DISPLAY", "SDL_VIDEODRIVER")


class ViewerNode:
    """Gathers what is to be shown, and tells the terminal. This part needs no graphics."""

    def __init__(self, ports: Ports, settings: ViewerSettings) -> None:
        self._ports = ports
        self.situation = situation = Situation(input=settings.input)
        self._terminal = Terminal(situation, ports.log)
        self._heartbeats = HeartbeatMonitor(ports)
        self._announced: dict[str, NodeSettings] = {}
        self._hold: tuple[ServoState, float] | None = None
        self._on_own_settings(settings)
        for field, topic in _KEPT_AS_THEY_COME.items():
            ports.subscribe(topic, partial(setattr, situation, field))
        ports.subscribe(topics.SCENE, partial(setattr, situation, "scene"), Delivery.NEWEST)
        ports.subscribe(topics.OBJECTS, partial(setattr, situation, "objects"), Delivery.NEWEST)
        ports.subscribe(topics.HANDS, lambda hands: situation.see_hands(hands, ports.steady()))
        ports.subscribe(topics.SERVO_STATE, self._on_servos)
        ports.subscribe(topics.TASK_EVENTS, self._terminal.show_event)
        ports.subscribe(topics.TASK_METRICS, self._on_metrics)
        ports.subscribe(topics.TASK_RESULT, self._on_result)
        ports.subscribe(topics.SETTINGS, self._on_node_settings)
        ports.on_settings(self._on_own_settings)
        ports.every(_TERMINAL_PERIOD, self._update)

    def _on_own_settings(self, settings: ViewerSettings) -> None:
        self.situation.aids, self.situation.sound = settings.aids, settings.sound

    def _on_servos(self, servos: ServoState) -> None:
        shown = self.situation.servos
        if shown and (shown.state, servos.state) == (BridgeState.ENABLED, BridgeState.HOLDING):
            self._hold = servos, self._hold[1] if self._hold else self._ports.steady()
        else:
            self.situation.servos, self._hold = servos, None

    def _on_result(self, result: TaskResult) -> None:
        self.situation.last_result = result
        self._terminal.show_result()

    def _on_metrics(self, metrics: TaskMetrics) -> None:
        self.situation.metrics = metrics
        self._terminal.show_result()

    def _on_node_settings(self, settings: NodeSettings) -> None:
        self._notice_restart(settings)
        try:
            values = dict(json.loads(settings.values))
        except (ValueError, TypeError):
            return
        if settings.node == "virtual_operator":
            self.situation.simulated = True
        elif settings.node == "hand_tracker":
            self.situation.camera_mirrored = bool(values.get("mirrored"))
        elif settings.node == "calibration":
            self.situation.calibrates_fist = bool(values.get("fist"))

    def _notice_restart(self, settings: NodeSettings) -> None:
        """A node may be back before it is missed; only a new process repeats its settings."""
        before, self._announced[settings.node] = self._announced.get(settings.node), settings
        if before and before.values == settings.values and before.stamp != settings.stamp:
            self.situation.restarts[settings.node] = self._ports.steady()

    def _update(self) -> None:
        if self._hold and self._ports.steady() - self._hold[1] >= _HICCUP_SECONDS:
            self.situation.servos, self._hold = self._hold[0], None
        problems = self._heartbeats.problems()
        self.situation.problems = tuple(p for p in problems if p.node != self._ports.name)
        self.situation.simulated |= self._heartbeats.heard("virtual_operator")
        self._terminal.update(self._ports.steady())


class ViewerProcess:
    """Adds the window and the outputs on ROS. It draws at the frame rate, if it can keep up."""

    def __init__(self, ports: "RosPorts", settings: ViewerSettings) -> None:
        from lapsim_ros.runtime.ros.viewer_outputs import Outputs

        self._ports = ports
        ports.read_in_batches(1 / settings.rate, then=self._frame)
        self._situation = ViewerNode(ports, settings).situation
        self._outputs = Outputs(ports, self._situation)
        self._window = None if settings.headless else self._open_window()
        if self._window is None and settings.input == "keyboard":
            raise LapsimError(
                "keyboard input needs the window; run on a desktop and without --headless, "
                "or choose another --input"
            )
        if self._window is None and not settings.headless:
            ports.log("No display, so status goes to this terminal")
        self._wants_camera = self._window is not None and settings.show_camera
        if settings.input == "hands":
            lower_priority(_NICENESS, idle=settings.idle_priority)

    def _open_window(self) -> "ViewerWindow | None":
        window = None
        if any(map(os.environ.get, _DISPLAY_VARIABLES)):
            os.environ.setdefault("PYGAME_HIDE_SUPPORT_PROMPT", "1")
            from lapsim_ros.ui.window.window import Window

            window = Window.open()
        if window is None:
            return None
        from lapsim_ros.ui.window.controls import SERVICES
        from lapsim_ros.ui.window.viewer import ViewerWindow

        for service in SERVICES:
            self._ports.prepare_call(service)
        return ViewerWindow(self._ports, self._situation, window, self._change_setting)

    def _change_setting(self, name: str, value: bool) -> None:
        from rclpy.parameter import Parameter

        self._ports.node.set_parameters([Parameter(name, value=value)])

    def _frame(self) -> None:
        if self._window:
            self._window.listen()
            self._window.draw()
        self._outputs.publish()
        # Not before the tracker is heard: a video file would take us for it, and start too soon.
        if self._wants_camera and self._situation.hands:
            self._watch_camera()

    def _watch_camera(self) -> None:
        from lapsim_ros.runtime.ros.camera_feed import CameraFeed

        self._wants_camera = False
        CameraFeed(self._ports, partial(setattr, self._situation, "camera"))


def main() -> int:
    """Run the node."""
    from lapsim_ros.runtime.ros.process import run_node

    return run_node("viewer", ViewerSettings, ViewerProcess)


if __name__ == "__main__":
    raise SystemExit(main())
