"""Builds the two Python environments. Needs only the standard library.

setup        .venv in the checkout: ROS from wheels, this package editable, the hand model,
             and the compiled solver of cloth and thread.
deps         For a colcon workspace on a ROS distribution: the libraries and the model, and no ROS.
deps-python  Prints the interpreter of `deps`, for CMake.
"""

from __future__ import annotations

import fcntl
import hashlib
import os
import subprocess
import sys
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from pathlib import Path

SOURCE = Path(__file__).resolve().parents[1]
REQUIREMENTS = SOURCE / "requirements"
BUILD_INPUTS = (
    *("msg/*.msg", "srv/*.srv", "cmake/*", "CMakeLists.txt", "package.xml", "setup.py"),
    "lapsim_ros/runtime/table.py",  # Each node in it needs an executable.
)
SOLVER = "lapsim_ros.exercises.deformable.solver"  # Importing it compiles it.
SOLVER_INPUTS = [f"lapsim_ros/exercises/deformable/{name}.py" for name in ("solver", "particles")]

if sys.version_info < (3, 11):  # noqa: UP036 (this script runs before anything checks the version)
    if sys.argv[1:] == ["setup"]:
        sys.exit(f"{sys.executable} is too old; name Python 3.11 or newer: make PYTHON=python3.11")
    sys.exit(
        f"{sys.executable} is too old, and a distribution's rclpy loads in no other Python, so "
        "Humble and Iron cannot build this package; run `make demo PYTHON=python3.11`, "
        "which brings its own ROS 2 Jazzy (see docs/reference/install.md)"
    )
sys.path.insert(0, str(SOURCE))

from lapsim_ros.core import system  # noqa: E402
from lapsim_ros.core.errors import LapsimError  # noqa: E402
from lapsim_ros.core.paths import user_data_dir  # noqa: E402


class Environment:
    """A virtual environment that remembers which steps are done."""

    def __init__(self, folder: Path) -> None:
        self.folder = folder
        self.python = folder / "bin" / "python"

    @contextmanager
    def locked(self) -> Iterator[None]:
        """Keep a second set-up waiting until this one is done."""
        self.folder.mkdir(parents=True, exist_ok=True)
        with (self.folder / ".setup.lock").open("w") as lock:
            fcntl.flock(lock, fcntl.LOCK_EX)
            yield

    def step(self, name: str, inputs: list[Path], action: Callable[[], None]) -> None:
        """Run `action`, unless it last succeeded in this place with the same `inputs`."""
        digest = hashlib.sha256(bytes(self.folder))
        for file in sorted(inputs):
            digest.update(file.name.encode() + file.read_bytes())
        stamp = self.folder / f".{name}.stamp"
        if stamp.exists() and stamp.read_text() == digest.hexdigest():
            return
        print(f"Installing the {name} in {self.folder}", flush=True)
        stamp.unlink(missing_ok=True)
        action()
        stamp.write_text(digest.hexdigest())

    def run(self, *arguments: str | Path) -> None:
        """Run this environment's Python, out of reach of any sourced ROS."""
        command = [self.python, *arguments]
        subprocess.run(command, cwd=SOURCE, env=system.without_ros(os.environ), check=True)

    def install(self, *arguments: str | Path) -> None:
        """Install packages with uv, which takes seconds where pip takes minutes."""
        self.run("-m", "uv", "pip", "install", "--quiet", "--python", self.python, *arguments)

    def install_libraries(self, pins: Path, *venv_options: str) -> None:
        """Create the environment if need be, and install exactly the wheels in `pins`."""

        def action() -> None:
            if not (self.folder / "bin" / "pip").exists():
                subprocess.run(
                    [sys.executable, "-m", "venv", *venv_options, self.folder], check=True
                )
            self.run("-m", "pip", "install", "--quiet", "-r", REQUIREMENTS / "uv.txt")
            self.install("--compile-bytecode", "--require-hashes", "-r", pins)

        self.step("libraries", [pins], action)

    def install_model(self) -> None:
        """Fetch the hand model, unless an intact one is there."""
        self.run("-m", "lapsim_ros.vision.model")


def require_system() -> None:
    """Stop before any download if this machine lacks something."""
    system.require_wheel_platform()
    system.require_packages(system.missing_build_tools() | system.missing_libraries())


def setup() -> None:
    """Bring .venv up to date."""
    require_system()
    venv = Environment(SOURCE / ".venv")
    inputs = [file for pattern in BUILD_INPUTS for file in SOURCE.glob(pattern)]
    editable = ("--no-deps", "--no-build-isolation", "--reinstall-package=lapsim-ros", "-e", SOURCE)
    with venv.locked():
        venv.install_libraries(REQUIREMENTS / "jazzy.txt")
        venv.install_model()
        venv.step("messages", inputs, lambda: venv.install(*editable))
        # Where Python may not write bytecode, compiling would double every node's start-up time.
        venv.run("-m", "compileall", "-q", "lapsim_ros")
        solver = [REQUIREMENTS / "jazzy.txt", *map(SOURCE.joinpath, SOLVER_INPUTS)]
        venv.step("solver", solver, lambda: venv.run("-c", f"import {SOLVER}"))


def deps_environment() -> Environment:
    """Return the environment of colcon installs. It outlives the source folder."""
    return Environment(user_data_dir() / system.PYTHON)


def deps() -> None:
    """Bring the environment of colcon installs up to date."""
    require_system()
    venv = deps_environment()
    with venv.locked():
        venv.install_libraries(REQUIREMENTS / "distribution.txt", "--system-site-packages")
        venv.install_model()
    print(f"The nodes and `lapsim` will use {venv.python}. Now run `colcon build`.")


def main(command: str) -> None:
    """Run one command, and end with one line if it fails."""
    commands = {
        "setup": setup,
        "deps": deps,
        "deps-python": lambda: print(deps_environment().python),
    }
    try:
        commands.get(command, lambda: sys.exit(__doc__))()
    except LapsimError as error:
        sys.exit(f"Set-up stopped: {error}")
    except (subprocess.CalledProcessError, KeyboardInterrupt):
        sys.exit("Set-up stopped; run it again to go on from this step.")


if __name__ == "__main__":
    main(" ".join(sys.argv[1:]))
