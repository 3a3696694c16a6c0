"""What a grasp mode must do: move the tools to their setpoints, and the rings with them."""

from collections.abc import Mapping
from typing import NamedTuple, Protocol

from lapsim_ros.core.types.basics import NO_INDEX, Joints, Side
from lapsim_ros.core.types.scene import Contact, Plant, RingState

Poses = Mapping[Side, Joints]


class Drive(NamedTuple):
    """The pose for a tool, and its 0..1 jaw command: rate-limited, but blocked by no constraint."""

    pose: Joints
    opening: float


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

    @property
    def jaws_relieved(self) -> bool:
        """Whether a jaw has had to slip, or to be held at its end stop."""

    def return_ring(self, ring: int, seat: int) -> bool:
        """Put a ring that nobody holds on a seat, unless something is in the way."""

    def advance(self, drives: Mapping[Side, Drive], max_rates: Joints, physics_steps: int) -> None:
        """Drive the tools for one step."""

    def read(self) -> Reading:
        """Return the state, without changing it."""
