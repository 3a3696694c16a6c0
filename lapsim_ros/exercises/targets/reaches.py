"""Measure the movement to one target, as in Fitts's pointing experiments."""

import math
from dataclasses import dataclass

from lapsim_ros.core.geometry.kinematics import along
from lapsim_ros.core.geometry.view import dot
from lapsim_ros.core.types.basics import Point

_SHORTEST = 0.1  # s; nobody answers a new target sooner, so the tool was already there


@dataclass
class Reach:
    """One tool's way from where it was when a target lit up. Lengths are in metres."""

    start: Point
    target: Point
    radius: float
    overshoot: float = 0.0  # the furthest past the target's far side, along the straight way
    seconds: float = 0.0
    seconds_inside: float = 0.0  # since it last entered

    def follow(self, point: Point, seconds: float) -> None:
        """Take the tool's next place, some seconds later."""
        self.seconds += seconds
        inside = math.dist(point, self.target) <= self.radius
        self.seconds_inside = self.seconds_inside + seconds if inside else 0.0
        if (distance := math.dist(self.start, self.target)) > self.radius:
            way = along(self.target, self.start, -1.0)
            past = dot(along(point, self.target, -1.0), way) / distance - self.radius
            self.overshoot = max(self.overshoot, past)

    def throughput(self) -> float | None:
        """Return the index of difficulty over the time to the last entry, in bits a second."""
        seconds = self.seconds - self.seconds_inside
        bits = math.log2(math.dist(self.start, self.target) / (2 * self.radius) + 1)
        return bits / seconds if seconds >= _SHORTEST else None
