"""Follow a knot as it grows, and say what is wrong with it."""

import itertools
import math
from collections.abc import Sequence

from lapsim_ros.core.types.objects import ObjectStates
from lapsim_ros.exercises.suturing.knot import Throw, read_tie, throws_of

_DOWN_SLACK = 0.008  # m with which a throw counts
_SECURE_SLACK = 0.011  # m; more, since a knot relaxes and its length is read only roughly


class KnotJudge:
    """Judges one knot, whose throws should have so many `turns`.

    Attributes:
        throws: Those that have been pulled tight.
        found: Those that are there now, tight or not; None for a tangle.
        slack: In metres; NaN without a throw.
    """

    def __init__(self, turns: Sequence[int]) -> None:
        self._turns = turns
        self.throws: list[Throw] = []
        self.found: list[Throw] | None = []
        self.slack = math.nan
        self._last_read: list[Throw] | None = []

    @property
    def is_whole(self) -> bool:
        """Whether it has enough throws."""
        return len(self.throws) >= len(self._turns)

    @property
    def needs_tightening(self) -> bool:
        """Whether a throw has yet to go down, or the whole knot has loosened."""
        has_loosened = self.is_whole and self.slack > _SECURE_SLACK
        return has_loosened or len(self.found or ()) > len(self.throws)

    def read(self, objects: ObjectStates) -> bool:
        """Look at the knot, and tell whether it is as last time. Only then is it believed."""
        tie = read_tie(objects)
        before, self._last_read = self._last_read, throws_of(tie.knot, self.throws)
        if self._last_read != before:
            return False
        self.found = found = self._last_read
        self.slack = tie.slack(found) if found else math.nan
        if found and len(found) > len(self.throws) and self.slack <= _DOWN_SLACK:
            self.throws = found
        return True

    def cut(self) -> str:
        """Take the knot as it is, since its thread is cut, and word what it lacks to be whole."""
        self.throws = self.found or []
        if self.found is None:
            return "the knot is a tangle"
        missing = f"the knot has {len(self.throws)} of its {len(self._turns)} throws"
        return "" if self.is_whole else missing

    def faults(self) -> list[str]:
        """Word each reason why it is not secure."""
        asked = zip(self.throws, self._turns, strict=False)
        faults = {
            "A throw is missing": not self.is_whole,
            "A throw has too few turns": any(throw.turns < turns for throw, turns in asked),
            "It is a granny knot: two throws in a row have the same hand": any(
                first.hand == second.hand for first, second in itertools.pairwise(self.throws)
            ),
            "The knot is slack": self.slack > _SECURE_SLACK,
        }
        return [fault for fault, found in faults.items() if found]
