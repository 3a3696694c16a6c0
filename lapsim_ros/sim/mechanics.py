"""What a grasp mode must do: move the tools to their setpoints, and the rings with them."""

from collections.abc import Mapping, Sequence
from typing import NamedTuple, Protocol

from lapsim_ros.signals.basics import NO_INDEX, Joints, Side
from lapsim_ros.signals.scene import Contact, Plant, RingState

Poses = Mapping[Side, Joints]


class ToolReading(NamedTuple):
    """A simulated tool's pose, its grip in newtons, and the ring that closing would take."""

    pose: Joints
    grip_force: float = 0.0
    ring_in_reach: int = NO_INDEX


class Reading(NamedTuple):
    """The state of the tools and rings."""

    tools: Mapping[Side, ToolReading]
    rings: tuple[RingState, ...]
    contacts: tuple[Contact, ...] = ()


class Mechanics(Protocol):
    """The tools and rings of one attempt."""

    plant: Plant

    def reset(self, poses: Poses, seats: Sequence[int]) -> None:
        """Forget everything, and start with a ring on each of these seats."""

    def return_ring(self, ring: int, seat: int) -> bool:
        """Put a ring that nobody holds on a seat, unless something is in the way."""

    def advance(self, targets: Poses, physics_steps: int) -> None:
        """Drive the tools to these poses."""

    def read(self) -> Reading:
        """Return the state, without changing it."""
