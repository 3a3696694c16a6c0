"""Any exercise as a Gymnasium environment."""

import os
from functools import partial
from typing import Any, ClassVar

import gymnasium
import numpy as np
from gymnasium import spaces
from numpy.typing import ArrayLike, NDArray

from lapsim_ros.core.errors import LapsimError, suggest
from lapsim_ros.core.parameter_values import Rule, coerce
from lapsim_ros.core.picture_size import picture_size
from lapsim_ros.core.types.objects import Snapshot
from lapsim_ros.core.types.task import Outcome
from lapsim_ros.exercises.exercise import Exercise
from lapsim_ros.exercises.objective import GOAL_TOLERANCE
from lapsim_ros.exercises.peg_transfer.task import Task
from lapsim_ros.learning import actions, observations
from lapsim_ros.learning.actions import RATE, Actions
from lapsim_ros.learning.observations import IMAGE_SIZE, LENGTH_UNIT, Moment, Observer
from lapsim_ros.runtime.plan import Sections
from lapsim_ros.runtime.trainer import Observation, Trainer

REWARDS = ("sparse", "dense")
RENDER_MODES = ("rgb_array", "depth_array")

_TRAINER_OPTIONS = ("out", "level", "grasp", "config", "dominant_hand", "vary_layout")
_OPTIONS = ("observation", "action", "reward", "image_size", "render_mode", *_TRAINER_OPTIONS)
_SEEDS = 2**31
_UNMET_CONDITION = 0.1  # what a dense reward loses while a bar is not yet held, laid or passed


class _LearningTrainer(Trainer):
    """A trainer that is quick against the walls, where an untrained policy spends its time."""

    _BASE_SETTINGS: ClassVar[Sections] = {"simulator": {"coarse_walls": True, "vary_layout": True}}
    _START_SECONDS = 0.1  # An episode is short, and at the usual rates this is enough.

    def new_exercise(self) -> Exercise:
        """Return another instance of the attempt's exercise."""
        return self._exercise(self._session.setup)


