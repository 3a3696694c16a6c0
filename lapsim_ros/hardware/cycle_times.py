"""How fast the bridge's latest cycles ran."""

from collections import deque


class CycleTimes:
    """Measures the rate and length of the latest cycles. Times are in seconds."""

    def __init__(self, kept: int) -> None:
        self._cycles: deque[tuple[float, float]] = deque(maxlen=kept)

    def add(self, start: float, end: float) -> None:
        """Note a cycle."""
        self._cycles.append((start, end - start))

    @property
    def rate(self) -> float:
        """Cycles a second."""
        span = self._cycles[-1][0] - self._cycles[0][0] if self._cycles else 0.0
        return (len(self._cycles) - 1) / span if span else 0.0

    @property
    def p95(self) -> float:
        """The length that 95 in 100 cycles kept to."""
        lengths = sorted(length for _, length in self._cycles)
        return lengths[int(0.95 * len(lengths))] if lengths else 0.0
