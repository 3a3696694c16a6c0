"""What the simulator asks of an exercise: its model, and how tools and objects move."""

from collections.abc import Iterable, Mapping
from dataclasses import dataclass, field
from typing import ClassVar, NamedTuple, Protocol

from lapsim_ros.core.types.basics import NO_INDEX, Joints, Point, Quaternion, Side
from lapsim_ros.core.types.description import Description
from lapsim_ros.core.types.directive import Directive
from lapsim_ros.core.types.model import DeformableModel, SceneModel, Tool
from lapsim_ros.core.types.objects import NO_OBJECTS, ObjectStates
from lapsim_ros.core.types.scene import Contact, Plant, RingState
from lapsim_ros.sim.inputs import StepInputs
from lapsim_ros.sim.settings import STANDARD, SimulatorSettings

Poses = Mapping[Side, Joints]


def layout_seed(first: int, attempt: int) -> int:
    """Return an attempt's seed. Each takes the next, so that nobody learns a layout by heart."""
    return first + attempt - 1 if attempt > 1 else first


@dataclass(frozen=True)
class Setup:
    """What an attempt at an exercise starts from."""

    description: Description
    level: str = STANDARD
    seed: int = 0
    attempt: int = 1
    directive: Directive = field(default_factory=Directive)  # known to the simulator alone
    dominant_hand: Side | None = None  # known to the referee alone

    @classmethod
    def from_settings(cls, exercise: type["Simulated"], settings: SimulatorSettings) -> "Setup":
        """Return what a simulator with these settings starts an exercise from."""
        return cls(exercise.describe_box(settings), settings.level, settings.seed)

    @classmethod
    def of(cls, description: Description, model: SceneModel | None) -> "Setup":
        """Return what a simulator has announced."""
        return cls(description, model.level, model.seed) if model else cls(description)


class Start(NamedTuple):
    """The tools as an attempt begins: each hand's geometry and pose, among the exercise's MJCF."""

    boxes: Mapping[Side, Description]
    poses: Poses
    mjcf: str
    relieve_jaws: bool = True
    collides: bool = True  # if not, the constraints alone keep the tools clear


class Drive(NamedTuple):
    """The pose for a tool, and its 0..1 jaw command: rate-limited, but blocked by no constraint."""

    pose: Joints
    opening: float
    resumes: bool = False  # it is a rig that begins to follow, after moves that nothing checked


class Load(NamedTuple):
    """A held object that must stay inside the workspace, as a cylinder, in the trainer frame."""

    offset: Point  # m from the contact point
    orientation: Quaternion
    radius: float  # m
    half_height: float  # m
    jaw: float = 0.0  # rad; it keeps the jaws this far apart, whatever their setpoint


class ToolReading(NamedTuple):
    """A simulated tool's pose, its grip in newtons, and what it holds."""

    pose: Joints
    grip_force: float = 0.0
    ring_in_reach: int = NO_INDEX
    load: Load | None = None
    has_jaws: bool = True  # if not, the setpoint stays shut while the command works another part


class Reading(NamedTuple):
    """The mechanics' part of a `Scene`, and of its `ObjectStates`."""

    tools: Mapping[Side, ToolReading]
    contacts: tuple[Contact, ...] = ()
    rings: tuple[RingState, ...] = ()
    objects: ObjectStates = NO_OBJECTS
    hand_tools: tuple[Tool, ...] = ()  # the instruments now in use, where they can be exchanged


class Mechanics(Protocol):
    """Moves the tools and objects of one attempt."""

    plant: Plant

    @property
    def jaws_relieved(self) -> bool:
        """Whether a jaw has had to slip, or to be held at its end stop."""

    def step(self, drives: Mapping[Side, Drive], inputs: StepInputs) -> None:
        """Drive the tools for one step."""

    def read(self) -> Reading:
        """Return the state, without changing it."""


class Simulated(Protocol):
    """The simulator's side of an `Exercise`, which says what each member means."""

    has_object_states: ClassVar[bool]
    level: str

    # ruff: disable[D102]
    def __init__(self, setup: Setup) -> None: ...
    @classmethod
    def exercise_name(cls) -> str: ...
    @classmethod
    def describe_box(cls, settings: SimulatorSettings) -> Description: ...
    def model(self) -> str: ...
    def hand_tools(self) -> tuple[Tool, ...]: ...
    def deformables(self) -> Iterable[DeformableModel]: ...
    def make_mechanics(self, start: Start) -> Mechanics: ...

    # ruff: enable[D102]
