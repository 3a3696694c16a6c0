"""The bridge as a ROS node that follows setpoints of its own, for `lapsim bench`."""

import json
import math
import sys
import time

from lapsim_ros.core import topics
from lapsim_ros.core.errors import LapsimError
from lapsim_ros.core.ports import Ports
from lapsim_ros.core.types.basics import Joints, Side
from lapsim_ros.core.types.commands import ToolCommand
from lapsim_ros.core.types.servos import BridgeState
from lapsim_ros.hardware.bridge_settings import ServoBridgeSettings
from lapsim_ros.hardware.cycle_times import CycleTimes
from lapsim_ros.nodes.servo_bridge import ServoBridgeNode
from lapsim_ros.runtime.ros.process import run_node
from lapsim_ros.sim.box import BoxSettings

_SETPOINT_RATE = 60.0  # Hz, as the simulator's
_SWAY = 0.02  # of each joint's range, once in two seconds
_MOST_CYCLES = 1_000_000


class _Bench:
    """Sways all ten joints about neutral, and times the bridge from when it follows."""

    def __init__(self, ports: Ports, rig: str, seconds: float) -> None:
        self._ports = ports
        self._seconds = seconds
        self._node = ServoBridgeNode(ports, ServoBridgeSettings(rig=rig, enable_at_start=True))
        self._description = BoxSettings().describe(grasp="")
        self._setpoints = {side: ports.publisher(topics.SETPOINT[side]) for side in Side}
        self._start: tuple[float, float] | None = None  # steady time and CPU time
        ports.publisher(topics.DESCRIPTION).publish(self._description)
        ports.every(1 / _SETPOINT_RATE, self._step)

    def _step(self) -> None:
        state = self._node.bridge.state(0.0)
        if state.state is BridgeState.FAULT:
            raise LapsimError(state.reason)
        if self._start is None and state.state is BridgeState.ENABLED:
            self._start = self._ports.steady(), time.process_time()
            self._node.cycle_times = CycleTimes(_MOST_CYCLES)
        elapsed = self._ports.steady() - self._start[0] if self._start else 0.0
        sway = _SWAY * math.sin(math.pi * elapsed)
        for side, publisher in self._setpoints.items():
            neutral = self._description.to_fractions(self._description.neutral(side))
            publisher.publish(ToolCommand.of(Joints(*(value + sway for value in neutral))))
        if self._start and elapsed >= self._seconds:
            times, cpu = self._node.cycle_times, (time.process_time() - self._start[1]) / elapsed
            print(json.dumps({"hz": times.rate, "cycle_p95_ms": 1000 * times.p95, "cpu": cpu}))
            self._ports.finish()


def main() -> int:
    """Measure the rig file named first on the command line, for the seconds named second."""
    rig, seconds = sys.argv[1], float(sys.argv[2])
    return run_node(
        "servo_bench", ServoBridgeSettings, lambda ports, _: _Bench(ports, rig, seconds)
    )


if __name__ == "__main__":
    raise SystemExit(main())
