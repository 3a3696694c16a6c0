"""Parameters of the `recorder` node."""

from dataclasses import dataclass

from lapsim_ros.settings.declare import param


@dataclass(frozen=True)
class RecorderSettings:
    """What is kept, and where."""

    out: str = param("", "The run folder; empty for a new, dated one under ./runs")
