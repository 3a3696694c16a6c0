"""Parameters of the `player` node."""

from dataclasses import dataclass

from lapsim_ros.control.calibration_settings import PROFILES
from lapsim_ros.core.parameters import param
from lapsim_ros.core.types.replay import FASTEST, SLOWEST

SOURCES = ("auto", "scene", "commands", "hands", "camera")


@dataclass(frozen=True)
class PlayerSettings:
    """Which recording is played, and from which stage of the graph."""

    run: str = param("", "A run folder, or any ROS 2 bag")
    source: str = param(
        "auto",
        "What to take from the bag: scene only shows the run, and the others compute it again",
        choices=SOURCES,
    )
    speed: float = param(1.0, "Factor on real time for watching", low=SLOWEST, high=FASTEST)
    loop: bool = param(False, "Watch again and again")
    exit_at_end: bool = param(True, "End the run at the end of the bag, unless it loops")
    wait_for: tuple[str, ...] = param((), "Nodes that must be ready before it starts")
    profile: str = param(
        "precise", "The mapping profile to adapt a recorded calibration to", choices=PROFILES
    )
    bag_namespace: str = param("", "The trainer to take from a bag that holds several")
    image_topic: str = param("", "The camera to take from a bag that holds several")
