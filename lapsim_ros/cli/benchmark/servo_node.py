"""The bridge as a ROS node that follows setpoints of its own, for `lapsim bench`."""

import json
import math
import statistics
import sys
import time

from lapsim_ros.core import topics
from lapsim_ros.core.errors import LapsimError
from lapsim_ros.core.ports import Ports
from lapsim_ros.core.types.basics import Joints, Side
from lapsim_ros.core.types.commands import RigMeasurement, ToolCommand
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
    """Sways both tools about where they stand, and times the bridge from when both follow.

    The rate counts only the cycles in which every servo on every port answered.
    """

    def __init__(self, ports: Ports, rig: str, seconds: float) -> None:
        self._ports = ports
        self._seconds = seconds
        self._node = ServoBridgeNode(ports, ServoBridgeSettings(rig=rig, enable_at_start=True))
        self._description = BoxSettings().describe(grasp="")
        self._setpoints = {side: ports.publisher(topics.SETPOINT[side]) for side in Side}
        self._centres: dict[Side, Joints] = {}
        self._start: tuple[float, float] | None = None  # steady time and CPU time
        self._answered: list[bool] = []
        ports.publisher(topics.DESCRIPTION).publish(self._description)
        ports.every(1 / _SETPOINT_RATE, self._step)

    def _step(self) -> None:
        state = self._node.bridge.state(0.0)
        if state.state is BridgeState.FAULT:
            raise LapsimError(state.reason)
        measured = {side: self._node.bridge.measurement(side, 0.0) for side in Side}
        if self._start is None:
            self._wait_for_the_rig(measured)
        else:
            self._answered.append(all(tool.valid for tool in measured.values()))
        elapsed = self._ports.steady() - self._start[0] if self._start else 0.0
        sway = _SWAY * math.sin(math.pi * elapsed)
        for side, publisher in self._setpoints.items():
            centre = self._description.to_fractions(self._centres[side])
            publisher.publish(ToolCommand.of(Joints(*(value + sway for value in centre))))
        if self._start and elapsed >= self._seconds:
            times, cpu = self._node.cycle_times, (time.process_time() - self._start[1]) / elapsed
            rate = times.rate * statistics.fmean(self._answered)
            print(json.dumps({"hz": rate, "cycle_p95_ms": 1000 * times.p95, "cpu": cpu}))
            self._ports.finish()

    def _wait_for_the_rig(self, measured: dict[Side, RigMeasurement]) -> None:
        self._centres = {side: tool.joints for side, tool in measured.items()}
        if all(tool.following for tool in measured.values()):
            self._start = self._ports.steady(), time.process_time()
            self._node.cycle_times = CycleTimes(_MOST_CYCLES)


def main() -> int:
    """Measure the rig file named first on the command line, for the seconds named second."""
    rig, seconds = sys.argv[1], float(sys.argv[2])
    return run_node(
        "servo_bench", ServoBridgeSettings, lambda ports, _: _Bench(ports, rig, seconds)
    )


if __name__ == "__main__":
    raise SystemExit(main())
