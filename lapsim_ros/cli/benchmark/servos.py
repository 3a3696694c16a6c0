"""Measure the servo bridge, as a ROS node, on each of the shipped emulated rigs."""

import json
import os
import subprocess
import sys

from lapsim_ros.core.errors import LapsimError
from lapsim_ros.core.paths import share_dir
from lapsim_ros.hardware.families import EMULATED_RIGS
from lapsim_ros.runtime.environment import node_environment

_START_UP_ALLOWANCE = 60.0  # s


def measure_bridge(seconds: float) -> dict[str, float]:
    """Follow moving setpoints for `seconds` with each rig, one after the other.

    The keys are each rig's name with `_hz`, `_cycle_p95_ms` and `_cpu` (the
    fraction of one core that the bridge's process took, sending its own setpoints included).
    """
    return {
        f"{rig}_{name}": value
        for rig in EMULATED_RIGS
        for name, value in _measure(rig, seconds).items()
    }


def _measure(name: str, seconds: float) -> dict[str, float]:
    rig = share_dir() / "config" / "rigs" / f"{name}_emulated.yaml"
    command = [
        sys.executable,
        "-P",
        "-m",
        "lapsim_ros.cli.benchmark.servo_node",
        str(rig),
        str(seconds),
    ]
    # In a namespace of its own, so that no real rig can hear these setpoints.
    command += ["--ros-args", "-r", f"__ns:=/lapsim_servo_bench_{os.getpid()}"]
    try:
        done = subprocess.run(
            command,
            env={**os.environ, **node_environment(os.environ)},
            capture_output=True,
            text=True,
            timeout=seconds + _START_UP_ALLOWANCE,
            check=True,
        )
    except subprocess.SubprocessError as error:
        said = str(getattr(error, "stderr", "") or error).strip().splitlines()[-1]
        raise LapsimError(f"the {name} benchmark failed ({said}); try lapsim doctor") from None
    figures: dict[str, float] = json.loads(done.stdout.splitlines()[-1])
    return figures
