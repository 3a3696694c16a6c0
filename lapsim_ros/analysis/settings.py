"""The choices behind the motion metrics. The field has agreed on none, so reports state them."""

from dataclasses import dataclass

from lapsim_ros.core.errors import LapsimError
from lapsim_ros.core.parameters import param


@dataclass(frozen=True)
class AnalysisSettings:
    """How a tip track is prepared, and what counts as moving."""

    rate: float = param(100.0, "Resampling rate", unit="Hz", low=25.0, high=1000.0)
    cutoff: float = param(6.0, "Low-pass cut-off", unit="Hz", low=0.5, high=100.0)
    longest_gap: float = param(0.3, "Longest gap that is bridged", unit="s", low=0.01, high=10.0)
    idle_speed: float = param(0.005, "Speed below which a tip rests", unit="m/s", low=1e-5, high=1)
    shortest_idle: float = param(0.5, "Shortest rest that is idle time", unit="s", low=0, high=60)
    shortest_movement: float = param(0.1, "Shortest movement counted", unit="s", low=0, high=60)

    def __post_init__(self) -> None:
        """Refuse a filter that the rate cannot carry."""
        if self.cutoff >= self.rate / 2:
            raise LapsimError(f"'cutoff' is {self.cutoff:g} Hz; keep it under half of 'rate'")
