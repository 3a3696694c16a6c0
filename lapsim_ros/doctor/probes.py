"""The checks that load drivers. Each runs isolated, and imports only what it tries out."""

import time
from pathlib import Path

from lapsim_ros.errors import LapsimError
from lapsim_ros.settings.camera import CameraSettings

_WATCH_SECONDS = 2.0


def track_hands(model: str) -> str:
    """Run the hand model on a blank picture."""
    from lapsim_ros.vision.detector import HandDetector

    HandDetector(Path(model)).close()
    return f"{model} has the right checksum, and runs"


def render() -> str:
    """Build the endoscope's scene on the graphics driver, and name that driver."""
    from lapsim_ros.display.endoscope import Endoscope
    from lapsim_ros.settings.box import BoxSettings

    endoscope = Endoscope(BoxSettings().describe("snap"))
    from OpenGL import GL  # Only now, since the endoscope chooses its back end.

    renderer = GL.glGetString(GL.GL_RENDERER).decode()
    endoscope.close()
    return f"EGL on {renderer}"


def capture(source: str) -> str:
    """Take pictures as the camera node would, and say what comes."""
    from lapsim_ros.vision.capture import VideoFile
    from lapsim_ros.vision.webcam import Webcam

    settings = CameraSettings(source=source)
    if settings.device is None:
        video = VideoFile(source)
        video.close()
        return f"{source}: {video.size[0]}x{video.size[1]} at {video.rate:.4g} fps"
    webcam = Webcam(settings.device, settings)
    arrivals: list[float] = []
    webcam.start(lambda _pixels, _age: arrivals.append(time.monotonic()))
    time.sleep(_WATCH_SECONDS)
    fault = webcam.fault(time.monotonic())
    webcam.close()
    if fault:
        raise LapsimError(fault)
    return f"{settings.device}: {webcam.mode}; {len(arrivals) / _WATCH_SECONDS:.0f} fps arrive"
