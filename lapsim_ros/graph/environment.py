"""The environment that node processes run in. What the user has set always wins."""

from collections.abc import Mapping

from lapsim_ros.install.paths import share_dir

# Jazzy reads the first, Kilted the second.
_PROFILE_VARIABLES = ("FASTRTPS_DEFAULT_PROFILES_FILE", "FASTDDS_DEFAULT_PROFILES_FILE")
_DISCOVERY_RANGE = "ROS_AUTOMATIC_DISCOVERY_RANGE"
# Idle worker threads spin, and take the core that hand tracking needs.
THREAD_LIMITS = {"OPENBLAS_NUM_THREADS": "1", "OMP_NUM_THREADS": "1"}


def transport_environment(current: Mapping[str, str]) -> dict[str, str]:
    """Name a Fast DDS profile whose shared memory is large enough for pictures."""
    if any(variable in current for variable in _PROFILE_VARIABLES):
        return {}
    return dict.fromkeys(_PROFILE_VARIABLES, str(share_dir() / "config" / "fastdds.xml"))


def node_environment(current: Mapping[str, str], *, network: bool = False) -> dict[str, str]:
    """Return the variables to add for a node. Without `network`, ROS stays on this host."""
    added = {**THREAD_LIMITS, _DISCOVERY_RANGE: "LOCALHOST"}
    added = {name: value for name, value in added.items() if name not in current}
    if network:
        added[_DISCOVERY_RANGE] = "SUBNET"
    return added | transport_environment(current)
