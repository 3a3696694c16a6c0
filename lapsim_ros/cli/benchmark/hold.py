"""Time how soon a moving rig holds once its setpoints stop, on the real graph."""

import os
import tempfile
import time
from collections.abc import Callable, Iterator
from contextlib import ExitStack, contextmanager
from dataclasses import replace
from pathlib import Path
from typing import NamedTuple

import psutil
import yaml

from lapsim_ros.cli.benchmark.trainer import trainer
from lapsim_ros.core import topics
from lapsim_ros.core.errors import LapsimError
from lapsim_ros.core.paths import share_dir
from lapsim_ros.core.types.basics import Side
from lapsim_ros.core.types.servos import BridgeState
from lapsim_ros.hardware.connect import open_servos
from lapsim_ros.hardware.emulated_rig import emulate, place_at_neutral
from lapsim_ros.hardware.emulator.process import Emulator
from lapsim_ros.hardware.families import EMULATED_RIGS
from lapsim_ros.hardware.rig_file import load_rig
from lapsim_ros.runtime.environment import node_environment
from lapsim_ros.runtime.ros.stopwatch import Stopwatch
from lapsim_ros.runtime.transport import transport_environment

_SETPOINT = topics.SETPOINT[Side.RIGHT]
_SIMULATOR = "lapsim_ros.nodes.simulator"
_TRIALS = 10
_MOVING_SPEED = 500  # ticks/s, of the fastest servo
_AT_REST = 1.0  # ticks from where a servo ends up
_WATCH_SECONDS = 0.45
_SAMPLE_PERIOD = 0.002  # s
_SPEED_PERIOD = 0.03  # s
_TIMEOUT = 120.0  # s


class RigDemo(NamedTuple):
    """`lapsim demo` on emulated servos whose true angles can be watched."""

    ports: list[Emulator]
    watch: Stopwatch
    namespace: str
    pid: int
    check_alive: Callable[[], None]

    def shafts(self) -> list[float]:
        """Return every servo's true angle, in ticks."""
        return [shaft for port in self.ports for shaft in port.look("shaft").values()]

    def wait_until_moving(self) -> None:
        """Return while the rig follows its setpoints briskly."""
        deadline = time.monotonic() + _TIMEOUT
        while time.monotonic() < deadline:
            self.check_alive()
            self.watch.drain()
            states, before = self.watch.signals[topics.SERVO_STATE], self.shafts()
            time.sleep(_SPEED_PERIOD)
            moving = _apart(before, self.shafts()) > _MOVING_SPEED * _SPEED_PERIOD
            if (
                moving
                and states
                and states[-1].state is BridgeState.ENABLED
                and not states[-1].reason
            ):
                return
        raise LapsimError("the emulated rig did not move; run `lapsim doctor`")


def measure_hold() -> dict[str, float]:
    """Return each emulated rig's `_hold_ms`, the longest of some trials."""
    figures = {}
    for name in EMULATED_RIGS:
        with rig_demo(name) as demo:
            demo.wait_until_moving()  # by which time every node is there
            nodes = psutil.Process(demo.pid).children()
            simulator = next(node for node in nodes if _SIMULATOR in node.cmdline())
            figures[f"{name}_hold_ms"] = 1000 * max(_hold(demo, simulator) for _ in range(_TRIALS))
    return figures


@contextmanager
def rig_demo(name: str) -> Iterator[RigDemo]:
    """Start the demo, in a namespace of its own, and let it run until the block ends."""
    namespace = f"bench_{os.getpid()}_{name}"
    os.environ.update(node_environment(os.environ) | transport_environment(os.environ))
    shipped = share_dir() / "config" / "rigs" / f"{name}_emulated.yaml"
    with ExitStack() as stack:
        entries, ports = yaml.safe_load(shipped.read_bytes()), []
        for part in load_rig(shipped).by_port():
            ports.append(servos := stack.enter_context(emulate(part)))
            with open_servos(replace(part, port=servos.port)) as driver:
                driver.home()
            place_at_neutral(part, servos)
            for side in part.tools:
                entries[side]["port"] = servos.port
        file = Path(stack.enter_context(tempfile.TemporaryDirectory())) / "rig.yaml"
        file.write_text(yaml.safe_dump(entries))
        watch = stack.enter_context(Stopwatch(namespace, [_SETPOINT], [topics.SERVO_STATE]))
        words = ["demo", "--headless", "--task=structured", "--trials=100", "--enable-servos"]
        words += [f"--rig={file}", f"--namespace={namespace}"]
        pid, check_alive, _ = stack.enter_context(trainer(words, "the demo ended too soon"))
        yield RigDemo(ports, watch, namespace, pid, check_alive)


def _hold(demo: RigDemo, simulator: psutil.Process) -> float:
    """Freeze the simulator. Return the seconds from its last setpoint until HOLDING and rest."""
    demo.wait_until_moving()
    simulator.suspend()
    try:
        samples = [(time.time(), demo.shafts())]
        while time.time() < samples[0][0] + _WATCH_SECONDS:
            time.sleep(_SAMPLE_PERIOD)
            samples.append((time.time(), demo.shafts()))
        demo.watch.drain()
    finally:
        simulator.resume()
    last_setpoint = demo.watch.arrivals[_SETPOINT][-1].time
    end, final = samples[-1]
    moving = [at for at, shafts in samples if _apart(shafts, final) > _AT_REST]
    state = demo.watch.signals[topics.SERVO_STATE][-1]
    holding = state.stamp if state.state is BridgeState.HOLDING else end
    return float(max([holding, *moving]) - last_setpoint)


def _apart(one: list[float], other: list[float]) -> float:
    return max(abs(a - b) for a, b in zip(one, other, strict=True))
