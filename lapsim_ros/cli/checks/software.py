"""Checks of what is installed: libraries, OpenCV, model, solver, middleware and rendering."""

import os
import sys
from collections.abc import Iterable, Iterator
from importlib import metadata

from lapsim_ros.cli.checks.finding import REINSTALL, Finding, Verdict, examine
from lapsim_ros.cli.checks.isolated import run_isolated
from lapsim_ros.cli.checks.middleware import check_middleware
from lapsim_ros.core import system
from lapsim_ros.core.errors import LapsimError
from lapsim_ros.core.extras import require_extra
from lapsim_ros.vision.model import find_model

OPENCV = "opencv-contrib-python"  # What mediapipe asks for: a superset of the other three.
_OPENCV_WHEELS = {OPENCV, f"{OPENCV}-headless", "opencv-python", "opencv-python-headless"}
_EXTRAS = ("av", "gymnasium", "pyarrow")
_NO_ROS = (
    "this install has none, so run, stop, bench, and demo or replay in real time, do not work; "
    "for those, install with ROS on Linux x86_64 (see docs/reference/install.md)"
)


def check_software() -> Iterator[Finding]:
    """Run every check in this module."""
    if sys.platform == "linux":
        yield examine("libraries", _libraries)
    yield examine("OpenCV", lambda: single_opencv(sys.path))
    yield examine("hand model", _model)
    yield examine("solver", _solver)
    yield check_extras()
    yield examine("rendering", _rendering)
    if system.built_with_ros():
        yield from check_middleware()
        yield check_display()
    else:
        yield Finding("ROS", Verdict.WARNING, _NO_ROS)


def single_opencv(search_path: Iterable[str]) -> str:
    """Raise if several OpenCV wheels share the `cv2` folder that Python imports."""
    for folder in search_path:
        wheels = {
            wheel.name: wheel.version
            for wheel in metadata.distributions(path=[folder])
            if wheel.name in _OPENCV_WHEELS
        }
        if len(wheels) > 1:
            names, pip = sorted(wheels), f"{sys.executable} -m pip"
            wanted = f"{OPENCV}=={wheels[OPENCV]}" if OPENCV in wheels else OPENCV
            raise LapsimError(
                f"{' and '.join(names)} overwrite each other's files; "
                f"run `{pip} uninstall -y {' '.join(names)} && {pip} install {wanted}`"
            )
        if wheels:
            return " ".join(wheels.popitem())
    raise LapsimError(f"it is not installed; run `{sys.executable} -m pip install {OPENCV}`")


def check_extras() -> Finding:
    """Check for the libraries of the extras."""
    try:
        require_extra("learn,video", "making videos and datasets, or learning,", *_EXTRAS)
    except LapsimError as error:
        return Finding("extras", Verdict.WARNING, str(error))
    return Finding("extras", Verdict.OK, "learn and video")


def check_display() -> Finding:
    """Check that a window has somewhere to open."""
    if display := os.environ.get("WAYLAND_DISPLAY") or os.environ.get("DISPLAY"):
        return Finding("display", Verdict.OK, display)
    detail = "none, so status goes to the terminal; run from a desktop session to get the window"
    return Finding("display", Verdict.WARNING, detail)


def _libraries() -> str:
    system.require_packages(system.missing_libraries())
    return ", ".join(system.LIBRARIES)


def _model() -> str:
    model = str(find_model())
    return run_isolated("lapsim_ros.cli.checks.probes:track_hands", model, fix=REINSTALL)


def _solver() -> str:
    fix = f"set NUMBA_CACHE_DIR to a folder that you can write, or {REINSTALL}"
    return run_isolated("lapsim_ros.cli.checks.probes:load_solver", fix=fix)


def _rendering() -> str:
    fix = "install the graphics card's own driver"
    if sys.platform == "linux":
        fix = "run `sudo apt install libegl1 libegl-mesa0 libgl1-mesa-dri`, and unset MUJOCO_GL"
    return run_isolated("lapsim_ros.cli.checks.probes:render", fix=fix)
