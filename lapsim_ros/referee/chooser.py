"""Which exercise the referee plays, and whether the simulator has it ready."""

from dataclasses import replace

from lapsim_ros.core.errors import LapsimError
from lapsim_ros.core.types.choice import ANY_INPUT, TaskChoice
from lapsim_ros.core.types.description import Description
from lapsim_ros.core.types.model import SceneModel
from lapsim_ros.core.types.scene import Scene
from lapsim_ros.exercises.catalogue import find_exercise, task_name
from lapsim_ros.exercises.checks import check_grasp, check_hands, check_reachable
from lapsim_ros.referee.settings import RefereeSettings
from lapsim_ros.sim.mechanics import Setup


class Chooser:
    """Holds the choice in force. `description`, `model` and `in_use` are the simulator's latest."""

    def __init__(self, settings: RefereeSettings) -> None:
        self.description: Description | None = None
        self.model: SceneModel | None = None
        self.in_use: TaskChoice | None = None
        self.unreachable: tuple[str, ...] = ()  # by the rig, as its bridge has announced
        self._at_start = settings
        self.check(settings)
        self.exercise = find_exercise(settings.task)
        self.choice = TaskChoice(task=settings.task, level=settings.level, input=settings.input)

    def check(self, settings: RefereeSettings) -> None:
        """Raise `LapsimError` unless this run can play what the settings name."""
        # A parameter may be set from anywhere on the graph, and so must not run a file.
        if settings.task.endswith(".py") and settings.task != self._at_start.task:
            raise LapsimError("a task file is loaded only at the start; start again with --task")
        if (settings.input == ANY_INPUT) != (self._at_start.input == ANY_INPUT):
            raise LapsimError(
                "choose hands or keyboard"
                if settings.input == ANY_INPUT
                else "this run has only one input; start again with --input, or with --web"
            )
        exercise = find_exercise(settings.task)
        check_hands(exercise, settings.task, settings.hands)
        check_reachable(task_name(settings.task), self.unreachable)
        if self.description:
            check_grasp(exercise, settings.task, self.description.grasp)

    def differs(self, settings: RefereeSettings) -> bool:
        """Tell whether the settings ask for something other than the choice in force."""
        return self._named_by(settings) != self.choice

    def choose(self, settings: RefereeSettings) -> None:
        """Put what the settings name in force."""
        last = max(self.choice.number, self.in_use.number if self.in_use else 0)
        self.choice = replace(self._named_by(settings), number=last + 1)
        self.exercise = find_exercise(settings.task)

    @property
    def mismatch(self) -> str:
        """Say so if the simulator has another exercise."""
        needed = self.exercise.exercise_name()
        if self.model is None or self.model.exercise == needed:
            return ""
        return (
            f"the simulator has the exercise {self.model.exercise}, and this task needs "
            f"{needed}; give both the same --task, or set the simulator's parameter 'exercise'"
        )

    def setup_for(self, scene: Scene) -> Setup | None:
        """Return what an attempt starts from, unless the scene is not yet of the choice."""
        description, model = self.description, self.model
        if description is None or self.mismatch:
            return None
        if model is None:  # Only the peg board is whole without one, as from a lab's simulator.
            whole = description.seats and not self.exercise.has_object_states
            return Setup(description) if whole else None
        if self.choice.number:
            # The four come on separate topics, so any of them may still be the last exercise's.
            simulator_id = scene.simulator_id
            expected = replace(self.choice, stamp=description.stamp, simulator_id=simulator_id)
            if self.in_use != expected or model.simulator_id != simulator_id:
                return None
        return Setup.of(description, model)

    def _named_by(self, settings: RefereeSettings) -> TaskChoice:
        return replace(self.choice, task=settings.task, level=settings.level, input=settings.input)
