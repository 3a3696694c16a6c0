"""Tell when a jaw has been squeezing something for so long that its motor should ease off."""

_SQUEEZE_SECONDS = 1.0  # half of what a Feetech bears before it protects itself
_SLACK = 10  # ticks; less is neither a push nor progress


class GripMonitor:
    """Decides, once a cycle, whether one jaw's servo should ease its grip."""

    def __init__(self, rate: float) -> None:
        self.goal: int | None = None  # in ticks
        self.is_eased = False  # what the servo was last told
        self._most_cycles = _SQUEEZE_SECONDS * rate
        self._cycles = 0
        self._direction = self._stopped_at = 0

    def should_ease(self, ticks: int) -> bool:
        """Take the jaw's position. Giving way to what it holds does not end a squeeze."""
        error = 0 if self.goal is None else self.goal - ticks
        direction = (error > _SLACK) - (error < -_SLACK)
        if direction != self._direction or direction * (ticks - self._stopped_at) > _SLACK:
            self._direction, self._stopped_at, self._cycles = direction, ticks, 0
        self._cycles += abs(direction)
        return self._cycles > self._most_cycles
