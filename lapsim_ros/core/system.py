"""What the operating system must provide. Set-up runs this before any library is installed."""

import ctypes
import os
import platform
import shutil
import sys
import sysconfig
from collections.abc import Mapping
from importlib.util import find_spec
from pathlib import Path

from lapsim_ros.core.errors import LapsimError
from lapsim_ros.core.paths import PACKAGE

# Libraries that the wheels load and do not bring, with their Debian and Ubuntu packages.
LIBRARIES = {
    "libGL.so.1": "libgl1",
    "libEGL.so.1": "libegl1",
    "libglib-2.0.so.0": "libglib2.0-0",
}
PYTHON = f"python{sys.version_info.major}.{sys.version_info.minor}"
WHEEL_PLATFORM = ("Linux", "x86_64")
WHEEL_GUARD = "_ROS_WHEELS_BOOTSTRAP_COMPLETE"
_MOST_WINDOWS_WORKERS = 61  # A process pool there refuses more.
# These lack `service_msgs` or run on a Python that is too old for this package.
_OLD_DISTRIBUTIONS = ("foxy", "galactic", "humble", "iron")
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


def usable_cores() -> int:
    """Return how many processes can work at once."""
    if hasattr(os, "sched_getaffinity"):
        return len(os.sched_getaffinity(0))
    return min(os.cpu_count() or 1, _MOST_WINDOWS_WORKERS)


def without_ros(environment: Mapping[str, str]) -> dict[str, str]:
    """Return a copy of `environment` that leads to no ROS installation."""
    return {name: value for name, value in environment.items() if name not in _ROS_VARIABLES}


def ros_is_wheels() -> bool:
    """Tell whether this Python has ROS installed as wheels, as opposed to a distribution."""
    return find_spec("ros_wheels_bootstrapper") is not None


def built_with_ros() -> bool:
    """Tell whether this install has the compiled messages, without which no node can start."""
    return find_spec(f"{PACKAGE}.msg") is not None


def require_one_ros(purpose: str = "this command", instead: str = "") -> None:
    """Raise unless exactly one ROS is in reach: the wheels, or a sourced distribution.

    `purpose` is what needs it, and `instead` is what the user can do without it.
    """
    if not built_with_ros():
        fix = "install with ROS on Linux x86_64 (see docs/reference/install.md)"
        raise LapsimError(
            f"{purpose} needs ROS, and this install has none; "
            + (f"{instead}, or {fix}" if instead else fix)
        )
    if not ros_is_wheels() and find_spec("rclpy") is None:
        raise LapsimError(
            "ROS is not sourced; run `source install/setup.bash` in your colcon workspace"
        )
    refuse_second_ros()


def refuse_second_ros() -> None:
    """Raise if a distribution is sourced beside the ROS wheels."""
    if not ros_is_wheels():
        return
    for prefix in filter(None, os.environ.get("AMENT_PREFIX_PATH", "").split(os.pathsep)):
        if Path(prefix, "share", "rclpy").is_dir() and not Path(prefix).samefile(sys.prefix):
            raise LapsimError(
                f"{prefix} is sourced, but this install has its own ROS in {sys.prefix}; "
                f"use a terminal with no ROS sourced{_or_colcon()}"
            )


def require_middleware(name: str) -> None:
    """Raise if `RMW_IMPLEMENTATION` names one that the ROS wheels lack."""
    if name and ros_is_wheels() and not Path(sys.prefix, "lib", f"lib{name}.so").exists():
        raise LapsimError(
            f"RMW_IMPLEMENTATION is '{name}', but this install's ROS has only Fast DDS; "
            f"run `unset RMW_IMPLEMENTATION`{_or_colcon()}"
        )
    prefixes = [*filter(None, os.environ.get("AMENT_PREFIX_PATH", "").split(os.pathsep))]
    installed = any(Path(prefix, "share", name).is_dir() for prefix in prefixes)
    if name and prefixes and not (ros_is_wheels() or installed):
        package = f"ros-{os.environ.get('ROS_DISTRO', 'jazzy')}-{name.replace('_', '-')}"
        raise LapsimError(
            f"RMW_IMPLEMENTATION is '{name}', which is not installed; "
            f"run `sudo apt install {package}`, or `unset RMW_IMPLEMENTATION`"
        )


def missing_libraries() -> dict[str, str]:
    """Return the system libraries that do not load, each with its apt package."""
    return {name: package for name, package in LIBRARIES.items() if not _loads(name)}


def missing_build_tools() -> dict[str, str]:
    """Return what is lacking to make an environment and compile messages, with its apt package."""
    needs = (
        ("the venv module", f"{PYTHON}-venv", find_spec("ensurepip")),
        ("Python.h", f"{PYTHON}-dev", Path(sysconfig.get_path("include"), "Python.h").exists()),
        ("a C++ compiler", "g++", shutil.which("c++")),
    )
    return {name: package for name, package, found in needs if not found}


def require_wheel_platform() -> None:
    """Raise unless the ROS wheels exist for this machine."""
    system, machine = platform.system(), platform.machine()
    if (system, machine) != WHEEL_PLATFORM:
        raise LapsimError(
            f"the ROS wheels do not exist for {system} on {machine}; use Linux on x86_64, "
            'or install without ROS: `pip install ".[learn,video]"`'
        )


def require_packages(missing: Mapping[str, str]) -> None:
    """Raise with the one apt command that installs all that is `missing`, if anything is."""
    if missing:
        names, packages = ", ".join(missing), " ".join(missing.values())
        raise LapsimError(f"this machine lacks {names}; run `sudo apt install {packages}`")


def _or_colcon() -> str:
    distribution = os.environ.get("ROS_DISTRO", "")
    if distribution in _OLD_DISTRIBUTIONS:
        return f"; a colcon build needs Jazzy or newer, not {distribution.title()}"
    return ", or build with colcon (see docs/reference/install.md)"


def _loads(library: str) -> bool:
    try:
        ctypes.CDLL(library)
    except OSError:
        return False
    return True
