"""Play a video file at its own pace, as a camera would deliver it."""

import dataclasses
from collections.abc import Iterator

from lapsim_ros.signals.standard import Image

_MOST_SKIPPED = 4  # frames in one call, so that a file too heavy to decode cannot block the node
_MOST_LAG_SECONDS = 0.25


class Playback:
    """Hands out the newest frame that is due, and drops those that it overtook."""

    def __init__(self, frames: Iterator[Image], period: float) -> None:
        """Play frames stamped from 0, for a caller who asks each `period` seconds."""
        self._frames = frames
        self._tolerance = period / 2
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
        """Return the frame to show at a steady `time`, stamped with the time that it was due."""
        if self._origin is None:
            self._origin = time
        self.prepare()
        newest = None
        for _ in range(1 + _MOST_SKIPPED):
            if self._next is None or self._origin + self._next.stamp > time + self._tolerance:
                break
            newest, self._next = self._next, None
            if time - (self._origin + newest.stamp) <= self._tolerance:
                break
            self.prepare()
        if newest is None:
            return None
        lag = time - (self._origin + newest.stamp)
        # Early: the caller's timer was late at the start. Far behind: play on from here, slower.
        if -self._tolerance / 2 < lag < 0 or lag > _MOST_LAG_SECONDS:
            self._origin += lag
        return dataclasses.replace(newest, stamp=min(time, self._origin + newest.stamp))
