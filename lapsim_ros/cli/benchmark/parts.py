"""Time each costly part alone."""

import time

from lapsim_ros.cli.benchmark.demo import measure_demo
from lapsim_ros.cli.benchmark.hold import measure_hold
from lapsim_ros.cli.benchmark.servos import measure_bridge
from lapsim_ros.core.types.description import Description
from lapsim_ros.reach.surface import board_surface
from lapsim_ros.reach.uv_table import UvTable
from lapsim_ros.runtime.plan import make_plan

_LONGEST_DEMO = 120.0  # s
_SERVO_SECONDS = 3.0


def measure_parts() -> dict[str, float]:
    """Measure physics and rules, the endoscope, the reach map and the servo bridge."""
    plan = make_plan("demo", {"without": "recorder,viewer"})
    demo, simulator = measure_demo(plan, _LONGEST_DEMO), plan.nodes["simulator"]
    return {
        "simulation_speed": demo.speed,
        "endoscope_frame_ms": demo.picture_ms,
        "reach_map_ms": _reach_map_ms(simulator.box.describe(simulator.grasp)),
        **measure_bridge(_SERVO_SECONDS),
        **measure_hold(),
    }


def _reach_map_ms(description: Description) -> float:
    start = time.perf_counter()
    UvTable(board_surface(description))
    return 1000 * (time.perf_counter() - start)
