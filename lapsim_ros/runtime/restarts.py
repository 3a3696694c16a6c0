"""When to give up on a node, under `lapsim run` and `ros2 launch` alike."""

import time
from collections import defaultdict

from lapsim_ros.core.errors import LapsimError

SHUTDOWN_SECONDS = 30.0  # the recorder may still be writing a report
MOST_RESTARTS = 3  # of one node within the window below
RESTART_WINDOW = 30.0  # s


class RestartBudget:
    """Limits a node's restarts, to tell a passing fault from a node that will never run."""

    def __init__(self) -> None:
        self._restarts: dict[str, list[float]] = defaultdict(list)

    def spend(self, node: str) -> None:
        """Count a restart, or raise `LapsimError` if the node has had too many lately."""
        now = time.monotonic()
        recent = [then for then in self._restarts[node] if now - then < RESTART_WINDOW]
        if len(recent) >= MOST_RESTARTS:
            raise LapsimError(f"{node} keeps dying; see its messages above, and try lapsim doctor")
        self._restarts[node] = [*recent, now]
