"""Retry without touching the keyboard: once the result shows, pinch and hold."""

from lapsim_ros.core.types.commands import COMMAND_LIFETIME
from lapsim_ros.ui.situation import Situation
from lapsim_ros.vision.features import features_by_side

HOLD_SECONDS = 2.0
_OPEN_GAP = 0.75  # palm sizes from thumb tip to index tip
_PINCHED_GAP = 0.5
_FORGIVEN_SECONDS = 0.25  # of frames that miss the pinch


class RetryGesture:
    """Listens only after an attempt has ended, so that it can never cost anyone a run.

    The hands must open first, so a grip left over from the task does not count.
    """

    def __init__(self) -> None:
        self.progress: float | None = None  # 0..1 while the gesture is on offer
        self._opened = False
        self._since: float | None = None
        self._last_pinched = 0.0

    def update(self, situation: Situation, now: float) -> bool:
        """Watch the hands, and tell whether they have just asked for a retry."""
        by_hand = situation.input == "hands" and not (situation.simulated or situation.replay)
        if not (by_hand and situation.result):
            self.progress, self._opened, self._since = None, False, None
            return False
        gaps = _gaps(situation, now)
        self._opened |= bool(gaps) and min(gaps) >= _OPEN_GAP
        if now - self._last_pinched > _FORGIVEN_SECONDS:
            self._since = None
        if self._opened and gaps and max(gaps) <= _PINCHED_GAP:
            self._since, self._last_pinched = now if self._since is None else self._since, now
        held = 0.0 if self._since is None else self._last_pinched - self._since
        self.progress = min(held / HOLD_SECONDS, 1.0)
        if held >= HOLD_SECONDS:
            self._opened, self._since = False, None
        return held >= HOLD_SECONDS


def _gaps(situation: Situation, now: float) -> list[float]:
    """Return the gap of every hand in use, or none unless all are in view."""
    if situation.hands is None or now - situation.hands_heard > COMMAND_LIFETIME:
        return []
    seen, sides = features_by_side(situation.hands), situation.sides_in_use
    return [seen[side].gap for side in sides] if all(side in seen for side in sides) else []
