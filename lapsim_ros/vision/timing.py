"""The times of frames: their rate, and stamps that a careless camera driver leaves unusable."""

import statistics
from collections import deque

_WINDOW_SECONDS = 2.0
_MOST_FRAMES = 512


class FrameMeter:
    """The rate and cost of the last two seconds' frames. One thread may add while another reads."""

    def __init__(self) -> None:
        self._frames: deque[tuple[float, float]] = deque(maxlen=_MOST_FRAMES)

    def add(self, time: float, cost: float = 0.0) -> None:
        """Count a frame at a steady time, which took `cost` seconds of work."""
        self._frames.append((time, cost))

    def rate(self, now: float) -> float:
        """Return the frames a second; 0 when they have stopped."""
        times = [time for time, _ in self._recent(now)]
        span = times[-1] - times[0] if times else 0.0
        return (len(times) - 1) / span if span > 0 else 0.0

    def cost(self, now: float) -> float:
        """Return the median seconds of work on a frame; 0 when they have stopped."""
        return statistics.median([cost for _, cost in self._recent(now)] or [0.0])

    def _recent(self, now: float) -> list[tuple[float, float]]:
        return [frame for frame in self._frames.copy() if now - frame[0] <= _WINDOW_SECONDS]


class StampRepair:
    """Makes up stamps for frames with none, or with the last one's, since filters need time.

    A stamp that goes back is kept: it marks a new start, and every consumer resets on it.
    """

    def __init__(self) -> None:
        self._stamp = 0.0
        self._arrived_at = 0.0

    def usable(self, stamp: float, now: float, steady: float) -> float:
        """Return the stamp for a frame that arrives at `now`, and at `steady` on that clock."""
        if stamp <= 0:
            return now
        if stamp != self._stamp:
            self._stamp, self._arrived_at = stamp, steady
        return stamp + (steady - self._arrived_at)
