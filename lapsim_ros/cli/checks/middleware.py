"""Checks of the ROS middleware: that it delivers pictures, what it needs, and whom it lets in."""

import os
import shutil
from collections.abc import Iterator, Mapping
from pathlib import Path

import psutil

from lapsim_ros.cli.checks.finding import REINSTALL, Finding, Verdict, examine
from lapsim_ros.cli.checks.isolated import run_isolated
from lapsim_ros.core import system
from lapsim_ros.core.errors import LapsimError
from lapsim_ros.runtime.environment import check_ros_variables, exposure
from lapsim_ros.runtime.transport import CYCLONE, ZENOH

SHARED_MEMORY = Path("/dev/shm")
SHARED_MEMORY_BYTES = 256 * 2**20  # Each node takes a 16 MB segment to send through.
RECEIVE_BUFFER_LIMIT = Path("/proc/sys/net/core/rmem_max")
RECEIVE_BUFFER_BYTES = 10 * 2**20  # what the ROS tuning guide gives Cyclone for large messages
_CYCLONE_BUFFER = (
    '<CycloneDDS><Domain><Internal><SocketReceiveBufferSize min="10MB"/>'
    "</Internal></Domain></CycloneDDS>"
)
_ZENOH_PORT = 7447
_ZENOH_SETTINGS = ("ZENOH_SESSION_CONFIG_URI", "ZENOH_CONFIG_OVERRIDE")
_START_ROUTER = "run `ros2 run rmw_zenoh_cpp rmw_zenohd` in another terminal"
_LOOPBACK = "allow UDP on the loopback interface in the firewall"
_DELIVERY_FIXES = {
    CYCLONE: f"{_LOOPBACK}, and check CYCLONEDDS_URI and the receive buffer",
    ZENOH: f"{_START_ROUTER}, and check {' and '.join(_ZENOH_SETTINGS)}",
}


def check_middleware() -> Iterator[Finding]:
    """Run the checks for the middleware that `RMW_IMPLEMENTATION` names."""
    name = os.environ.get("RMW_IMPLEMENTATION", "")
    try:
        system.require_one_ros()
        check_ros_variables(os.environ)
    except LapsimError as error:
        yield Finding("middleware", Verdict.FAILED, str(error))
        return
    yield examine("middleware", lambda: _deliver_picture(name))
    if name == CYCLONE:
        yield check_receive_buffer(RECEIVE_BUFFER_LIMIT, os.environ)
    elif name != ZENOH:
        yield check_shared_memory(SHARED_MEMORY)
    if warning := exposure(os.environ):
        yield Finding("network", Verdict.WARNING, warning)
    else:
        yield Finding("network", Verdict.OK, "a run looks for nodes on this machine only")


def check_shared_memory(folder: Path) -> Finding:
    """Check that there is room for pictures to travel through shared memory."""
    free = shutil.disk_usage(folder).free if folder.is_dir() else 0
    room = f"{free // 2**20} MB free in {folder}"
    if free >= SHARED_MEMORY_BYTES:
        return Finding("shared memory", Verdict.OK, room)
    return Finding(
        "shared memory",
        Verdict.WARNING,
        f"only {room}, so pictures may take the slower UDP; free {SHARED_MEMORY_BYTES // 2**20} MB "
        "there with `fastdds shm clean`, or start a container with --shm-size=512m",
    )


def check_receive_buffer(limit_file: Path, variables: Mapping[str, str]) -> Finding:
    """Check that a picture fits the socket through which Cyclone DDS receives it."""
    subject = "receive buffer"
    try:
        limit = int(limit_file.read_bytes())
    except OSError:
        detail = f"{limit_file} is hidden, as in a container; check it on the host"
        return Finding(subject, Verdict.WARNING, detail)
    steps = []
    if limit < RECEIVE_BUFFER_BYTES:
        steps.append(f"run `sudo sysctl -w net.core.rmem_max={RECEIVE_BUFFER_BYTES}`")
    if not variables.get("CYCLONEDDS_URI"):
        steps.append(f"run `export CYCLONEDDS_URI='{_CYCLONE_BUFFER}'`")
    if not steps:
        return Finding(subject, Verdict.OK, f"the kernel allows {limit // 2**20} MB")
    cause = "Cyclone DDS sends pictures by UDP, and may lose them in a small buffer"
    return Finding(subject, Verdict.WARNING, f"{cause}; {', then '.join(steps)}")


def _deliver_picture(name: str) -> str:
    # Without its router a Zenoh node finds no other, and some releases wait for ever.
    if name == ZENOH and not any(map(os.environ.get, _ZENOH_SETTINGS)) and not _router_listens():
        raise LapsimError(f"no Zenoh router listens on port {_ZENOH_PORT}; {_START_ROUTER}")
    fast_dds = f"{_LOOPBACK}, and check any Fast DDS profile that you have set"
    delivery_fix = _DELIVERY_FIXES.get(name, fast_dds)
    fix = _DELIVERY_FIXES.get(name, f"check RMW_IMPLEMENTATION and ROS_DOMAIN_ID, or {REINSTALL}")
    return run_isolated("lapsim_ros.runtime.ros.loopback:exchange_picture", delivery_fix, fix=fix)


def _router_listens() -> bool:
    sockets = psutil.net_connections("tcp")
    return any(s.status == psutil.CONN_LISTEN and _ZENOH_PORT in s.laddr for s in sockets)
