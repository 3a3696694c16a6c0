"""Where the package's files are, on every install route and without importing ROS."""

import os
from functools import cache
from pathlib import Path
from xml.etree import ElementTree as ET

from lapsim_ros.core.errors import LapsimError

PACKAGE = "lapsim_ros"


@cache
def share_dir() -> Path:
    """Return the folder that holds config/, launch/, rviz/, msg/, examples/ and package.xml."""
    # Not resolved: `colcon build --symlink-install` links this file to the sources.
    return find_share_dir(Path(__file__).absolute().parents[1])


def find_share_dir(package_dir: Path) -> Path:
    """Return the checkout around `package_dir`, or else share/lapsim_ros of its install prefix."""
    in_prefix = (parent / "share" / PACKAGE for parent in package_dir.parents)
    for folder in (package_dir.parent, *in_prefix):
        if (folder / "package.xml").is_file():
            return folder
    raise LapsimError(f"no share/{PACKAGE} folder belongs to {package_dir}; install it again")


def user_data_dir() -> Path:
    """Return this user's folder for downloads, after the XDG base directory convention."""
    return Path(os.environ.get("XDG_DATA_HOME") or Path.home() / ".local" / "share") / PACKAGE


@cache
def package_version() -> str:
    """Return the version in package.xml. A colcon install has no Python metadata to ask."""
    return ET.parse(share_dir() / "package.xml").findtext("version", default="")
