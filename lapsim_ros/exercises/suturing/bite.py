"""One passage of the needle through tissue: its holes, how they lead it, and how they tear."""

import math
from dataclasses import dataclass

import numpy as np

from lapsim_ros.core.geometry.shapes import Points
from lapsim_ros.exercises.suturing.arc import RADIUS, on_circle

TORN_THROUGH = 0.002  # m of tissue left between two holes
_PRICK = math.radians(25)  # along the needle, up to which it can be lifted out again
_FASTEST_TURN = 8.0  # rad/s
_DAMPING = (0.12 * RADIUS) ** 2  # m²; for poses in which the holes hardly fix the turn
_ITERATIONS = 3


@dataclass
class Hole:
    """A hole in the surface: where it was `made`, and where it has been torn to."""

    made: Points
    at: Points
    angle: float = 0.0  # rad along the needle; below 0, its point has yet to get there

    @property
    def is_passed(self) -> bool:
        """Whether the whole needle has gone through."""
        return self.angle > math.pi


class Bite:
    """The needle's way along its own circle. Tissue stretches by `give` metres, and then tears.

    Attributes:
        holes: The entry hole, and then the exit hole too.
        exit: The exit hole, or where the needle is heading for it.
    """

    def __init__(self, centre: Points, turn: float, surface: float, give: float) -> None:
        self._surface, self._give = surface, give
        half = RADIUS * math.cos(turn)
        entry, leaving = (np.array((centre[0] + x, centre[1], surface)) for x in (half, -half))
        self._entry = Hole(entry, entry)
        self.exit = Hole(leaving, leaving, -math.pi - 2 * math.remainder(turn, math.tau))
        self.holes = [self._entry]
        self.is_torn = False

    @property
    def is_over(self) -> bool:
        """Whether the needle is out: backwards, through both holes, or by tearing."""
        return not self.holes or self.exit.is_passed or self.is_torn

    def lead(self, jaws: Points, hold: float, turn: float, seconds: float) -> float:
        """Return the turn that best keeps the needle on its way, as it swivels in the jaws."""
        start, most = turn, _FASTEST_TURN * seconds
        for _ in range(_ITERATIONS):
            centre, sweep = jaws - on_circle(turn + hold), on_circle(turn + hold + math.pi / 2)
            slope, weight = 0.0, _DAMPING
            for hole in self._guides():
                outward = _outward(hole.at, centre)
                change = float(outward @ sweep)
                slope += change * (float(outward @ (hole.at - centre)) - RADIUS)
                weight += change * change
            turn = min(max(turn - slope / weight, start - most), start + most)
        return turn

    def follow(self, centre: Points, turn: float) -> None:
        """Tear, make and leave holes, for a needle that has come to a pose."""
        entry, leaving = self._entry, self.exit
        for hole in self._guides():
            outward = _outward(hole.at, centre)
            bearing = math.atan2(outward[2], outward[0]) - turn
            hole.angle += math.remainder(bearing - hole.angle, math.tau)
            strain = centre + RADIUS * outward - hole.at
            if (size := float(np.linalg.norm(strain))) > self._give:
                hole.at = hole.at + (1 - self._give / size) * strain * (1.0, 1.0, 0.0)
        is_above = centre[2] + RADIUS * math.sin(turn) > self._surface + self._give / 2
        is_lifted = centre[2] - RADIUS > self._surface + self._give
        if len(self.holes) < 2:
            leaving.made = leaving.at  # Strain steers an exit that is yet to be made.
            if is_lifted or (is_above and entry.angle < _PRICK):
                self.holes.clear()
            elif leaving.angle > 0:
                self.holes.append(leaving)
        elif leaving.angle < -_PRICK:
            self.holes.pop()
        elif entry.is_passed:
            if is_lifted:  # The rest is ripped out through the exit hole.
                leaving.at, leaving.angle = leaving.at + (entry.at - leaving.at) / 4, math.tau
        elif is_lifted or math.dist(entry.at, leaving.at) < TORN_THROUGH:
            entry.at = leaving.at = (entry.at + leaving.at) / 2
            self.is_torn = True

    def _guides(self) -> list[Hole]:
        return [hole for hole in (self._entry, self.exit) if not hole.is_passed]


def _outward(point: Points, centre: Points) -> Points:
    """Return the direction from the needle's centre towards a point, in the needle's plane."""
    x, z = point[0] - centre[0], point[2] - centre[2]
    distance = math.hypot(x, z) or 1.0
    return np.array((x / distance, 0.0, z / distance))
