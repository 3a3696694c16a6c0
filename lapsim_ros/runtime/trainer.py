"""The simulator and the referee, stepped by a caller who is the controller."""

import os
import random
from collections.abc import Iterable, Mapping
from dataclasses import dataclass, replace
from typing import TYPE_CHECKING, Any

from lapsim_ros.core.errors import LapsimError, suggest
from lapsim_ros.core.parameter_values import Rule
from lapsim_ros.core.parameters import Parameter
from lapsim_ros.core.types.basics import Joints, Side
from lapsim_ros.core.types.commands import ToolCommand
from lapsim_ros.core.types.description import Description
from lapsim_ros.core.types.directive import Directive
from lapsim_ros.core.types.objects import NO_OBJECTS, ObjectStates, Snapshot
from lapsim_ros.core.types.scene import Scene
from lapsim_ros.core.types.scoring import Metric
from lapsim_ros.core.types.task import TaskEvent, TaskResult, TaskStatus
from lapsim_ros.exercises.catalogue import as_exercise, find_exercise
from lapsim_ros.exercises.exercise import Exercise
from lapsim_ros.exercises.peg_transfer.task import Task
from lapsim_ros.referee.referee import Referee
from lapsim_ros.runtime.plan import make_plan
from lapsim_ros.sim.gate import fault_in
from lapsim_ros.sim.inputs import TIMESTEP, StepInputs, ToolInputs

if TYPE_CHECKING:
    from lapsim_ros.sim.session import Session

_RATE = Parameter("rate", float, 30.0, Rule(unit="Hz", low=20.0, high=960.0))
_START_SPREAD = 0.02  # of the range of yaw, pitch and insertion, either way
_START_SECONDS = 0.2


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

    def __init__(
        self,
        task: str | os.PathLike[str] | type[Exercise | Task] | None = None,
        grasp: str | None = None,
        *,
        config: str | os.PathLike[str] | None = None,
        dominant_hand: str | None = None,
        rate: float = _RATE.default,
        level: str | None = None,
        vary_layout: bool | None = None,
    ) -> None:
        """Take the options of `lapsim run`, and the `rate` in Hz that `step` stands for.

        A `task` is a built-in one's name, the path of a file, or a subclass of `Exercise` or
        `Task`.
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
        self._settings = make_plan("run", given, exercise=exercise).nodes
        self._exercise = exercise or find_exercise(self._settings["referee"].task)
        self._session = self._new_session(None)
        self._physics_steps = round(1 / (_RATE.check(rate) * TIMESTEP))
        self._referee: Referee | None = None
        self._result: TaskResult | None = None
        self._steps = 0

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
        self._session = self._new_session(seed)
        self._steps, self._result = 0, None
        scene, setup = self._advance(Directive(), {}).scene, self._session.setup
        self._referee = Referee(self._settings["referee"], self._exercise, setup, scene, self._name)
        start = {side.value: self._start_command(side, seed) for side in Side}
        for _ in range(round(_START_SECONDS / self.period)):
            observation = self.step(start)
        return observation

    def step(self, commands: Mapping[str, Iterable[float] | None]) -> Observation:
        """Advance by one period.

        Args:
            commands: For `left` and `right`, the 0..1 yaw, pitch, insertion, roll and jaw.
                A tool that is left out, or None, holds still.
        """
        if self._referee is None:
            raise LapsimError("no attempt has started; call reset() before step()")
        checked = {_side(name): _command(name, values) for name, values in commands.items()}
        seen = self._advance(self._referee.directive(), checked)
        self._referee.observe(seen)
        news, self._referee.news = self._referee.news, []
        self._result = next((item for item in news if isinstance(item, TaskResult)), self._result)
        events = tuple(item for item in news if isinstance(item, TaskEvent))
        return Observation(
            scene=seen.scene,
            status=self._referee.status(),
            events=events,
            result=self._result,
            objects=seen.objects,
            metrics=self._referee.metrics().metrics,
        )

    def _new_session(self, seed: int | None) -> "Session":
        from lapsim_ros.sim.session import Session

        settings = self._settings["simulator"]
        return Session(settings if seed is None else replace(settings, seed=seed), self._exercise)

    def _advance(self, directive: Directive, commands: Mapping[Side, ToolCommand]) -> Snapshot:
        self._steps += 1
        left, right = (ToolInputs(command=commands.get(s, ToolCommand.hold())) for s in Side)
        inputs = StepInputs(
            physics_steps=self._physics_steps,
            directive=directive,
            max_rates=self._settings["simulator"].max_rates.joints,
            left=left,
            right=right,
            stamp=self._steps * self.period,
            step=self._steps,
        )
        return self._session.step(inputs)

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
