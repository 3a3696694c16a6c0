"""The versions of Python and the libraries, as recorded with each run."""

import contextlib
import functools
import platform
from importlib import metadata

_PACKAGES = ("lapsim_ros", "ai-edge-litert", "mediapipe", "mujoco", "numba", "numpy")


@functools.cache
def versions() -> dict[str, str]:
    """Return the versions that can change a result, without importing their packages."""
    found = {"python": platform.python_version()}
    for package in _PACKAGES:
        with contextlib.suppress(metadata.PackageNotFoundError):
            found[package] = metadata.version(package)
    return found