class LapsimEnv(gymnasium.Env[Any, NDArray[np.float32]]):
    """An exercise under the trainer's own constraints and referee, at 30 steps a second."""

    metadata: dict[str, Any] = {"render_modes": list(RENDER_MODES), "render_fps": RATE}  # noqa: RUF012

    def __init__(
        self,
        task: str | os.PathLike[str] | type[Exercise | Task] | None = None,
        *,
        observation: str = "state",
        action: str = "tip",
        reward: str = "sparse",
        image_size: tuple[int, int] = IMAGE_SIZE,
        render_mode: str | None = None,
        **options: Any,
    ) -> None:
        """`image_size` is that of the observation `pixels`. The `options` are `Trainer`'s."""
        if task is None:
            raise LapsimError('no exercise is named; give task="mine.py", or a class')
        if unknown := min(options.keys() - _TRAINER_OPTIONS, default=""):
            raise LapsimError(f"there is no option '{unknown}'; {suggest(unknown, _OPTIONS)}")
        self._kind = _choice("observation", observation, observations.KINDS)
        self._dense = _choice("reward", reward, REWARDS) == "dense"
        self.render_mode = render_mode and _choice("render_mode", render_mode, RENDER_MODES)
        self._image_size = picture_size(image_size)
        self._trainer = _LearningTrainer(task, rate=RATE, **options)
        exercise = self._trainer.new_exercise()
        if self._dense and not exercise.has_demonstrator():
            raise LapsimError(
                "dense rewards follow the demonstrator, and this exercise has none; "
                'give it a method demonstrate(), or use reward="sparse"'
            )
        self._actions = Actions(_choice("action", action, actions.KINDS), exercise.steered_tools)
        self.action_space = spaces.Box(-1.0, 1.0, (self._actions.size,), np.float32)
        self.observation_space = self._observation_space()
        if self._kind == "goal":  # Libraries know a goal environment by this method.
            self.compute_reward = partial(_goal_reward, dense=self._dense)
        self._observer: Observer
        self._moment: Moment | None = None

    def reset(
        self, *, seed: int | None = None, options: dict[str, Any] | None = None
    ) -> tuple[Any, dict[str, Any]]:
        """Start an attempt with a new layout, or with a recorded one's: `{"layout": its seed}`."""
        super().reset(seed=seed, options=options)
        options = options or {}
        if unknown := min(options.keys() - {"layout"}, default=""):
            raise LapsimError(f"reset has no option '{unknown}'; the only one is 'layout'")
        layout = options.get("layout", self.np_random.integers(_SEEDS))
        seen = self._trainer.reset(int(layout))
        self._observer = Observer(self._kind, self._trainer.new_exercise(), self._pixels)
        self._moment = _moment_of(self._observer, seen)
        if (observation := self._observer.observe(self._moment)) not in self.observation_space:
            raise LapsimError(
                "the exercise's number of free bodies depends on the seed, and a state has a "
                'fixed size; keep the number the same, or use observation="pixels"'
            )
        return observation, {"is_success": self._moment.progress == 1}

    def step(self, action: ArrayLike) -> tuple[Any, float, bool, bool, dict[str, Any]]:
        """Act for a thirtieth of a second. Running out of the task's own time truncates."""
        before = self._now("step")
        commands = self._actions.to_commands(action, self._trainer.description, before.seen.scene)
        seen = self._trainer.step({side.value: command for side, command in commands.items()})
        self._moment = now = _moment_of(self._observer, seen)
        observation = self._observer.observe(now)
        if isinstance(observation, dict) and self._kind == "goal":
            reward = self.compute_reward(observation["achieved_goal"], observation["desired_goal"])
        else:
            reward = _step_reward(before, now, dense=self._dense)
        truncated = seen.result is not None and seen.result.outcome is Outcome.TIMEOUT
        info = {"is_success": now.progress == 1}
        return observation, float(reward), seen.done and not truncated, truncated, info

    def expert_action(self) -> NDArray[np.float32]:
        """Return the action that the exercise's demonstrator would take now."""
        scene, trainer = self._now("expert_action").seen.scene, self._trainer
        return self._actions.from_commands(trainer.demonstrate(), trainer.description, scene)

    def render(self) -> Any:
        """Return the endoscope's picture at 640 x 480, as `render_mode` asks."""
        if self.render_mode is None:
            return None
        return self._trainer.render(depth=self.render_mode == "depth_array")

    def close(self) -> None:
        """Finish the recording, if there is one, and release the renderer."""
        self._trainer.close()

    def _now(self, method: str) -> Moment:
        if self._moment is None:
            raise LapsimError(f"no episode has started; call reset() before {method}()")
        return self._moment

    def _pixels(self) -> NDArray[Any]:
        return self._trainer.render(self._image_size)

    def _observation_space(self) -> spaces.Space[Any]:
        """Take the shapes from a trial run. It draws nothing, since a worker may yet be forked."""
        seen, (width, height) = self._trainer.reset(0), self._image_size
        self._trainer.close()
        blank = np.zeros((height, width, 3), np.uint8)
        observer = Observer(self._kind, self._trainer.new_exercise(), lambda: blank)
        sample = observer.observe(_moment_of(observer, seen))
        if isinstance(sample, dict):
            return spaces.Dict({name: _box(name, value) for name, value in sample.items()})
        return _box("state", sample)


def _moment_of(observer: Observer, seen: Observation) -> Moment:
    complete = seen.result is not None and seen.result.outcome is Outcome.COMPLETE
    return observer.moment(Snapshot(seen.scene, seen.objects), seen.status, complete=complete)


def _step_reward(before: Moment, now: Moment, *, dense: bool) -> float:
    counted = now.status.totals.objects_completed - before.status.totals.objects_completed
    reward = float(counted or before.progress < now.progress == 1)  # It may end with no count.
    if dense:
        # A difference of potentials, so that no detour earns more than the straight way.
        reward += (before.objective.travel - now.objective.travel) / LENGTH_UNIT
    return reward


def _goal_reward(
    achieved_goal: ArrayLike,
    desired_goal: ArrayLike,
    info: Any = None,  # noqa: ARG001 - callers may name it
    *,
    dense: bool,
) -> Any:
    """Return the reward for a pair of goals, or for each pair of two batches."""
    error = np.subtract(achieved_goal, desired_goal, dtype=float)
    if dense:
        unmet = np.abs(error[..., 3:]).sum(axis=-1)
        return -np.linalg.norm(error[..., :3], axis=-1) - _UNMET_CONDITION * unmet
    return (np.linalg.norm(error, axis=-1) < GOAL_TOLERANCE / LENGTH_UNIT).astype(float)


def _choice(name: str, value: object, choices: tuple[str, ...]) -> str:
    return str(coerce(name, value, str, Rule(choices=choices)))


def _box(name: str, sample: NDArray[Any]) -> spaces.Box:
    if name == "pixels":
        return spaces.Box(0, 255, sample.shape, np.uint8)
    low, high = (0.0, 1.0) if name == "agent_pos" else (-observations.BOUND, observations.BOUND)
    return spaces.Box(low, high, sample.shape, np.float32)
