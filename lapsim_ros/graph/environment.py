"""The environment that node processes run in. What the user has set always wins."""

from collections.abc import Mapping

from lapsim_ros.graph.transport import domain_id
from lapsim_ros.install.system import require_middleware

_DISCOVERY_RANGE = "ROS_AUTOMATIC_DISCOVERY_RANGE"
# Idle worker threads spin, and take the core that hand tracking needs.
THREAD_LIMITS = {"OPENBLAS_NUM_THREADS": "1", "OMP_NUM_THREADS": "1"}
# Or glibc hands each picture's buffers back to the kernel, and faults them in for the next.
_KEEP_HEAP = {"MALLOC_MMAP_THRESHOLD_": str(2**25), "MALLOC_TRIM_THRESHOLD_": str(2**26)}


def check_ros_variables(current: Mapping[str, str]) -> None:
    """Refuse in one line what would crash every node."""
    domain_id(current)
    require_middleware(current.get("RMW_IMPLEMENTATION", ""))


def unset_defaults(current: Mapping[str, str]) -> dict[str, str]:
    """Return the defaults for our processes that the user has not set otherwise."""
    defaults = {**THREAD_LIMITS, **_KEEP_HEAP, _DISCOVERY_RANGE: "LOCALHOST"}
    return {name: value for name, value in defaults.items() if name not in current}


def node_environment(current: Mapping[str, str], *, network: bool = False) -> dict[str, str]:
    """Return the variables to add for a node. Without `network`, ROS stays on this host."""
    check_ros_variables(current)
    return unset_defaults(current) | ({_DISCOVERY_RANGE: "SUBNET"} if network else {})
