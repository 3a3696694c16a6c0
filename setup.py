"""The pip route.

Where the ROS wheels exist, this runs the CMakeLists.txt that colcon runs, against them. Elsewhere,
or with LAPSIM_NO_ROS=1, it makes a pure wheel that needs no ROS and no compiler.
"""

import os
import platform
import shutil
import subprocess
import sys
from importlib.util import find_spec
from pathlib import Path
from xml.etree import ElementTree as ET

from setuptools import Distribution, setup
from setuptools.command.build_ext import build_ext

PACKAGE = "lapsim_ros"
SOURCE = Path(__file__).resolve().parent
GENERATED = ("*.so", "msg/*.py", "srv/*.py")
HAS_ROS_WHEELS = (sys.platform, platform.machine()) == ("linux", "x86_64")
WITH_ROS = HAS_ROS_WHEELS and os.environ.get("LAPSIM_NO_ROS", "") in ("", "0")


class BinaryDistribution(Distribution):
    """A distribution whose compiled and data files are known only once CMake has run."""

    def has_ext_modules(self) -> bool:
        """Have `build_ext` run, and tag the wheel with its platform."""
        return True

    def has_data(self) -> bool:
        """Have editable installs take the data files too."""
        return True


class BuildMessages(build_ext):
    """Generates the messages, and makes the Python environment an ament prefix."""

    def run(self) -> None:
        """Build with CMake and hand the results to setuptools."""
        prefix = build_with_cmake(Path(self.build_temp).resolve())
        target = SOURCE if self.editable_mode else Path(self.build_lib)
        copy_generated(next(prefix.glob(f"**/*-packages/{PACKAGE}")), target / PACKAGE)
        self.distribution.data_files = data_files(prefix)


def ros_prefix() -> Path:
    """Return where the ROS wheels are. In an isolated build that is not `sys.prefix`."""
    spec = find_spec("ament_package")
    if spec is None or spec.origin is None:
        sys.exit("The ROS wheels are missing; leave build isolation on, or use `make setup`.")
    return Path(spec.origin).parents[4]


def build_with_cmake(folder: Path) -> Path:
    """Build in `folder` and return the prefix that holds the result."""
    shutil.rmtree(folder, ignore_errors=True)  # Its cache names a deleted build environment.
    prefix, ros = folder / "install", ros_prefix()
    environment = os.environ | {
        "AMENT_PREFIX_PATH": str(ros),
        "CMAKE_PREFIX_PATH": str(ros),
        "PATH": f"{ros / 'bin'}{os.pathsep}{os.environ['PATH']}",
    }
    options = {
        "BUILD_TESTING": "OFF",
        "CMAKE_BUILD_TYPE": "Release",
        "CMAKE_INSTALL_PREFIX": prefix,
        "LAPSIM_PIP": "ON",
        "Python3_EXECUTABLE": sys.executable,
    }
    definitions = [f"-D{name}={value}" for name, value in options.items()]
    configure = ["cmake", "-GNinja", f"-S{SOURCE}", f"-B{folder}", *definitions]
    for command in (configure, ["cmake", "--build", str(folder), "--target", "install"]):
        subprocess.run(command, env=environment, check=True)
    return prefix


def copy_generated(built: Path, package: Path) -> None:
    """Copy the generated modules into `package`, and drop those of deleted messages."""
    stale = {file for pattern in GENERATED for file in package.glob(pattern)}
    for file in (file for pattern in GENERATED for file in built.glob(pattern)):
        target = package / file.relative_to(built)
        target.parent.mkdir(parents=True, exist_ok=True)
        # Renamed into place: writing over a library would crash the processes that have it loaded.
        Path(shutil.copy(file, target.with_suffix(".partial"))).replace(target)
        stale.discard(target)
    for file in stale:
        file.unlink()


def data_files(prefix: Path) -> list[tuple[str, list[str]]]:
    """List the libraries, node executables and shared files under `prefix`."""
    patterns = ("lib/*.so", f"lib*/{PACKAGE}/*", "share/**/*")
    files = (file for pattern in patterns for file in prefix.glob(pattern) if file.is_file())
    return [
        (str(file.parent.relative_to(prefix)), [str(file)])
        for file in files
        if "cmake" not in file.relative_to(prefix).parts
    ]


def data_files_without_ros() -> list[tuple[str, list[str]]]:
    """List the shared files that are read without ROS, in the places where CMake puts them."""
    patterns = ("package.xml", "config/**/*", "examples/**/*", "msg/*.msg")
    files = (file for pattern in patterns for file in SOURCE.glob(pattern) if file.is_file())
    return [
        (Path("share", PACKAGE, file.parent).as_posix(), [file.as_posix()])
        for file in (file.relative_to(SOURCE) for file in files)
        if "__pycache__" not in file.parts
    ]


def requirements(name: str) -> list[str]:
    """Return the requirements in requirements/<name>.in."""
    lines = (SOURCE / "requirements" / f"{name}.in").read_text("utf-8").splitlines()
    return [requirement for line in lines if (requirement := line.partition("#")[0].strip())]


version = ET.parse(SOURCE / "package.xml").findtext("version")
if WITH_ROS:
    setup(
        version=version,
        install_requires=requirements("runtime") + requirements("ros"),
        setup_requires=requirements("build"),
        distclass=BinaryDistribution,
        cmdclass={"build_ext": BuildMessages},
    )
else:
    setup(
        version=version,
        install_requires=requirements("runtime"),
        data_files=data_files_without_ros(),
    )
