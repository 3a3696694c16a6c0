"""One recorded attempt as an episode: evenly spaced states and pictures, and the next actions."""

from collections.abc import Callable, Generator
from contextlib import closing
from dataclasses import dataclass
from pathlib import Path
from typing import Any

import numpy as np
from numpy.typing import NDArray

from lapsim_ros.core import topics
from lapsim_ros.core.errors import LapsimError
from lapsim_ros.core.types.basics import Joints, Side
from lapsim_ros.core.types.description import Description
from lapsim_ros.core.types.task import Outcome
from lapsim_ros.exercises.catalogue import TASKS, find_exercise
from lapsim_ros.media.encoders import write_mp4
from lapsim_ros.media.frames import frames
from lapsim_ros.media.lerobot.statistics import Distribution
from lapsim_ros.media.timeline import Timeline
from lapsim_ros.recording.bags.columns import Columns
from lapsim_ros.recording.ledger import TRAINER
from lapsim_ros.recording.result_file import SavedResult
from lapsim_ros.recording.run_folder import open_attempt
from lapsim_ros.sim.settings import STANDARD
from lapsim_ros.ui import wording
from lapsim_ros.ui.endoscope.board_texture import Pixels
from lapsim_ros.ui.situation import Situation

FPS = 30
WIDTH, HEIGHT = 640, 480
# Training reads frames at random, so as in LeRobot's own videos every second one stands alone.
KEY_FRAME_INTERVAL = 2
CRF = 23

# Without B-frames, videos can be joined as they are. The cores are shared out among episodes.
_X264 = {"crf": str(CRF), "g": str(KEY_FRAME_INTERVAL), "bf": "0", "threads": "1"}
_TOOL_FIELDS = ("measured", "setpoint", *(f"command.{name}" for name in ("valid", *Joints._fields)))
_FIELDS = tuple(f"{side}.{name}" for side in Side for name in _TOOL_FIELDS)
_SAMPLED_PICTURES = 50  # for the statistics
_SAMPLED_PIXELS = slice(4, None, 8)


@dataclass(frozen=True, eq=False, kw_only=True)
class Episode:
    """An attempt's frames. `labels` say where it comes from, and `task` what was to be done."""

    states: NDArray[np.float32]  # (frames, 10), 0..1
    actions: NDArray[np.float32]  # (frames, 10), 0..1
    video: Path
    colours: Distribution  # of the pictures' pixels, 0..1
    task: str
    labels: dict[str, Any]


def make_episode(path: Path, video: Path, advance: Callable[[float], None]) -> Episode:
    """Read an attempt and write its `video`, calling `advance` with each share that is done."""
    with open_attempt(path) as run:
        if (saved := run.saved) is None:
            run.bag.require(topics.SCENE)
            raise LapsimError(f"{path} has no task; record it with the referee running")
        timeline = Timeline(run.bag, saved.result, _FIELDS)
        _require_every_step(path, timeline, saved)
        times = timeline.ticks(1 / FPS)
        # A `Trainer` first moves the tools to their start, which is nothing to learn.
        reset_steps = saved.settings.get(TRAINER, {}).get("reset_steps", 0)
        times = times[timeline.scenes["step"][timeline.latest(times)] >= reset_steps]
        if not len(times):
            raise LapsimError(f"{path} ends before its first action; leave it out")
        observed, following = timeline.latest(times), timeline.running(times + 1 / FPS)
        situation = Situation()
        samples: list[Pixels] = []

        def pictures() -> Generator[Pixels]:
            drawn = frames(run.bag, timeline, observed, situation, (WIDTH, HEIGHT))
            for number, picture in enumerate(drawn):
                if number % (len(times) // _SAMPLED_PICTURES + 1) == 0:
                    samples.append(picture[_SAMPLED_PIXELS, _SAMPLED_PIXELS].copy())
                yield picture
                advance(1 / len(times))

        with closing(pictures()) as shown:
            write_mp4(video, shown, FPS, **_X264)
    assert situation.description is not None
    scenes, box = timeline.scenes, situation.description
    states = np.hstack([_fractions(box, scenes[f"{side}.measured"]) for side in Side])
    actions = np.hstack([_actions(box, scenes, side) for side in Side])
    if not np.isfinite((states, actions)).all():
        raise LapsimError(f"{path} has a pose that is not a number; leave it out")
    return Episode(
        states=states[observed].astype(np.float32),
        actions=actions[following].astype(np.float32),
        video=video,
        colours=Distribution(np.reshape(samples, (-1, 3, 1, 1)) / 255, len(times)),
        task=_task_text(saved),
        labels=_labels(path, saved, situation.model.level if situation.model else STANDARD),
    )


def _require_every_step(path: Path, timeline: Timeline, saved: SavedResult) -> None:
    """Refuse a gap, across which a state would not follow from the action before it."""
    steps, result = timeline.scenes["step"], saved.result
    first = int(steps[timeline.latest(np.zeros(1))[0]])
    last = int(steps[-1]) if result.outcome is Outcome.STOPPED else result.last_step
    if missing := last - first + 1 - len(np.unique(steps[steps >= first])):
        raise LapsimError(f"{path} is damaged: it lacks {missing} scenes; use another copy")


def _fractions(box: Description, poses: NDArray[np.float64]) -> NDArray[np.float64]:
    return np.asarray(np.clip((poses - box.low) / np.subtract(box.high, box.low), 0.0, 1.0))


def _actions(box: Description, scenes: Columns, side: Side) -> NDArray[np.float64]:
    """Return each step's command, and for a hold the command that would have done the same."""
    valid = scenes[f"{side}.command.valid"] & scenes["directive.motion_allowed"]
    commands = np.column_stack([scenes[f"{side}.command.{joint}"] for joint in Joints._fields])
    holds = _fractions(box, scenes[f"{side}.setpoint"])
    # The jaws keep squeezing as they were told to, however far an object holds them open.
    last_valid = np.maximum.accumulate(np.where(valid, np.arange(len(valid)), -1))
    holds[:, -1] = np.where(last_valid >= 0, commands[last_valid, -1], holds[:, -1])
    return np.clip(np.where(valid[:, None], commands, holds), 0.0, 1.0)


def _task_text(saved: SavedResult) -> str:
    """Describe a built-in exercise. A bag may not run a lab's file, so that gets its title."""
    name = saved.result.trial.task
    if name in TASKS and saved.settings.get("referee", {}).get("task", name) == name:
        return find_exercise(name).catalogue_line().partition(". ")[0].removesuffix(".")
    return wording.task_heading(name)


def _labels(path: Path, saved: SavedResult, level: str) -> dict[str, Any]:
    result = saved.result
    return {
        "run": path.as_posix().encode(errors="backslashreplace").decode(),
        "participant": result.trial.participant,
        "condition": result.trial.condition,
        "trial": result.trial.number,
        "task": result.trial.task,
        "level": level,
        "seed": int(saved.settings.get("simulator", {}).get("seed", 0)),
        "outcome": result.outcome.value,
        "active_seconds": float(result.totals.active_seconds),
        "simulated_operator": saved.simulated_operator,
    }
