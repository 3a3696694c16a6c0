"""A bag's scenes on a clock that runs only while the tools may move."""

from collections.abc import Iterable

import numpy as np
from numpy.typing import NDArray

from lapsim_ros.core import topics
from lapsim_ros.core.errors import LapsimError
from lapsim_ros.core.types.task import TaskResult
from lapsim_ros.recording.bags.reader import Bag

Rows = NDArray[np.intp]

_FIELDS = (
    *("simulator_id", "step", "physics_steps", "timestep"),
    *("directive.attempt", "directive.motion_allowed"),
)
_ROUNDING = 1e-6  # s; far less than a physics step


class Timeline:
    """Finds the scenes, which are unevenly spaced, for the frames of a video.

    Set-up and pauses take no time.

    Attributes:
        scenes: The fields of each scene, and its `time` of arrival, as columns.
        numbers: For each row, how many scenes the bag has before it.
        duration: The seconds from the first scene to the last.
    """

    def __init__(
        self, bag: Bag, attempt: TaskResult | None = None, fields: Iterable[str] = ()
    ) -> None:
        """Take all scenes, or those that were scored for one `attempt`, with more `fields`."""
        bag.require(topics.SCENE, topics.DESCRIPTION)
        scenes = bag.columns({topics.SCENE: (*_FIELDS, *fields)})[topics.SCENE]
        self.numbers = np.arange(len(scenes["step"]))
        if attempt:
            self.numbers = np.flatnonzero(
                (scenes["simulator_id"] == attempt.simulator_id)
                & (scenes["directive.attempt"] == attempt.trial.attempt)
                & (scenes["step"] <= attempt.last_step)
            )
        self.scenes = scenes = {name: column[self.numbers] for name, column in scenes.items()}
        seconds = scenes["physics_steps"] * scenes["timestep"] * scenes["directive.motion_allowed"]
        self._ends = np.cumsum(seconds) - seconds[:1]
        if not self._ends.any():
            raise LapsimError(f"{bag.path} ends before the tools could move; use another run")
        self.duration = float(self._ends[-1])

    def ticks(self, period: float, start: float = 0.0, end: float = np.inf) -> NDArray[np.float64]:
        """Return evenly spaced times from `start` to just before `end`, within the duration."""
        return np.arange(start, min(end, self.duration) - _ROUNDING, period, dtype=np.float64)

    def latest(self, times: NDArray[np.float64]) -> Rows:
        """Return the row of the last step that has ended at each time."""
        return np.searchsorted(self._ends, times + _ROUNDING) - 1

    def running(self, times: NDArray[np.float64]) -> Rows:
        """Return the row of the step that leads up to each time, or the last that took time."""
        return np.searchsorted(self._ends, np.minimum(times, self.duration) - _ROUNDING)
