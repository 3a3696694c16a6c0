"""What the two physical grasp modes have in common."""

from abc import ABC, abstractmethod
from collections.abc import Mapping

from lapsim_ros.core.types.basics import NO_INDEX, Point, Side
from lapsim_ros.core.types.description import Description
from lapsim_ros.exercises.peg_transfer.places import Places
from lapsim_ros.sim.bodies import Bodies
from lapsim_ros.sim.mechanics import Poses

MOST_GRIP = 2.0  # N at each jaw's end, at jaw command 0
LEAST_GRIP = 0.2  # N; enough to move the jaws
ABOVE_PEG = 0.008  # m; a held ring this far over a peg's top is still aimed at it


def grip_force(opening: float) -> float:
    """Return the force in newtons with which a 0..1 jaw command squeezes what is in its way."""
    return max(MOST_GRIP * (1 - opening), LEAST_GRIP)


class Grasp(ABC):
    """Decides who holds which ring. `holders` lists each ring's, the earlier first."""

    def __init__(self, description: Description, bodies: Bodies) -> None:
        self._description = description
        self._bodies = bodies
        self._places = Places(description)
        self._openings = dict.fromkeys(Side, 1.0)
        self.holders: list[tuple[Side, ...]] = [() for _ in bodies.rings]
        self.in_reach = dict.fromkeys(Side, NO_INDEX)
        self.grip_forces = dict.fromkeys(Side, 0.0)

    @abstractmethod
    def before_step(self, poses: Poses, openings: Mapping[Side, float], seconds: float) -> None:
        """Act on the 0..1 jaw commands, as the tools are about to move to `poses`."""

    @abstractmethod
    def jaw_target(self, side: Side, setpoint: float) -> float:
        """Return the angle that the jaws' servo should aim for, in radians."""

    @abstractmethod
    def after_step(self, seconds: float) -> None:
        """Take note of where everything has come to."""

    @abstractmethod
    def seat_below(self, ring: int) -> int:
        """Return the seat that a held ring would land on, if any."""

    def is_guided(self, ring: int) -> bool:  # noqa: ARG002 - for modes that guide
        """Tell whether a ring that nobody holds is still being helped to a seat."""
        return False

    def _is_empty(self, side: Side) -> bool:
        return all(side not in holders for holders in self.holders)

    def _lying(self, but: int) -> list[Point]:
        rings = enumerate(self._bodies.rings)
        return [ring.position for i, ring in rings if i != but and not self.holders[i]]
