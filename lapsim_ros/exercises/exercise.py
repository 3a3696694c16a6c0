"""What an exercise is. A new one is a folder here, or a lab's own file, with one subclass."""

import inspect
import random
import re
from abc import ABC, abstractmethod
from collections.abc import Iterable, Iterator
from dataclasses import replace
from typing import TYPE_CHECKING, Any, ClassVar

from lapsim_ros.core.task_files import each
from lapsim_ros.core.types.basics import Point, Side
from lapsim_ros.core.types.description import Description
from lapsim_ros.core.types.diagram import Diagram
from lapsim_ros.core.types.directive import Directive
from lapsim_ros.core.types.model import DeformableModel, Tool
from lapsim_ros.core.types.objects import DeformableState, ObjectStates, Snapshot
from lapsim_ros.core.types.scoring import Circle, Metric, Tint
from lapsim_ros.core.types.task import EventKind, Goal, TaskStatus
from lapsim_ros.exercises.event import Event
from lapsim_ros.exercises.objective import Objective
from lapsim_ros.operator.move import Move
from lapsim_ros.sim.mechanics import Mechanics, Setup, Start, layout_seed
from lapsim_ros.sim.settings import STANDARD, SimulatorSettings

if TYPE_CHECKING:
    from lapsim_ros.operator.demonstrator import Demonstrator

_VIEWED_BOARD = (0.106, 0.086)  # m; the width and depth that the endoscope is set up to show


