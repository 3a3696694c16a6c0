"""Capture stamps as a time that only goes forward."""

import math

LONGEST_FRAME_GAP = 0.5  # s; after a longer one, nothing counts as continuous

_FRAMES_TO_CONFIRM = 3  # in order, before an earlier time is taken for the new one
_STAMP_TOLERANCE = 1e-5  # s; stamps closer than this repeat
_JUMP = 2 * LONGEST_FRAME_GAP  # s that a jump of the clock is taken to last


class FrameClock:
    """Turns capture stamps into time steps.

    It rejects frames that repeat or come late, and follows a clock that jumps back for good.
    """

    def __init__(self) -> None:
        self._newest = -math.inf
        self._shift = 0.0
        self._early: list[float] = []

    def tick(self, stamp: float) -> float | None:
        """Return the frame's time in seconds, or None if the frame must be ignored."""
        if not math.isfinite(stamp) or abs(stamp - self._newest) < _STAMP_TOLERANCE:
            return None
        if stamp < self._newest:
            in_order = bool(self._early) and stamp > self._early[-1]
            self._early = [*self._early, stamp] if in_order else [stamp]
            if len(self._early) < _FRAMES_TO_CONFIRM:
                return None
            self._shift += self._newest - stamp + _JUMP
        self._early = []
        self._newest = stamp
        return stamp + self._shift
