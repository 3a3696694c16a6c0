"""Choose a process's Fast DDS profile. The two files in config/ say why they differ."""

import filecmp
import random
from collections.abc import Iterable, Mapping
from importlib import metadata
from pathlib import Path

from lapsim_ros.core.errors import LapsimError
from lapsim_ros.core.paths import share_dir
from lapsim_ros.runtime.table import TABLE

# A node learns its settings only once it has a transport, so a plan says this through a variable.
NO_PICTURES = "LAPSIM_NO_PICTURES"
# The values of RMW_IMPLEMENTATION for the other middlewares, which read no Fast DDS profile.
CYCLONE, ZENOH = "rmw_cyclonedds_cpp", "rmw_zenoh_cpp"

_PROFILES = ("fastdds.xml", "fastdds_picture_reader.xml")
_JAZZY_VARIABLE, _LATER_VARIABLE = "FASTRTPS_DEFAULT_PROFILES_FILE", "FASTDDS_DEFAULT_PROFILES_FILE"
_KILTED_RCLPY = 9
_LAST_DOMAIN = 232  # the ports of a higher one do not exist
# RTPS receives data on port 7400 + 250 * domain + offset + 2 * participant.
_FIRST_PORT, _PORTS_OF_A_DOMAIN, _USUAL_OFFSET, _MOST_PARTICIPANTS = 7400, 250, 11, 32


def domain_id(current: Mapping[str, str]) -> int:
    """Return the ROS domain that these variables name, or raise `LapsimError`."""
    domain = current.get("ROS_DOMAIN_ID", "").strip() or "0"
    if not (domain.isdecimal() and int(domain) <= _LAST_DOMAIN):
        raise LapsimError(
            f"ROS_DOMAIN_ID is '{domain}'; export a whole number from 0 to {_LAST_DOMAIN}"
        )
    return int(domain)


def reads_pictures(node: str, current: Mapping[str, str]) -> bool:
    """Return whether a node that starts with these variables may subscribe to pictures."""
    return node in TABLE and TABLE[node].pictures and NO_PICTURES not in current


def transport_environment(current: Mapping[str, str], *, pictures: bool = False) -> dict[str, str]:
    """Return the variables that give a process its profile, unless the user has their own."""
    added = {"LAPSIM_PORT_OFFSET": str(_fresh_port_offset(domain_id(current)))}
    folder = share_dir() / "config"
    usual, reader = (folder / name for name in _PROFILES)
    names = [_JAZZY_VARIABLE, _LATER_VARIABLE]
    # One of ours was exported for a camera driver or a parent, and is no wish for all nodes.
    if not all(_is_copy(current.get(name) or usual, of=(usual, reader)) for name in names):
        return added
    if _JAZZY_VARIABLE not in current and _is_after_jazzy():
        names.remove(_JAZZY_VARIABLE)  # each node would warn of it
    return added | dict.fromkeys(names, str(reader if pictures else usual))


def _is_copy(file: str | Path, of: Iterable[Path]) -> bool:
    try:
        return any(filecmp.cmp(file, original, shallow=False) for original in of)
    except OSError:
        return False


def _is_after_jazzy() -> bool:
    """Go by rclpy's version, since the wheels set no `ROS_DISTRO`."""
    try:
        return int(metadata.version("rclpy").partition(".")[0]) >= _KILTED_RCLPY
    except metadata.PackageNotFoundError:
        return False


def _fresh_port_offset(domain: int) -> int:
    # On a fixed port, 5 of 176 restarted readers got no picture in 8 s; with this, 0 of 195.
    ports = min(_PORTS_OF_A_DOMAIN, 2**16 - _FIRST_PORT - _PORTS_OF_A_DOMAIN * domain)
    return random.randrange(_USUAL_OFFSET, ports - 2 * _MOST_PARTICIPANTS, 2)
