"""Parameters of the `simulator` node."""

from dataclasses import dataclass, field

from lapsim_ros.settings.box import BoxSettings
from lapsim_ros.settings.declare import param

GRASP_MODES = ("assisted", "friction", "snap")


@dataclass(frozen=True)
class SimulatorSettings:
    """How commands become a scene."""

    grasp: str = param("assisted", "How jaws hold rings", choices=GRASP_MODES)
    rate: float = param(60.0, "Steps a second between commands", unit="Hz", low=20.0, high=240.0)
    wait_for_referee: bool = param(False, "Hold the tools until a referee allows motion")
    rig_tools: tuple[str, ...] = param(
        (), "The tools whose measured pose comes from a rig", choices=("left", "right")
    )
    box: BoxSettings = field(default_factory=BoxSettings)
