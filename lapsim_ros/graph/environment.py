"""The environment that node processes run in. What the user has set always wins."""

from collections.abc import Mapping

from lapsim_ros.errors import LapsimError
from lapsim_ros.install.paths import share_dir

_PROFILE_VARIABLES = {
    "jazzy": "FASTRTPS_DEFAULT_PROFILES_FILE",
    "kilted": "FASTDDS_DEFAULT_PROFILES_FILE",  # it warns of the other
}
_DISCOVERY_RANGE = "ROS_AUTOMATIC_DISCOVERY_RANGE"
_LAST_DOMAIN = 232  # the ports of a higher one do not exist
# Idle worker threads spin, and take the core that hand tracking needs.
THREAD_LIMITS = {"OPENBLAS_NUM_THREADS": "1", "OMP_NUM_THREADS": "1"}
# Or glibc hands each picture's buffers back to the kernel, and faults them in for the next.
_KEEP_HEAP = {"MALLOC_MMAP_THRESHOLD_": str(2**25), "MALLOC_TRIM_THRESHOLD_": str(2**26)}


def transport_environment(current: Mapping[str, str]) -> dict[str, str]:
    """Name a Fast DDS profile whose shared memory is large enough for pictures."""
    names = list(_PROFILE_VARIABLES.values())
    if any(name in current for name in names):
        return {}
    if own := _PROFILE_VARIABLES.get(current.get("ROS_DISTRO", "")):
        names = [own]
    return dict.fromkeys(names, str(share_dir() / "config" / "fastdds.xml"))


def node_environment(current: Mapping[str, str], *, network: bool = False) -> dict[str, str]:
    """Return the variables to add for a node. Without `network`, ROS stays on this host."""
    domain = current.get("ROS_DOMAIN_ID", "").strip() or "0"
    if not (domain.isdecimal() and int(domain) <= _LAST_DOMAIN):
        raise LapsimError(
            f"ROS_DOMAIN_ID is '{domain}'; export a whole number from 0 to {_LAST_DOMAIN}"
        )
    added = {**THREAD_LIMITS, **_KEEP_HEAP, _DISCOVERY_RANGE: "LOCALHOST"}
    added = {name: value for name, value in added.items() if name not in current}
    if network:
        added[_DISCOVERY_RANGE] = "SUBNET"
    return added | transport_environment(current)
