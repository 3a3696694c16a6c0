"""What a tree of processes costs in CPU and memory."""

import contextlib
import time
from dataclasses import dataclass

import psutil

_MEGABYTE = 1e6
_NODE_MODULE = "lapsim_ros.nodes."


@dataclass(frozen=True)
class Usage:
    """A reading of every process of one `lapsim run`, by node name."""

    time: float
    cpu_seconds: dict[str, float]
    pss_mb: dict[str, float]
    machine_seconds: float
    stolen_seconds: float

    @classmethod
    def of(cls, pid: int) -> "Usage":
        """Read a process and its children."""
        cpu_seconds, pss_mb = {}, {}
        parent = psutil.Process(pid)
        for process in (parent, *parent.children()):
            with contextlib.suppress(psutil.Error):
                modules = (word for word in process.cmdline() if word.startswith(_NODE_MODULE))
                name = next(modules, "lapsim").removeprefix(_NODE_MODULE)
                cpu_seconds[name] = sum(process.cpu_times()[:2])
                pss_mb[name] = process.memory_full_info().pss / _MEGABYTE
        machine = psutil.cpu_times()
        return cls(time.time(), cpu_seconds, pss_mb, sum(machine), machine.steal)

    def since(self, earlier: "Usage") -> dict[str, float]:
        """Return the figures for the time between two readings. 100% of CPU is one core."""
        cpu = {
            name: 100 * (seconds - earlier.cpu_seconds.get(name, 0.0)) / (self.time - earlier.time)
            for name, seconds in self.cpu_seconds.items()
        }
        stolen = self.stolen_seconds - earlier.stolen_seconds
        return {
            "cpu_percent": sum(cpu.values()),
            "cpu_steal_percent": 100 * stolen / (self.machine_seconds - earlier.machine_seconds),
            "pss_mb": sum(self.pss_mb.values()),
            "pss_growth_mb": sum(self.pss_mb.values()) - sum(earlier.pss_mb.values()),
            **{f"{name}_cpu_percent": percent for name, percent in cpu.items()},
            **{f"{name}_pss_mb": megabytes for name, megabytes in self.pss_mb.items()},
        }
