"""One passage of the needle through tissue: its holes, how they lead it, and how they tear."""

import math
from dataclasses import dataclass

import numpy as np

from lapsim_ros.core.geometry.shapes import Points
from lapsim_ros.exercises.suturing.arc import RADIUS, on_circle

TORN_THROUGH = 0.002  # m of tissue left between two holes
_FASTEST_TURN = 8.0  # rad/s
_DAMPING = (0.12 * RADIUS) ** 2  # m²; the holes hardly fix the turn of a needle that just pricks
_ITERATIONS = 3


@dataclass
class Hole:
    """A hole in the surface: where it was `made`, and where it has been torn to."""

    made: Points
    at: Points
    angle: float = 0.0  # rad along the needle; beyond pi, the needle has gone through

    @property
    def is_passed(self) -> bool:
        """Whether the whole needle has gone through."""
        return self.angle > math.pi


class Bite:
    """The entry hole, and then the exit hole. Tissue stretches by `give` metres, and then tears."""

    def __init__(self, point: Points, surface: float, give: float) -> None:
        self._surface, self._give = surface, give
        self.holes: list[Hole] = []
        self.is_torn = False
        self._pierce(point)

    @property
    def is_through(self) -> bool:
        """Whether the needle has gone through both holes."""
        return len(self.holes) == 2 and self.holes[1].is_passed

    @property
    def is_over(self) -> bool:
        """Whether the needle is out: backwards, through both holes, or by tearing."""
        return not self.holes or self.is_through or self.is_torn

    def lead(self, jaws: Points, hold: float, turn: float, seconds: float) -> float:
        """Return the turn that best keeps the needle in its holes, as it swivels in the jaws."""
        start, most = turn, _FASTEST_TURN * seconds
        for _ in range(_ITERATIONS):
            centre, sweep = jaws - on_circle(turn + hold), on_circle(turn + hold + math.pi / 2)
            slope, weight = 0.0, _DAMPING
            for hole in self._around_needle():
                outward = _outward(hole.at, centre)
                change = float(outward @ sweep)
                slope += change * (float(outward @ (hole.at - centre)) - RADIUS)
                weight += change * change
            turn = min(max(turn - slope / weight, start - most), start + most)
        return turn

    def follow(self, centre: Points, turn: float) -> None:
        """Tear, make and leave holes, for a needle that has come to a pose."""
        for hole in self._around_needle():
            outward = _outward(hole.at, centre)
            bearing = math.atan2(outward[2], outward[0]) - turn
            hole.angle += math.remainder(bearing - hole.angle, math.tau)
            strain = centre + RADIUS * outward - hole.at
            if (size := float(np.linalg.norm(strain))) > self._give:
                hole.at = hole.at + (1 - self._give / size) * strain * (1.0, 1.0, 0.0)
        point = centre + on_circle(turn)
        if self.holes[-1].angle < -self._give / RADIUS / 2:
            self.holes.pop()
        elif len(self.holes) == 1 and point[2] > self._surface and point[0] < centre[0]:
            self._pierce(point)
        is_lifted = centre[2] - RADIUS > self._surface + self._give
        bridge = math.dist(*(hole.at for hole in self.holes)) if len(self.holes) == 2 else math.inf
        if is_lifted and len(self.holes) < 2:
            self.holes.clear()
        elif bridge < TORN_THROUGH or (is_lifted and not self.holes[0].is_passed):
            self.holes[0].at = self.holes[1].at = (self.holes[0].at + self.holes[1].at) / 2
            self.is_torn = True

    def _around_needle(self) -> list[Hole]:
        return [hole for hole in self.holes if not hole.is_passed]

    def _pierce(self, point: Points) -> None:
        place = np.array((point[0], point[1], self._surface))
        self.holes.append(Hole(place, place))


def _outward(point: Points, centre: Points) -> Points:
    """Return the direction from the needle's centre towards a point, in the needle's plane."""
    x, z = point[0] - centre[0], point[2] - centre[2]
    distance = math.hypot(x, z) or 1.0
    return np.array((x / distance, 0.0, z / distance))
