"""Estimate when messages arrived, for a middleware that says only when they were sent."""


class ArrivalClock:
    """Dates the messages of one subscription that is read in batches. Times are in nanoseconds.

    A message arrived between the last look and this one. If it was sent in that span, that is its
    time. If not, it is a latched one or from a host with another clock, and the offset that fits
    it into the span is kept for the next.
    """

    def __init__(self, subscribed: int) -> None:
        self._since = self._looked = subscribed
        self._offset = 0

    def begin_batch(self, now: int) -> None:
        """Note that all waiting messages are about to be taken."""
        self._since, self._looked = self._looked, now

    def arrival(self, sent: int, now: int) -> int:
        """Return the time of the batch's next message. `sent` is 0 if it is not known."""
        since = min(self._since, now)  # the clock may have been set back
        if not sent:
            arrived = now
        elif since <= sent <= now and not since <= sent + self._offset <= now:
            arrived, self._offset = sent, 0
        else:
            arrived = min(max(sent + self._offset, since), now)
            self._offset = arrived - sent
        self._since = arrived
        return arrived
