"""Keeps two runs on this host from starting the same node in one domain and namespace.

A claim is a name in Linux's abstract socket namespace. The kernel frees it however its process
ends, where ROS discovery remembers a killed node for many seconds. Every user of a network
namespace sees it, and those are the ones that ROS on localhost reaches. Nothing is sent.
"""

import errno
import hashlib
import os
import socket
import time
from collections.abc import Collection
from contextlib import ExitStack
from enum import Enum, auto

from lapsim_ros.core.errors import LapsimError
from lapsim_ros.core.topics import full_name
from lapsim_ros.runtime.restarts import SHUTDOWN_SECONDS
from lapsim_ros.runtime.transport import domain_id

_SIGNAL_SECONDS = 2.0  # for the nodes of a killed run to learn of it
_POLL_SECONDS = 0.05


class _Kind(Enum):
    RESERVED = auto()  # by a run, also while it restarts the node
    WORKING = auto()  # by the node, until it begins to shut down
    ALIVE = auto()  # by the node, until it has left the graph


class NodeClaims:
    """Marks a node as running, even one that was started by hand or has outlived its run."""

    def __init__(self) -> None:
        self._claims: dict[_Kind, socket.socket | None] = {}

    def enter(self, name: str) -> None:
        """Make the claims that are free. Whoever starts one node twice by hand may mean to."""
        for kind in (_Kind.ALIVE, _Kind.WORKING):
            if kind not in self._claims:
                self._claims[kind] = _claim(kind, name)

    def leave(self) -> None:
        """Show that the node is shutting down, so that a new run waits and is not refused."""
        if claim := self._claims.setdefault(_Kind.WORKING, None):
            claim.close()

    def close(self) -> None:
        """Show that the node is gone."""
        for claim in filter(None, self._claims.values()):
            claim.close()


def reserve(namespace: str, nodes: Collection[str]) -> ExitStack:
    """Reserve nodes until the result is closed, or raise `LapsimError` if any is running.

    This waits for those that are still saving their work, whose last messages would otherwise
    reach the new run.
    """
    names = {node: full_name(namespace, node) for node in nodes}
    with ExitStack() as stack:
        for node, name in names.items():
            if (claim := _claim(_Kind.RESERVED, name)) is None:
                raise already_running(namespace, node)
            stack.enter_context(claim)
        for kind, seconds in ((_Kind.WORKING, _SIGNAL_SECONDS), (_Kind.ALIVE, SHUTDOWN_SECONDS)):
            deadline = time.monotonic() + seconds
            for node, name in names.items():
                while (claim := _claim(kind, name)) is None:
                    if time.monotonic() > deadline:
                        raise already_running(namespace, node)
                    time.sleep(_POLL_SECONDS)
                claim.close()
        return stack.pop_all()


def already_running(namespace: str, node: str, where: str = "this machine") -> LapsimError:
    """Return the refusal of a second run."""
    return LapsimError(
        f"{full_name(namespace, node)} is already running on {where}, in ROS domain "
        f"{domain_id(os.environ)}; stop that run, or give this one another --namespace "
        "(namespace:= under ros2 launch)"
    )


def _claim(kind: _Kind, name: str) -> socket.socket | None:
    """Return a socket that holds a claim, or None if another does."""
    # Hashed, since an address has room for 107 bytes.
    digest = hashlib.sha256(f"{domain_id(os.environ)} {kind.name} {name}".encode()).hexdigest()
    claim = socket.socket(socket.AF_UNIX, socket.SOCK_STREAM)
    try:
        claim.bind(f"\0lapsim_ros/{digest}")
    except OSError as error:
        claim.close()
        if error.errno != errno.EADDRINUSE:
            raise
        return None
    return claim
