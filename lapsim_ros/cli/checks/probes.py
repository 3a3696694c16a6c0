"""The checks that load drivers. Each runs isolated, and imports only what it tries out."""

import json
import time
from contextlib import closing
from importlib import import_module, metadata
from pathlib import Path

from lapsim_ros.core.errors import LapsimError
from lapsim_ros.vision.camera_settings import CameraSettings

_WATCH_SECONDS = 2.0
_DECODE_SECONDS = 10.0


def track_hands(model: str) -> str:
    """Run the hand model on a blank picture, with each installed detector."""
    from lapsim_ros.vision.detectors import installed_detectors, open_detector

    for name in installed_detectors():
        open_detector(name, Path(model)).close()
    return f"{model} has the right checksum, and runs on {' and '.join(installed_detectors())}"


def render() -> str:
    """Build the endoscope's scene on the graphics driver, and name that driver."""
    from lapsim_ros.core.types.model import SceneModel
    from lapsim_ros.sim.box import BoxSettings
    from lapsim_ros.ui.endoscope.graphics import BACK_ENDS, choose_back_end
    from lapsim_ros.ui.endoscope.renderer import Endoscope

    empty = SceneModel(exercise="", level="", has_object_states=False, mjcf="<mujoco/>")
    endoscope = Endoscope(BoxSettings().describe("snap"), empty)
    from OpenGL import GL  # Only now, since the endoscope chooses its back end.

    renderer = GL.glGetString(GL.GL_RENDERER).decode()
    endoscope.close()
    return f"{BACK_ENDS[choose_back_end()].name} on {renderer}"


def load_solver() -> str:
    """Compile the solver of cloth and thread, or load it from numba's cache."""
    import_module("lapsim_ros.exercises.deformable.solver")
    return f"cloth and thread are compiled, by numba {metadata.version('numba')}"


def decode(path: str) -> str:
    """Read a video file for a while. Return, as JSON, its description and what it has lost."""
    from lapsim_ros.vision.capture import VideoFile

    deadline = time.monotonic() + _DECODE_SECONDS
    with closing(VideoFile(path)) as video:
        mode = f"{path}: {video.size[0]}x{video.size[1]} at {video.rate:.4g} fps"
        for frame in video.frames():
            if time.monotonic() > deadline:
                mode += f"; only its first {frame.stamp:.0f} s were checked"
                break
    return json.dumps([mode, video.damage])


def capture(device: str) -> str:
    """Take pictures from a webcam as the camera node would, and say what comes."""
    from lapsim_ros.vision.webcam import Webcam

    webcam = Webcam(device, CameraSettings())
    arrivals: list[float] = []
    webcam.start(lambda _pixels, _age: arrivals.append(time.monotonic()))
    time.sleep(_WATCH_SECONDS)
    fault = webcam.fault(time.monotonic())
    webcam.close()
    if fault:
        raise LapsimError(fault)
    return f"{device}: {webcam.mode}; {len(arrivals) / _WATCH_SECONDS:.0f} fps arrive"
