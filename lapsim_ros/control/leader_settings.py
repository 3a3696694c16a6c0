"""Parameters of the `leader` node."""

from dataclasses import dataclass

from lapsim_ros.core.parameters import param


@dataclass(frozen=True)
class LeaderSettings:
    """Which leader arms steer, and how finely."""

    file: str = param("", "The leader arms' file, from `lapsim rig import --role leader`")
    scale: float = param(0.5, "How far a tool's end moves for its leader's", low=0.05, high=2.0)
