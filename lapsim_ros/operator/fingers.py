"""Working the jaws with a pinch or a fist."""

QUICK = 0.25  # s from open to closed
_CLOSE_ENOUGH = 0.06  # of the jaws' range
_CORRECTION = 0.4  # of the error seen in the jaws' opening
_LARGEST_STEP = 0.06  # of closure; the jaws may answer so steeply that more would shut them


class Fingers:
    """Learns by sight how far to close for jaws that are partly open."""

    def __init__(self) -> None:
        self.closure = 0.0  # 0..1
        self.uses_fist = False
        self.moved_at = 0.0
        self._opening = 1.0
        self._seconds = QUICK
        self._closures: dict[float, float] = {}

    @property
    def at_rest(self) -> bool:
        """Whether the fingers have got where they were going."""
        return self.closure == self._wanted

    def aim_for(self, opening: float, seconds: float = QUICK) -> None:
        """Work the jaws towards an opening, 0..1, at a pace that takes `seconds` for all of it."""
        self._opening, self._seconds = opening, seconds

    def set_to(self, opening: float) -> None:
        """Work the jaws to an opening at once."""
        self.aim_for(opening)
        self.closure = self._wanted

    def close_within(self, seconds: float) -> None:
        """Close from wherever the fingers are, at a pace that takes `seconds` for the rest."""
        self.aim_for(0.0, seconds / max(1 - self.closure, _LARGEST_STEP))

    def advance(self, now: float, seconds: float) -> None:
        """Move on by one frame."""
        if not self.at_rest:
            most = seconds / self._seconds
            self.closure = min(max(self._wanted, self.closure - most), self.closure + most)
            self.moved_at = now

    def correct(self, seen_opening: float) -> None:
        """Take note of what the fingers' last movement did to free jaws."""
        error = seen_opening - self._opening
        if 0 < self._opening < 1 and abs(error) > _CLOSE_ENOUGH:
            step = min(max(_CORRECTION * error, -_LARGEST_STEP), _LARGEST_STEP)
            self._closures[self._opening] = min(max(self._wanted + step, 0.0), 1.0)

    @property
    def _wanted(self) -> float:
        return self._closures.get(self._opening, 1 - self._opening)
