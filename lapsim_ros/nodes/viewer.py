"""The `viewer` node: the terminal's status, the window, and pictures and markers for others."""

import os
from functools import partial
from typing import TYPE_CHECKING

from lapsim_ros.core import topics
from lapsim_ros.core.errors import LapsimError
from lapsim_ros.core.ports import Ports
from lapsim_ros.runtime.priority import lower_priority
from lapsim_ros.runtime.situation_feed import SituationFeed
from lapsim_ros.ui.settings import ViewerSettings
from lapsim_ros.ui.situation import Situation
from lapsim_ros.ui.terminal import Terminal

if TYPE_CHECKING:
    from lapsim_ros.runtime.ros.ports import RosPorts
    from lapsim_ros.ui.window.viewer import ViewerWindow

_TERMINAL_PERIOD = 0.1  # s
_NICENESS = 2  # below the control path, but never so starved that the picture freezes
_DISPLAY_VARIABLES = ("DISPLAY", "WAYLAND_DISPLAY", "SDL_VIDEODRIVER")


class ViewerNode:
    """Gathers what is to be shown, and tells the terminal. This part needs no graphics."""

    def __init__(self, ports: Ports, settings: ViewerSettings) -> None:
        self.situation = situation = Situation(input=settings.input)
        self._on_own_settings(settings)
        terminal = Terminal(situation, ports.log)
        # First, so that in a batch the last event is said before the result.
        ports.subscribe(topics.TASK_EVENTS, terminal.show_event)
        SituationFeed(ports, situation, on_result=terminal.show_result)
        ports.on_settings(self._on_own_settings)
        ports.every(_TERMINAL_PERIOD, lambda: terminal.update(ports.steady()))

    def _on_own_settings(self, settings: ViewerSettings) -> None:
        self.situation.aids, self.situation.sound = settings.aids, settings.sound


class ViewerProcess:
    """Adds the window and the outputs on ROS. It draws at the frame rate, if it can keep up."""

    def __init__(self, ports: "RosPorts", settings: ViewerSettings) -> None:
        from lapsim_ros.runtime.ros.viewer_outputs import Outputs

        self._ports = ports
        ports.read_in_batches(1 / settings.rate, then=self._frame)
        self._situation = ViewerNode(ports, settings).situation
        self._outputs = Outputs(ports, self._situation)
        self._window = None if settings.headless else self._open_window(settings)
        if self._window is None and settings.input == "keyboard" and not settings.page_steers:
            raise LapsimError(
                "keyboard input needs the window; run on a desktop and without --headless, "
                "or choose another --input"
            )
        if self._window is None and not settings.headless:
            ports.log("No display, so status goes to this terminal")
        self._wants_camera = self._window is not None and settings.show_camera
        if settings.input == "hands":
            lower_priority(_NICENESS, idle=settings.idle_priority)

    def _open_window(self, settings: ViewerSettings) -> "ViewerWindow | None":
        window = None
        if any(map(os.environ.get, _DISPLAY_VARIABLES)):
            os.environ.setdefault("PYGAME_HIDE_SUPPORT_PROMPT", "1")
            from lapsim_ros.ui.window.window import Window

            window = Window.open()
        if window is None:
            return None
        from lapsim_ros.ui.controls import SERVICES
        from lapsim_ros.ui.window.viewer import ViewerWindow

        for service in SERVICES:
            self._ports.prepare_call(service)
        self._ports.prepare_to_set("referee")
        return ViewerWindow(self._ports, self._situation, window, settings)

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
