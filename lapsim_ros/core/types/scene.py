"""One step of the simulation."""

from dataclasses import dataclass
from enum import StrEnum

from lapsim_ros.core.types.basics import NO_INDEX, Joints, Point, Quaternion, Side
from lapsim_ros.core.types.commands import RigMeasurement, ToolCommand
from lapsim_ros.core.types.directive import Directive

# Fractions of the jaw's range. The gap between them keeps a trembling jaw from regrasping.
JAW_CLOSED = 0.25
JAW_OPEN = 0.65


class Plant(StrEnum):
    """What turns a tool's setpoint into its measured pose."""

    KINEMATIC = "kinematic"
    DYNAMIC = "dynamic"
    RIG = "rig"


class Limit(StrEnum):
    """What can keep a setpoint from its command."""

    RATE = "rate"
    BOARD = "board"
    OTHER_TOOL = "other_tool"
    WORKSPACE = "workspace"
    VIEW = "view"
    RIG = "rig"


class RingStatus(StrEnum):
    """What a ring is doing."""

    SEATED = "seated"
    HELD = "held"
    MOVING = "moving"  # let go, and not at rest yet
    LOOSE = "loose"  # at rest off a peg, where a tool can take it
    LOST = "lost"  # out of view or out of reach


class Obstacle(StrEnum):
    """What a tool can touch."""

    TOOL = "tool"
    BOARD = "board"
    PEG = "peg"
    RING = "ring"


@dataclass(frozen=True, slots=True, kw_only=True)
class ToolState:
    """One tool's command, setpoint and measured pose."""

    command: ToolCommand
    rig: RigMeasurement
    plant: Plant
    setpoint: Joints
    measured: Joints
    tip: Point
    contact: Point
    ignored: str = ""
    limits: tuple[Limit, ...] = ()
    grip_force: float = 0.0
    ring_in_reach: int = NO_INDEX


@dataclass(frozen=True, slots=True, kw_only=True)
class RingState:
    """One ring's pose, and who or what carries it."""

    position: Point
    orientation: Quaternion
    status: RingStatus
    holders: tuple[Side, ...] = ()
    seat: int = NO_INDEX
    seat_below: int = NO_INDEX
    supported: bool = False
    last_return: int = 0


@dataclass(frozen=True, slots=True, kw_only=True)
class Contact:
    """A tool touching something, with the force in newtons."""

    tool: Side
    other: Obstacle
    index: int = NO_INDEX
    position: Point
    force: float = 0.0


@dataclass(frozen=True, slots=True, kw_only=True)
class Scene:
    """What went into one step and what came out."""

    stamp: float
    simulator_id: int
    step: int
    physics_steps: int
    timestep: float
    directive: Directive
    max_rates: Joints
    left: ToolState
    right: ToolState
    rings: tuple[RingState, ...]
    contacts: tuple[Contact, ...] = ()

    @property
    def duration(self) -> float:
        """The step's length in seconds."""
        return self.physics_steps * self.timestep

    @property
    def attempt_key(self) -> tuple[int, int]:
        """What changes whenever the tools are put back to their starting poses."""
        return self.simulator_id, self.directive.attempt

    def tool(self, side: Side) -> ToolState:
        """Return one side's tool."""
        return self.left if side == Side.LEFT else self.right
