"""Play a video file at its own pace, as a camera would deliver it."""

import dataclasses
from collections.abc import Iterator

from lapsim_ros.core.types.standard import Image

_MOST_SKIPPED = 4  # frames in one call, so that a file too heavy to decode cannot block the node
_MOST_LAG_SECONDS = 0.25
_EARLIEST_PERIODS = 0.95


class Playback:
    """Hands out the newest frame that is due, and drops those that it overtook."""

    def __init__(self, frames: Iterator[Image], period: float) -> None:
        """Play frames stamped from 0, for a caller who asks each `period` seconds."""
        self._frames = frames
        self._period = period
        self._origin: float | None = None
        self._next: Image | None = None
        self._exhausted = False

    @property
    def ended(self) -> bool:
        """Whether every frame has been played."""
        return self._exhausted and self._next is None

    def prepare(self) -> None:
        """Decode the next frame now, so that it is not late when its time comes."""
        if self._next is None and not self._exhausted:
            self._next = next(self._frames, None)
            self._exhausted = self._next is None

    def take(self, time: float) -> Image | None:
        """Return the frame to show at a steady `time`, stamped on that clock."""
        if self._origin is None:
            self._origin = time
        position = time - self._origin
        # Rather early than late: waiting for the next call would add to the latency.
        frame = self._pop(due_by=position + _EARLIEST_PERIODS * self._period)
        if frame is None:
            return None
        for _ in range(_MOST_SKIPPED):
            if position - frame.stamp < self._period:
                break
            frame = self._pop(due_by=position) or frame
        if position - frame.stamp > _MOST_LAG_SECONDS:  # play on from here, slower than life
            self._origin = time - frame.stamp
        return dataclasses.replace(frame, stamp=min(time, self._origin + frame.stamp))

    def _pop(self, due_by: float) -> Image | None:
        self.prepare()
        if self._next is None or self._next.stamp > due_by:
            return None
        frame, self._next = self._next, None
        return frame
