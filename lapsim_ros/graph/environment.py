"""The environment that node processes run in. What the user has set always wins."""

from collections.abc import Mapping

from lapsim_ros.graph.transport import domain_id
from lapsim_ros.install.system import require_middleware

_DISCOVERY_RANGE = "ROS_AUTOMATIC_DISCOVERY_RANGE"
# Idle worker threads spin, and take the core that hand tracking needs.
THREAD_LIMITS = {"OPENBLAS_NUM_THREADS": "1", "OMP_NUM_THREADS": "1"}
# Or glibc hands each picture's buffers back to the kernel, and faults them in for the next.
_KEEP_HEAP = {"MALLOC_MMAP_THRESHOLD_": str(2**25), "MALLOC_TRIM_THRESHOLD_": str(2**26)}


def node_environment(current: Mapping[str, str], *, network: bool = False) -> dict[str, str]:
    """Return the variables to add for a node. Without `network`, ROS stays on this host."""
    # Checked here, so that one line refuses them, and not a crash of each node.
    domain_id(current)
    require_middleware(current.get("RMW_IMPLEMENTATION", ""))
    added = {**THREAD_LIMITS, **_KEEP_HEAP, _DISCOVERY_RANGE: "LOCALHOST"}
    added = {name: value for name, value in added.items() if name not in current}
    if network:
        added[_DISCOVERY_RANGE] = "SUBNET"
    return added
