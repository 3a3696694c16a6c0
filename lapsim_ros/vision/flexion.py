"""How far each finger is bent, from 0 (straight) to 1 (curled)."""

from collections import deque
from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

Array = NDArray[np.float64]

FINGERS = ("thumb", "index", "middle", "ring", "little")
STRAIGHT_ANGLES = (2.90, 3.10, 3.10, 3.10, 3.10)  # rad
CURLED_ANGLES = (2.30, 1.60, 1.60, 1.60, 1.60)  # rad

_CHAINS = np.array([[0, *range(first, first + 4)] for first in range(1, 21, 4)])
_FIST_FLEXION = 0.55  # of the default window; the loosest real fists reach 0.67
_FIST_HOLD = 0.25  # s that a fist must last before it is believed
_END_MARGIN = 0.08  # of the measured travel, so that noise stays inside the flat ends
_LEAST_TRAVEL = 0.4  # of the default window; a finger that moved less keeps the default


def finger_angles(points: Array) -> Array:
    """Return each finger's mean interior angle (5,), in rad, of aspect-corrected points (21, 3)."""
    bones = np.diff(points[_CHAINS], axis=1)
    bones /= np.maximum(np.linalg.norm(bones, axis=2, keepdims=True), 1e-12)
    cosines = -(bones[:, :-1] * bones[:, 1:]).sum(axis=2)
    angles: Array = np.arccos(np.clip(cosines, -1.0, 1.0)).mean(axis=1)
    return angles


class Window(NamedTuple):
    """The angles (5,), in radians, that read as 0 and as 1."""

    straight: Array
    curled: Array

    @classmethod
    def measured(cls, straight: tuple[float, ...] = (), curled: tuple[float, ...] = ()) -> "Window":
        """Fit the window to an operator's open hand and fist; either may be unknown."""
        usual_high, usual_low = np.array(STRAIGHT_ANGLES), np.array(CURLED_ANGLES)
        high = np.array(straight) if straight else usual_high
        low = np.array(curled) if curled else usual_low
        margin = _END_MARGIN * (high - low)
        usable = high - low >= _LEAST_TRAVEL * (usual_high - usual_low)
        return cls(
            np.where(usable, high - margin * bool(straight), usual_high),
            np.where(usable, low + margin * bool(curled), usual_low),
        )

    def flexion(self, angles: Array) -> Array:
        """Return five values in 0..1, thumb first."""
        return np.clip((self.straight - angles) / (self.straight - self.curled), 0.0, 1.0)


DEFAULT_WINDOW = Window.measured()


def is_fist(angles: Array) -> bool:
    """Tell whether all four fingers are clearly curled. Thumbs differ too much to count."""
    return bool(DEFAULT_WINDOW.flexion(angles)[1:].min() >= _FIST_FLEXION)


class FlexionMeter:
    """One hand's flexion. Where calibration measured no fist, it learns from those it sees."""

    def __init__(self, straight: tuple[float, ...] = (), curled: tuple[float, ...] = ()) -> None:
        self._straight = straight
        self._learning = not curled
        self._window = Window.measured(straight, curled)
        self._fist: deque[tuple[float, Array]] = deque()
        self._tightest = np.full(len(FINGERS), np.pi)

    def update(self, angles: Array, time: float) -> Array:
        """Return five values in 0..1, thumb first."""
        if self._learning:
            self._learn(angles, time)
        return self._window.flexion(angles)

    def _learn(self, angles: Array, time: float) -> None:
        if not is_fist(angles):
            self._fist.clear()
            self._tightest[:] = np.pi
            return
        self._fist.append((time, angles))
        if time - self._fist[0][0] < _FIST_HOLD:
            return
        # Within one fist only the tightest counts, or opening slowly would drag the window along.
        held = np.median([sample for _, sample in self._fist], axis=0)
        self._tightest = np.minimum(self._tightest, held)
        self._window = Window.measured(self._straight, tuple(self._tightest))
        self._fist.popleft()
