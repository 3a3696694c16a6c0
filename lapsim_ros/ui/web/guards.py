"""What keeps a page's messages fresh and few. Times are seconds."""

from collections import deque

_SAMPLES = 64  # two or three seconds' worth
_MOST_A_SECOND = 200  # A page sends about 50.


class PageClock:
    """Tells how late a message is, although the page's clock has no known zero.

    The quickest of the recent messages counts as not late at all.
    """

    def __init__(self) -> None:
        self._offsets: deque[float] = deque(maxlen=_SAMPLES)

    def delay(self, sent: float, arrived: float) -> float:
        """Take a message's time on the page's clock and on ours."""
        self._offsets.append(arrived - sent)
        return self._offsets[-1] - min(self._offsets)


class RateLimit:
    """Allows a second's worth of messages at once."""

    def __init__(self) -> None:
        self._arrivals: deque[float] = deque(maxlen=_MOST_A_SECOND)

    def allows(self, now: float) -> bool:
        """Count a message, and tell whether it is within the limit."""
        arrivals = self._arrivals
        allowed = len(arrivals) < _MOST_A_SECOND or now - arrivals[0] >= 1.0
        arrivals.append(now)
        return allowed
