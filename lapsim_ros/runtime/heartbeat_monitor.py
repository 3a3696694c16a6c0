"""Notice nodes that fall silent."""

from collections.abc import Iterable

from lapsim_ros.core import topics
from lapsim_ros.core.ports import Ports
from lapsim_ros.core.types.health import (
    GOODBYE,
    HEARTBEAT_PERIOD,
    WAITING_FOR,
    Diagnostics,
    Level,
    NodeHealth,
)

_MISSED_BEATS = 3


class HeartbeatMonitor:
    """Tells which nodes are silent or unhealthy. A node counts once it has been heard."""

    def __init__(self, ports: Ports, *, announce: bool = False) -> None:
        """Listen to `/diagnostics`; with `announce`, also name silent nodes there.

        The referee announces. While it is the silent one, every monitor does.
        """
        self._ports = ports
        self._reports: dict[str, NodeHealth] = {}
        self._missed: dict[str, int] = {}
        self._announces = announce
        self._diagnostics = ports.publisher(topics.DIAGNOSTICS)
        ports.subscribe(topics.DIAGNOSTICS, self._on_diagnostics)
        ports.every(HEARTBEAT_PERIOD, self._count_missed)

    def heard(self, node: str) -> bool:
        """Tell whether a node has ever reported."""
        return node in self._reports

    def unready(self, nodes: Iterable[str]) -> list[str]:
        """Name those that have never reported, or that wait for others, and for whom."""
        names = []
        for node in nodes:
            if not self.heard(node):
                names.append(node)
            elif others := dict(self._reports[node].values).get(WAITING_FOR):
                names.append(f"{node} (which waits for {others})")
        return names

    def silent(self, node: str) -> bool:
        """Tell whether a node has stopped reporting without a goodbye."""
        return self._missed.get(node, 0) > _MISSED_BEATS

    def problems(self) -> list[NodeHealth]:
        """Return the reports that are not OK, silent nodes included, worst first."""
        reports = [
            NodeHealth(node=node, level=Level.STALE, message=f"{node} is not responding")
            if self.silent(node)
            else report
            for node, report in self._reports.items()
        ]
        return sorted((r for r in reports if r.level is not Level.OK), key=lambda r: -r.level)

    def _on_diagnostics(self, diagnostics: Diagnostics) -> None:
        for report in diagnostics.reports:
            if report.level is not Level.STALE:
                self._reports[report.node] = report
                self._missed[report.node] = 0

    def _count_missed(self) -> None:
        # A stall or backlog of this node must not blame the rest. So we count our own ticks, not
        # seconds, and only once our own heartbeat has come through the queue that theirs wait in.
        if self._missed.get(self._ports.name):
            return
        for node, report in self._reports.items():
            self._missed[node] += report.message != GOODBYE
        stale = tuple(report for report in self.problems() if report.level is Level.STALE)
        if stale and (self._announces or self.silent("referee")):
            self._diagnostics.publish(Diagnostics(stamp=self._ports.now(), reports=stale))
