"""Parameters of the `point_visitor` node."""

from dataclasses import dataclass

from lapsim_ros.core.parameters import param


@dataclass(frozen=True)
class PointVisitorSettings:
    """Which points are visited, and how briskly."""

    points: str = param("", "A file of points, as `lapsim reach` saves it")
    speed: float = param(0.03, "Speed of the tool's end", unit="m/s", low=0.001, high=0.1)
    dwell: float = param(1.0, "Rest at a point before measuring", unit="s", low=0.1, high=60.0)
