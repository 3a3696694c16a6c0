"""The `viewer` process: the window, and the pictures, markers and frames that others ask for."""

import os
from functools import partial
from typing import TYPE_CHECKING

from rclpy.parameter import Parameter

from lapsim_ros.core.errors import LapsimError
from lapsim_ros.nodes.parts.viewer import ViewerNode
from lapsim_ros.runtime.priority import lower_priority
from lapsim_ros.runtime.ros.ports import RosPorts
from lapsim_ros.runtime.ros.process import run_node
from lapsim_ros.runtime.ros.viewer_outputs import Outputs
from lapsim_ros.ui.settings import ViewerSettings

if TYPE_CHECKING:
    from lapsim_ros.nodes.parts.viewer_window import ViewerWindow

_NICENESS = 2  # below the control path, but never so starved that the picture freezes
_DISPLAY_VARIABLES = ("DISPLAY", "WAYLAND_DISPLAY", "SDL_VIDEODRIVER")


class ViewerProcess:
    """Draws at the frame rate, or less often if it cannot keep up."""

    def __init__(self, ports: RosPorts, settings: ViewerSettings) -> None:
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
        from lapsim_ros.nodes.parts.viewer_controls import SERVICES
        from lapsim_ros.nodes.parts.viewer_window import ViewerWindow

        for service in SERVICES:
            self._ports.prepare_call(service)
        return ViewerWindow(self._ports, self._situation, window, self._change_setting)

    def _change_setting(self, name: str, value: bool) -> None:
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
    return run_node("viewer", ViewerSettings, ViewerProcess)


if __name__ == "__main__":
    raise SystemExit(main())
