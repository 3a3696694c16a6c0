"""The simulator and the referee, stepped by a caller who is the controller."""

import os
import random
from collections import Counter
from collections.abc import Iterable, Mapping
from dataclasses import dataclass, replace
from typing import TYPE_CHECKING, Any, ClassVar, Self

from numpy.typing import NDArray

from lapsim_ros.core.errors import LapsimError, suggest
from lapsim_ros.core.parameter_values import Rule
from lapsim_ros.core.parameters import Parameter
from lapsim_ros.core.picture_size import picture_size
from lapsim_ros.core.types.basics import Joints, Side
from lapsim_ros.core.types.commands import ToolCommand
from lapsim_ros.core.types.description import Description
from lapsim_ros.core.types.directive import Directive
from lapsim_ros.core.types.model import SceneModel
from lapsim_ros.core.types.objects import NO_OBJECTS, ObjectStates, Snapshot
from lapsim_ros.core.types.scene import Scene
from lapsim_ros.core.types.scoring import Metric
from lapsim_ros.core.types.task import TaskEvent, TaskResult, TaskStatus
from lapsim_ros.core.user_path import user_path
from lapsim_ros.exercises.catalogue import as_exercise, find_exercise
from lapsim_ros.exercises.exercise import Exercise
from lapsim_ros.exercises.peg_transfer.task import Task
from lapsim_ros.operator.expert import Expert
from lapsim_ros.operator.view import View as OperatorView
from lapsim_ros.recording.trial_numbers import last_trial_numbers
from lapsim_ros.referee.referee import Referee
from lapsim_ros.runtime.plan import Sections, make_plan
from lapsim_ros.sim.gate import fault_in
from lapsim_ros.sim.inputs import TIMESTEP, StepInputs, ToolInputs
from lapsim_ros.ui.settings import ViewerSettings
from lapsim_ros.ui.situation import Situation

if TYPE_CHECKING:
    from lapsim_ros.runtime.trainer_recording import TrainerRecording
    from lapsim_ros.sim.session import Session
    from lapsim_ros.ui.endoscope.view import View

_RATE = Parameter("rate", float, 30.0, Rule(unit="Hz", low=20.0, high=960.0))
_START_SPREAD = 0.02  # of the range of yaw, pitch and insertion, either way
_HOLD = ToolCommand.hold()
_NO_RIG: Sections = {"simulator": {"rig_tools": ()}}


@dataclass(frozen=True, kw_only=True)
class Observation:
    """What a step leads to. The fields are those of the messages of the same types."""

    scene: Scene
    status: TaskStatus
    events: tuple[TaskEvent, ...]  # of this step
    result: TaskResult | None  # once the attempt has ended
    objects: ObjectStates = NO_OBJECTS  # none in peg transfer, which has `scene.rings`
    metrics: tuple[Metric, ...] = ()  # the exercise's own

    @property
    def done(self) -> bool:
        """Whether the attempt has ended."""
        return self.result is not None


