"""When to step, and by how much, so that scene time keeps up with the clock."""

import math

from lapsim_ros.sim.inputs import TIMESTEP

LONGEST_STEP = 0.25  # s; the rest of a stall is dropped, not caught up with
_ROUNDING = 1e-6  # of a physics step


class Pacer:
    """Hands out whole physics steps.

    A command need not wait for the timer: it borrows the coming period, and the timer then finds
    nothing due. So a fast publisher cannot raise the number of scenes above the rate.
    """

    def __init__(self, rate: float, now: float) -> None:
        self._period = round(1 / rate / TIMESTEP)  # physics steps
        self._start = now
        self._taken = 0

    def take(self, now: float, *, urgent: bool) -> int:
        """Return the length of the step to take now, in physics steps; 0 means not yet."""
        due = math.floor((now - self._start) / TIMESTEP + _ROUNDING) - self._taken
        if due < (-self._period if urgent else self._period) / 2:
            return 0
        steps = max(due, self._period) if urgent else due
        self._taken += steps
        return min(steps, round(LONGEST_STEP / TIMESTEP))
