"""What each metric means, once, for reports and column dictionaries."""

import math
from typing import NamedTuple

from lapsim_ros.core.types import scoring


class Metric(NamedTuple):
    """A metric in SI `unit`, and how a page shows it."""

    label: str
    unit: str
    meaning: str
    shown_unit: str = ""
    shown_scale: float = 1.0
    decimals: int = 0

    @property
    def counts(self) -> bool:
        """Whether its values are whole numbers."""
        return not (self.unit or self.decimals)

    @property
    def title(self) -> str:
        """Its label and shown unit, for a chart."""
        return f"{self.label}, {self.shown_unit}" if self.shown_unit else self.label

    def show(self, value: float | None) -> str:
        """Return a value for people, without its unit; a dash if it is undefined."""
        if value is None:
            return "\N{EN DASH}"
        return f"{value * self.shown_scale:z.{self.decimals}f}".replace("-", "\N{MINUS SIGN}")


def of_exercise(metric: scoring.Metric) -> Metric:
    """Return how a page shows one of an exercise's own metrics."""
    label = metric.title[:1].upper() + metric.title[1:]
    scale, unit = metric.shown_as
    is_count = not unit and float(metric.value).is_integer()
    decimals = 0 if is_count or unit == "mm²" else 2
    return Metric(label, metric.unit, metric.description, unit, scale, decimals)


def _count(label: str, meaning: str) -> Metric:
    return Metric(label, "", meaning)


def _seconds(label: str, meaning: str) -> Metric:
    return Metric(label, "s", meaning, "s", decimals=1)


def _metres(label: str, meaning: str, per: str = "") -> Metric:
    return Metric(label, f"m{per}", meaning, f"mm{per}", 1000)


def _ratio(label: str, meaning: str) -> Metric:
    return Metric(label, "", meaning, decimals=2)


_PER_TRANSFER = "Measured per transfer; a run shows the median. Nearer zero is smoother."

METRICS = {
    "time": _seconds("Time", "Time on the task clock, which leaves out set-up and pauses."),
    "transfers": _count(
        "Transfers", "Placements, or other pieces of the task, that it still counts."
    ),
    "handoffs": _count("Hand-offs", "Passes of an object from one tool to the other."),
    "drops": _count("Drops", "Objects that were let fall, or came to rest out of place."),
    "missed_grasps": _count("Missed grasps", "Times that a jaw closed and opened on nothing."),
    "path": _metres("Path", "Distance that the shaft tip travelled."),
    "angular_path": Metric(
        "Angular path",
        "rad",
        "Angle that the shaft swept about its trocar.",
        "\N{DEGREE SIGN}",
        180 / math.pi,
    ),
    "depth_travel": _metres("Depth travel", "Travel along the shaft, in and out."),
    "economy": _ratio(
        "Economy",
        "Straight-line length of the movements over their real length; 1 is perfectly direct.",
    ),
    "mean_speed": _metres("Mean speed", "Path over time.", per="/s"),
    "peak_speed": _metres("Peak speed", "Highest speed of the tip.", per="/s"),
    "idle_time": _seconds("Idle time", "Time that the tip rested."),
    "movements": _count("Movements", "Stretches in which the tip moved without a rest."),
    "sparc": _ratio("SPARC", f"Spectral arc length of the tip's speed. {_PER_TRANSFER}"),
    "ldlj": _ratio("LDLJ", f"Log dimensionless jerk of the tip's speed. {_PER_TRANSFER}"),
    "bimanual_dexterity": _ratio(
        "Bimanual dexterity",
        "Correlation of the two tips' speeds, from -1 to 1; high if they move at the same moments.",
    ),
    "collisions": _count("Collisions", "Times that a tool met the other tool or anything fixed."),
    "peak_force": Metric(
        "Peak force",
        "N",
        "Largest simulated force of such a contact. Grasp mode snap has no forces.",
        "N",
        decimals=2,
    ),
    "tracking_loss": _seconds("Tracking loss", "Time that a tool in use had no valid command."),
    "frame_rate": Metric("Frame rate", "Hz", "Camera frames tracked each second.", "Hz", 1, 1),
    "latency": Metric(
        "Latency",
        "s",
        "Median time from a frame's capture to the simulator's step on it. It needs both on one "
        "real clock, and leaves out the camera's exposure and the screen.",
        "ms",
        1000,
    ),
}