class Trainer:
    """One trainer in this process, with no ROS. The same seed and commands give the same run."""

    _BASE_SETTINGS: ClassVar[Sections] = {}  # which a config file overrides
    _START_SECONDS: ClassVar[float] = 0.2  # in which the tools go to their starting poses

    def __init__(  # noqa: PLR0913 - options by keyword
        self,
        task: str | os.PathLike[str] | type[Exercise | Task] | None = None,
        grasp: str | None = None,
        *,
        config: str | os.PathLike[str] | None = None,
        dominant_hand: str | None = None,
        rate: float = _RATE.default,
        level: str | None = None,
        vary_layout: bool | None = None,
        out: str | os.PathLike[str] | None = None,
    ) -> None:
        """Take the options of `lapsim run`, and the `rate` in Hz that `step` stands for.

        A `task` is a built-in one's name, the path of a file, or a subclass of `Exercise` or
        `Task`. With `out`, each attempt is recorded in a run folder of its own there.
        """
        self._name, exercise = "", None
        if not isinstance(task, str | os.PathLike | None):
            exercise, self._name = as_exercise(task), task.__name__
            task = self._name
        options: dict[str, object] = {
            "task": task,
            "grasp": grasp,
            "dominant_hand": dominant_hand,
            "config": config,
        }
        options |= {"level": level, "vary_layout": vary_layout}
        given = {
            name: os.fspath(value) if isinstance(value, os.PathLike) else value
            for name, value in options.items()
            if value is not None
        }
        given |= {"input": "external", "rig": ""}
        self._settings = make_plan(
            "run", given, overrides=_NO_RIG, base=self._BASE_SETTINGS, exercise=exercise
        ).nodes
        self._exercise = exercise or find_exercise(self._settings["referee"].task)
        self._simulator = self._settings["simulator"]
        self._session = self._new_session()
        self._physics_steps = round(1 / (_RATE.check(rate) * TIMESTEP))
        self._referee: Referee | None = None
        self._result: TaskResult | None = None
        self._steps = 0
        self._out = user_path(os.fspath(out)).absolute() if out else None
        self._trials = last_trial_numbers(self._out) if self._out else Counter()
        self._recording: TrainerRecording | None = None
        self._expert: Expert | None = None
        self._demonstrated: dict[Side, Joints] = {}  # for this step
        self._situation = Situation(aids=self._settings.get("viewer", ViewerSettings).aids)
        self._view: View | None = None

    def __enter__(self) -> Self:
        return self

    def __exit__(self, *_exception: object) -> None:
        self.close()

    @property
    def description(self) -> Description:
        """Joint ranges, pivots and board."""
        return self._session.description

    @property
    def period(self) -> float:
        """The seconds in one `step`: the whole physics steps nearest to 1 / rate."""
        return float(self._physics_steps * TIMESTEP)

    def reset(self, seed: int | None = None) -> Observation:
        """Start an attempt. A seed varies the layout, and moves each tool off its neutral pose."""
        self._end_attempt()
        settings = self._settings["simulator"]
        self._simulator = settings if seed is None else replace(settings, seed=int(seed))
        self._session = self._new_session()
        self._steps, self._result, self._expert = 0, None, None
        if self._out:
            from lapsim_ros.runtime.trainer_recording import TrainerRecording

            nodes = {"simulator": self._simulator, "referee": self._settings["referee"]}
            self._recording = TrainerRecording(self._out, self._session, nodes)
        scene, setup = self._advance(Directive(), {}).scene, self._session.setup
        self._referee = Referee(self._settings["referee"], self._exercise, setup, scene, self._name)
        self._referee.count_on_from(self._trials)
        start = {side: _command(side, self._start_command(side, seed)) for side in Side}
        for _ in range(round(self._START_SECONDS / self.period)):
            observation = self._play(self._referee, start)
        return observation

    def step(self, commands: Mapping[str, Iterable[float] | None]) -> Observation:
        """Advance by one period.

        Args:
            commands: For `left` and `right`, the 0..1 yaw, pitch, insertion, roll and jaw.
                A tool that is left out, or None, holds still.
        """
        referee = self._started("step")
        checked = {_side(name): _command(name, values) for name, values in commands.items()}
        if self._recording:
            self._recording.begin(self._steps)
        return self._play(referee, checked)

    def demonstrate(self) -> dict[str, Joints]:
        """Return the commands that the exercise's demonstrator would give `step` next.

        It carries on from wherever the tools are, also if its last commands were not followed.
        """
        referee = self._started("demonstrate")
        if not self._exercise.has_demonstrator():
            raise LapsimError(
                f"task '{referee.roster.task}' has no demonstrator; give it a method demonstrate()"
            )
        if not self._demonstrated:
            setup, seconds = self._session.setup, self._seen.scene.stamp
            self._expert = self._expert or Expert(self._exercise(setup).make_demonstrator())
            view = OperatorView(
                seconds, self.description, self._seen, referee.status(), self._model()
            )
            self._demonstrated = self._expert.commands(view, self.period)
        return {side.value: command for side, command in self._demonstrated.items()}

    def render(self, size: tuple[int, int] = (640, 480), *, depth: bool = False) -> NDArray[Any]:
        """Return what the endoscope sees, `size` (width, height) pixels large. It needs no display.

        That is RGB bytes of shape (height, width, 3), or with `depth` the metres along the optical
        axis as float32 of shape (height, width).
        """
        from lapsim_ros.ui.endoscope.view import View

        referee, situation = self._started("render"), self._situation
        situation.description, situation.model = self.description, self._model()
        situation.scene, situation.objects = self._seen.scene, self._seen.objects
        situation.status, situation.marks = referee.status(), referee.marks()
        self._view = self._view or View(situation)
        return self._view.render(picture_size(size), depth=depth)

    def close(self) -> None:
        """Finish the recording, and release the renderer. `reset` can start again afterwards."""
        self._end_attempt()
        if self._view:
            self._view.close()

    def _started(self, method: str) -> Referee:
        if self._referee is None:
            raise LapsimError(f"no attempt has started; call reset() before {method}()")
        return self._referee

    def _play(self, referee: Referee, commands: Mapping[Side, ToolCommand]) -> Observation:
        seen = self._advance(referee.directive(), commands)
        referee.observe(seen)
        events = self._take_news(referee)
        return Observation(
            scene=seen.scene,
            status=referee.status(),
            events=events,
            result=self._result,
            objects=seen.objects,
            metrics=referee.metrics().metrics,
        )

    def _end_attempt(self) -> None:
        referee, self._referee = self._referee, None
        try:
            if referee and self._recording and self._recording.has_begun:
                referee.stop()
                self._take_news(referee)
        finally:
            self._recording = None

    def _take_news(self, referee: Referee) -> tuple[TaskEvent, ...]:
        """Note a result, record what the referee has to tell, and return its events."""
        news, referee.news = referee.news, []
        self._result = next((item for item in news if isinstance(item, TaskResult)), self._result)
        if self._recording:
            if self._result and self._result.counts_as_trial:
                self._trials[self._result.trial.participant] = self._result.trial.number
            self._recording.add_score(referee, news)
        return tuple(item for item in news if isinstance(item, TaskEvent))

    def _model(self) -> SceneModel:
        """Return the attempt's model, which is described only if someone asks."""
        self._situation.model = self._situation.model or self._session.model()
        return self._situation.model

    def _new_session(self) -> "Session":
        from lapsim_ros.sim.session import Session

        return Session(self._simulator, self._exercise)

    def _advance(self, directive: Directive, commands: Mapping[Side, ToolCommand]) -> Snapshot:
        self._steps += 1
        inputs = StepInputs(
            physics_steps=self._physics_steps,
            directive=directive,
            max_rates=self._simulator.max_rates.joints,
            left=ToolInputs(command=commands.get(Side.LEFT, _HOLD)),
            right=ToolInputs(command=commands.get(Side.RIGHT, _HOLD)),
            stamp=self._steps * self.period,
            step=self._steps,
        )
        number = self._session.model_number
        self._seen, self._demonstrated = self._session.step(inputs), {}
        if self._steps == 1 or self._session.model_number != number:
            self._situation.model = None
        if self._recording:
            self._recording.add_step(self._seen)
        return self._seen

    def _start_command(self, side: Side, seed: int | None) -> list[float]:
        fractions = list(self.description.to_fractions(self.description.neutral(side)))
        if seed is not None:
            chance = random.Random(f"{side} {seed}")
            for joint in range(3):
                moved = fractions[joint] + chance.uniform(-_START_SPREAD, _START_SPREAD)
                fractions[joint] = min(max(moved, 0.0), 1.0)
        return fractions


def _side(name: str) -> Side:
    try:
        return Side(name)
    except ValueError:
        raise LapsimError(f"there is no tool '{name}'; {suggest(str(name), Side)}") from None


def _command(name: str, values: Any) -> ToolCommand:
    if values is None:
        return ToolCommand.hold(source="api")
    try:
        command = ToolCommand.of(Joints(*map(float, values)), source="api")
    except (TypeError, ValueError):
        raise LapsimError(
            f"the {name} command is not five numbers; give {', '.join(Joints._fields)}"
        ) from None
    if fault := fault_in(command):
        raise LapsimError(f"in the {name} command, {fault}")
    return command
