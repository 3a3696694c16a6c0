"""The recent past of a vector."""

import bisect
import math
from collections import deque

import numpy as np

from lapsim_ros.operator.hand_model import Array

_MEMORY = 64  # frames


class Trace:
    """Samples in order of time. Before the first and after the last, the vector stands still."""

    def __init__(self) -> None:
        self._times: deque[float] = deque(maxlen=_MEMORY)
        self._values: deque[Array] = deque(maxlen=_MEMORY)

    def add(self, time: float, value: Array) -> None:
        """Note a sample, which the caller must not change afterwards."""
        self._times.append(time)
        self._values.append(value)

    def at(self, time: float) -> Array:
        """Return the vector at a time."""
        after = bisect.bisect_left(self._times, time)
        if after in {0, len(self._times)}:
            return self._values[min(after, len(self._times) - 1)]
        start, end = self._times[after - 1], self._times[after]
        first = self._values[after - 1]
        return first + (time - start) / (end - start) * (self._values[after] - first)

    def changes(self, ends: Array, seconds: float) -> Array:
        """Return how the vector changed in the `seconds` before each of `ends`, one in each row."""
        times, moments = np.array(self._times), np.array([ends, ends - seconds])
        then = np.array([np.interp(moments, times, axis) for axis in np.array(self._values).T])
        changes: Array = (then[:, 0] - then[:, 1]).T
        return changes

    def halfway_since(self, start: float) -> float:
        """Return when the vector was first nearer to its last value than to that at `start`."""
        first, last = self.at(start), self._values[-1]
        crossings = (
            time
            for time, value in zip(self._times, self._values, strict=True)
            if time >= start and math.dist(value, last) <= math.dist(value, first)
        )
        return next(crossings, self._times[-1])
