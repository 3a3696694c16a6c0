"""What keeps a person from being a perfect controller."""

import math
from dataclasses import dataclass

import numpy as np

from lapsim_ros.operator.hand_model import Array, Posture

# RMS of a raised hand's slow sway, in m: inward and up as measured on footage. Depth cannot be
# measured there, and is taken to be like inward.
_SWAY = np.array([0.0007, 0.0002, 0.0007])
_SWAY_SECONDS = 0.3
_TREMOR = 0.00015  # m RMS on each axis
_TREMOR_BAND = (8.0, 12.0)  # Hz


@dataclass(frozen=True)
class Faults:
    """One kind of operator."""

    reaction_delay: float  # s from an event on the screen to the first response
    aim_error: float  # m; standard deviation on each axis, drawn anew for each target
    trembles: bool


OPERATORS = {
    "human": Faults(reaction_delay=0.2, aim_error=0.001, trembles=True),
    "steady": Faults(reaction_delay=0.2, aim_error=0.0, trembles=False),
}


class Wander:
    """Gaussian noise of unit variance that forgets its past exponentially."""

    def __init__(self, size: int, memory: float, random: np.random.Generator) -> None:
        """Make `size` independent channels, whose correlation falls to 1/e in `memory` seconds."""
        self._memory = memory
        self._random = random
        self._value: Array = random.standard_normal(size)

    def advance(self, seconds: float) -> Array:
        """Return the channels some seconds later, shape (size,)."""
        kept = math.exp(-seconds / self._memory)
        fresh = self._random.standard_normal(len(self._value))
        self._value = kept * self._value + math.sqrt(1 - kept * kept) * fresh
        return self._value


class Tremor:
    """The motion of a hand that is meant to be still: slow sway and fast physiological tremor."""

    def __init__(self, random: np.random.Generator) -> None:
        self._sway = Wander(3, _SWAY_SECONDS, random)
        self._frequency = random.uniform(*_TREMOR_BAND, size=3)
        self._phase = random.uniform(0.0, math.tau, size=3)

    def shake(self, posture: Posture, seconds: float) -> Posture:
        """Return where the hand really is, `seconds` after the last call."""
        self._phase += math.tau * self._frequency * seconds
        offset = _SWAY * self._sway.advance(seconds) + _TREMOR * math.sqrt(2) * np.sin(self._phase)
        inward, up, back = (offset + posture[:3]).tolist()
        return posture._replace(inward=inward, up=up, back=back)
