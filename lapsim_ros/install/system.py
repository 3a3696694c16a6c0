"""What the operating system must provide. Set-up runs this before any library is installed."""

import ctypes
import platform
import shutil
import sys
import sysconfig
from collections.abc import Mapping
from importlib.util import find_spec
from pathlib import Path

from lapsim_ros.errors import LapsimError

# Libraries that the wheels load and do not bring, with their Debian and Ubuntu packages.
LIBRARIES = {
    "libGL.so.1": "libgl1",
    "libEGL.so.1": "libegl1",
    "libglib-2.0.so.0": "libglib2.0-0",
}
WHEEL_PLATFORM = ("Linux", "x86_64")
WHEEL_GUARD = "_ROS_WHEELS_BOOTSTRAP_COMPLETE"
# What sourcing a ROS set-up file, or starting Python with the ROS wheels, leaves behind.
_ROS_VARIABLES = (
    "AMENT_PREFIX_PATH",
    "CMAKE_PREFIX_PATH",
    "COLCON_PREFIX_PATH",
    "LD_LIBRARY_PATH",
    "PYTHONPATH",
    "RMW_IMPLEMENTATION",
    "ROS_DISTRO",
    WHEEL_GUARD,
)


def without_ros(environment: Mapping[str, str]) -> dict[str, str]:
    """Return a copy of `environment` that leads to no ROS installation."""
    return {name: value for name, value in environment.items() if name not in _ROS_VARIABLES}


def require_libraries() -> None:
    """Raise unless the system libraries load."""
    _require({name: package for name, package in LIBRARIES.items() if not _loads(name)})


def require_build_tools() -> None:
    """Raise unless this machine can make a virtual environment and compile the messages."""
    python = f"python{sys.version_info.major}.{sys.version_info.minor}"
    needs = (
        ("the venv module", f"{python}-venv", find_spec("ensurepip")),
        ("Python.h", f"{python}-dev", Path(sysconfig.get_path("include"), "Python.h").exists()),
        ("a C++ compiler", "g++", shutil.which("c++")),
    )
    _require({name: package for name, package, found in needs if not found})


def require_wheel_platform() -> None:
    """Raise unless the ROS and MediaPipe wheels exist for this machine."""
    system, machine = platform.system(), platform.machine()
    if (system, machine) != WHEEL_PLATFORM:
        raise LapsimError(
            f"the ROS and MediaPipe wheels do not exist for {system} on {machine}; "
            "use Linux on x86_64"
        )


def _require(missing: Mapping[str, str]) -> None:
    if missing:
        names, packages = ", ".join(missing), " ".join(missing.values())
        raise LapsimError(f"this machine lacks {names}; run `sudo apt install {packages}`")


def _loads(library: str) -> bool:
    try:
        ctypes.CDLL(library)
    except OSError:
        return False
    return True