class Exercise(ABC):
    """Objects in the box, the rules for them, and how a competent operator would play.

    The simulator, the referee and the virtual operator each make their own instance for an
    attempt, from the same level and seed. So `set_up` may depend on nothing else, and the rules
    on snapshots alone: then a bag scores the same again.

    The first line of a subclass's docstring describes it to users.

    Attributes:
        description: The box's geometry.
        level: One of `levels`.
        random: The source of chance for the layout, seeded by `--seed`.
        completed: How much is done, which the rules keep up to date.
        total: How much completes the exercise; 0 if no count does.
        seconds: The time on the task clock.
    """

    counted: ClassVar[str] = "done"  # what `completed` counts, for people
    levels: ClassVar[tuple[str, ...]] = (STANDARD,)
    grasp_modes: ClassVar[tuple[str, ...]] = ("assisted", "friction")
    needs_both_hands: ClassVar[bool] = False
    time_limit: float = 0.0  # s of active time; 0 is none

    def __init__(self, setup: Setup) -> None:
        self.description = setup.description
        self.level = setup.level if setup.level in self.levels else STANDARD
        self.random = random.Random(str(layout_seed(setup.seed, setup.attempt)))
        self.completed = self.total = 0
        self.seconds = 0.0
        self._setup = setup
        self.__holders: dict[str, tuple[Side, ...]] = {}
        self.set_up()

    def set_up(self) -> None:  # noqa: B027 - optional
        """Lay the exercise out, and give the rules their first state."""

    def on_board(self, x: float, y: float, z: float = 0.0) -> Point:
        """Return a point by its metres from the middle of the board: right, away and up."""
        top = self.description.board_top
        return Point(top.x + x, top.y + y, top.z + z)

    @abstractmethod
    def model(self) -> str:
        """Return the exercise's own things as MJCF. A named body with a free joint can be held."""

    def step(self, model: Any, data: Any, seconds: float) -> Iterable[DeformableState] | None:  # noqa: ARG002
        """Act on MuJoCo's model and data before each step, where rigid contact is not enough."""
        return None

    def starts(self, seen: Snapshot) -> bool:
        """Tell whether the clock starts: when a tool meets a free body, or at once with none."""
        bodies = seen.objects.bodies
        met = (body.holders or seen.touching(body.name) & {*Side} for body in bodies)
        return not bodies or any(met)

    @abstractmethod
    def update(self, seen: Snapshot) -> Iterable[Event] | None:
        """Apply the rules to one step in which the clock runs, and yield what happened."""

    def is_complete(self) -> bool:
        """Tell whether the attempt has reached its end."""
        return 0 < self.total <= self.completed

    @abstractmethod
    def prompt(self) -> str:
        """Tell the trainee what to do now."""

    def metrics(self) -> Iterable[Metric]:
        """Return the exercise's own figures so far, most important first."""
        return ()

    def marks(self) -> Iterable[Tint | Circle]:
        """Return what to single out in the picture now."""
        return ()

    def demonstrate(self, seen: Snapshot, status: TaskStatus) -> Iterable[Move]:  # noqa: ARG002
        """Return a competent operator's next few moves, judging by the screen alone.

        It is asked again when they are done or one gets stuck, so it must work from any state.
        """
        return ()

    # The rest is private: it is for the trainer's own exercises, and may change in any release.

    has_object_states: ClassVar[bool] = True
    has_dominant_side: ClassVar[bool] = False
    draws_objects_in: ClassVar[bool] = True  # between the jaws, in the assisted grasp
    keeps_its_layout: ClassVar[bool] = False  # unless `vary_layout` is set
    steered_tools: ClassVar[tuple[Side, ...]] = tuple(Side)  # by a learning policy
    episode_seconds: ClassVar[float] = 120.0  # for which such a policy may try
    has_one_goal: ClassVar[bool] = False  # then meeting `objective` completes it

    @classmethod
    def exercise_name(cls) -> str:
        """Return the class's name in lower case, with _ between its words."""
        return re.sub(r"(?<=[a-z0-9])(?=[A-Z])", "_", cls.__name__).lower()

    @classmethod
    def catalogue_line(cls) -> str:
        """Return the line that describes it to users."""
        return inspect.cleandoc(cls.__doc__ or "").partition("\n")[0]

    @classmethod
    def has_demonstrator(cls) -> bool:
        """Tell whether the virtual operator can play it."""
        return (cls.demonstrate, cls.make_demonstrator) != (
            Exercise.demonstrate,
            Exercise.make_demonstrator,
        )

    @classmethod
    def describe_box(cls, settings: SimulatorSettings) -> Description:
        """Return the box's geometry, with a bare board."""
        return replace(settings.box.describe(settings.grasp), seats=())

    def layout_size(self) -> tuple[float, float]:
        """Return the width and depth to lay out on; a larger board brings no more reach."""
        width, depth = map(min, self.description.board_size, _VIEWED_BOARD)
        return width, depth

    def hand_tools(self) -> tuple[Tool, ...]:
        """Return the left tool and the right one."""
        box = self.description
        grasper = Tool(
            name="grasper",
            jaw_radius=box.jaw_radius,
            jaw_length=box.jaw_length,
            contact_depth=box.contact_depth,
        )
        return grasper, grasper

    def deformables(self) -> Iterable[DeformableModel]:
        """Return the cloth and thread that `step` moves."""
        return ()

    def aids(self) -> Iterable[str]:
        """Return the names of the aids in force at this level, which the first event records."""
        return ()

    def diagram(self, objects: ObjectStates) -> Diagram | None:  # noqa: ARG002
        """Return the report's drawing of the work, from the attempt's last objects."""
        return None

    def is_for_grasping(self, seen: Snapshot, side: Side) -> bool:  # noqa: ARG002
        """Tell whether a hand has an instrument that can miss a grasp."""
        return True

    def make_mechanics(self, start: Start) -> Mechanics:
        """Return what moves the tools and objects."""
        from lapsim_ros.sim.assisted import AssistedGrasp
        from lapsim_ros.sim.bodies import Bodies
        from lapsim_ros.sim.dynamics import RigidBodies
        from lapsim_ros.sim.friction import FrictionGrasp

        bodies = Bodies(start)
        if self.description.grasp == "friction":
            return RigidBodies(bodies, FrictionGrasp(bodies), self.step)
        return RigidBodies(bodies, AssistedGrasp(bodies, draws_in=self.draws_objects_in), self.step)

    def make_demonstrator(self) -> "Demonstrator":
        """Return what tells the virtual operator's arms how to play."""
        from lapsim_ros.operator.demonstrator import MoveDemonstrator

        return MoveDemonstrator(self.demonstrate)

    def objective(self, seen: Snapshot, status: TaskStatus) -> Objective:
        """Return what to work towards now, judging by the screen alone."""
        return Objective.of_moves(seen, each(self.demonstrate(seen, status), Move, "demonstrate"))

    def progress(self, status: TaskStatus) -> float:
        """Return the share that is done, which is 0 where no count completes the exercise."""
        totals = status.totals
        return totals.objects_total and min(totals.objects_completed / totals.objects_total, 1.0)

    def follow_step(self, seen: Snapshot, *, started: bool) -> Iterator[Event]:
        """Yield the events of a step in which the tools may move."""
        if started:
            yield from self._grasps(seen)
            yield from each(self.update(seen), Event, "update")

    def fill_in_directive(self, directive: Directive) -> Directive:
        """Add what the rules ask of the simulator."""
        return directive

    def task_goals(self, seen: Snapshot) -> Iterable[Goal]:  # noqa: ARG002
        """Return `TaskStatus.goals`."""
        return ()

    def stop_reason(self) -> str:
        """Return why the attempt cannot go on, if it cannot."""
        return ""

    def corrected_rule(self) -> str:
        """Return why an earlier release would have scored this attempt otherwise, if it would."""
        return ""

    def _grasps(self, seen: Snapshot) -> Iterator[Event]:
        for body in seen.objects.bodies:
            before, now = self.__holders.get(body.name, ()), body.holders
            self.__holders[body.name] = now
            yield from (Event(EventKind.GRASP, s, text=body.name) for s in now if s not in before)
            yield from (Event(EventKind.RELEASE, s, text=body.name) for s in before if s not in now)
            if before and now and before[0] not in now:
                yield Event(EventKind.HANDOFF, now[0])
