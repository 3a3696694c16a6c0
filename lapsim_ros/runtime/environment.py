"""The environment that node processes run in. What the user has set always wins."""

from collections.abc import Mapping

from lapsim_ros.core.system import require_middleware
from lapsim_ros.runtime.transport import ZENOH, domain_id

# Tells a node that its own parameters were checked, so that a bad one is meant for another node.
CHECKED_PARAMETERS = "LAPSIM_CHECKED_PARAMETERS"
_DISCOVERY_RANGE = "ROS_AUTOMATIC_DISCOVERY_RANGE"
_OPEN_RANGES = ("", "SUBNET", "SYSTEM_DEFAULT")  # rcl takes a word that it lacks for LOCALHOST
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


def exposure(current: Mapping[str, str], *, network: bool = False) -> str | None:
    """Return a warning if other hosts will find the graph: who can, why, and how to close it."""
    variables = {**current, **node_environment(current, network=network)}
    in_range = variables[_DISCOVERY_RANGE] in _OPEN_RANGES
    peers = [name for name in ("ROS_DISCOVERY_SERVER", "ROS_STATIC_PEERS") if variables.get(name)]
    if variables.get("RMW_IMPLEMENTATION") == ZENOH:
        who, fix = "every host that reaches the Zenoh router", "have it listen on localhost only"
    elif variables.get("ROS_LOCALHOST_ONLY") == "1" or not (in_range or peers):
        return None
    else:
        steps = [f"run `unset {name}`" for name in peers]
        if current.get(_DISCOVERY_RANGE, "LOCALHOST") in _OPEN_RANGES:
            steps.insert(0, f"run `export {_DISCOVERY_RANGE}=LOCALHOST` after sourcing ROS")
        if network:
            steps.insert(0, "leave out --network (network:=true)")
        who = "the whole subnet" if in_range else f"the hosts of {peers[0]}"
        fix = " and ".join(steps)
    return (
        f"the graph is open to {who}, where anyone can watch the camera, steer the tools and "
        f"enable servos; to close it, {fix} (see docs/reference/network.md)"
    )
