"""Parameters of the `simulator` node."""

import math
from dataclasses import dataclass, field

from lapsim_ros.core.parameters import param
from lapsim_ros.core.types.basics import Joints
from lapsim_ros.sim.box import BoxSettings

GRASP_MODES = ("assisted", "friction", "snap")
PRACTICE, STANDARD = LEVELS = ("practice", "standard")

# The reference method's rates for webcam control.
REFERENCE_RATES: dict[str, float] = {
    "max_rates.yaw": math.radians(22),
    "max_rates.pitch": math.radians(22),
    "max_rates.insertion": 0.035,
    "max_rates.roll": math.radians(90),
    "max_rates.jaw": math.radians(8 * 60),
}


def _turning(degrees: float, joint: str, most: float) -> float:
    description = f"Fastest {joint}"
    return param(math.radians(degrees), description, unit="rad/s", low=0.01, high=most, live=True)


@dataclass(frozen=True)
class RateSettings:
    """How fast a setpoint may approach its command."""

    yaw: float = _turning(60, "yaw", most=2.0)
    pitch: float = _turning(60, "pitch", most=2.0)
    insertion: float = param(0.1, "Fastest insertion", unit="m/s", low=0.001, high=0.3, live=True)
    roll: float = _turning(180, "roll", most=10.0)
    jaw: float = _turning(8 * 60, "opening and closing", most=20.0)

    @property
    def joints(self) -> Joints:
        """The five rates."""
        return Joints(self.yaw, self.pitch, self.insertion, self.roll, self.jaw)


@dataclass(frozen=True)
class SimulatorSettings:
    """How commands become a scene."""

    exercise: str = param(
        "",
        "An exercise or .py file; empty for peg transfer. Only the referee changes it",
        live=True,
    )
    level: str = param(
        STANDARD, "How hard the exercise is. Only the referee changes it", choices=LEVELS, live=True
    )
    seed: int = param(
        0, "Seed of the first layout, and of a demo's operator", low=0, high=2**31 - 1
    )
    vary_layout: bool = param(False, "Let the seed move the pegs of peg transfer too")
    grasp: str = param("assisted", "How jaws hold objects", choices=GRASP_MODES)
    rate: float = param(60.0, "Steps a second", unit="Hz", low=20.0, high=240.0)
    wait_for_referee: bool = param(False, "Hold the tools until a referee allows motion")
    referee_timeout: float = param(
        1.5, "Hold the tools when the referee is silent this long; 0 never does", unit="s", low=0.0
    )
    rig_tools: tuple[str, ...] = param(
        (), "The tools whose measured pose comes from a rig", choices=("left", "right")
    )
    coarse_walls: bool = param(
        False, "Slide along the walls in one piece a step, which is quicker and less exact"
    )
    max_rates: RateSettings = field(default_factory=RateSettings)
    box: BoxSettings = field(default_factory=BoxSettings)
