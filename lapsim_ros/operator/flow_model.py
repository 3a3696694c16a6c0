"""The optical flow that the simulated tracker reports: the palm's true motion, with real errors.

Vectors are (x, y, log scale). The errors are those of `vision/flow.py` on footage of seven people,
with x and y in palm sizes.
"""

import math

import numpy as np

from lapsim_ros.operator.faults import Wander
from lapsim_ros.operator.hand_model import Array, Posture

# A whole pinch. The spreads are standard deviations; those in x and y are in assumed proportion.
_PINCH_MEAN = np.array([0.0, 0.0, 0.003])
_BETWEEN_HANDS = np.array([0.035, 0.035, 0.012])
_BETWEEN_PINCHES = np.array([0.023, 0.023, 0.008])
_LEFT_AFTER_RELEASE = np.array([0.009, 0.009, 0.003])
_PINCH_LIMITS = np.array([(-0.08, -0.08, -0.02), (0.08, 0.08, 0.03)])

_FIST_ERROR = 0.02  # of the log scale
_TWIST_ERROR = 0.03 / math.radians(45)  # of the log scale, for each radian
_GAIN_ERROR = 0.015  # of the motion
_GAIN_MEMORY = 2.0  # s; assumed. The gain changes, so a round trip leaves some drift
_FRAME_NOISE = np.array([0.002, 0.002, 0.001])


class FlowModel:
    """Sums one hand's motion as the tracker's flow would."""

    def __init__(self, random: np.random.Generator) -> None:
        self._random = random
        self._usual_pinch = random.normal(_PINCH_MEAN, _BETWEEN_HANDS)
        fist_sign, twist_sign = random.choice((-1.0, 1.0), size=2)
        self._usual_fist = np.append(self._usual_pinch[:2], fist_sign * _FIST_ERROR)
        self._per_twist = np.array([0.0, 0.0, twist_sign * _TWIST_ERROR])
        self._gain = Wander(3, _GAIN_MEMORY, random)
        self._closing, self._opening = self._draw_gesture_errors()
        self._last: tuple[Array, Posture] | None = None
        self._sum: Array = np.zeros(3)

    def measure(self, place: Array, palm: float, posture: Posture, seconds: float) -> Array:
        """Return the flow so far. The palm's true `place` and its size `palm` are in pixels."""
        last_place, last = self._last or (place, posture)
        self._last = place, posture
        closed = np.array([posture.pinch - last.pinch, posture.fist - last.fist])
        error = np.maximum(closed, 0) @ self._closing + np.minimum(closed, 0) @ self._opening
        error += self._per_twist * (posture.twist - last.twist)
        if posture.pinch == posture.fist == 0 and closed.any():
            self._closing, self._opening = self._draw_gesture_errors()
        units = np.array([palm, palm, 1.0])
        gain = 1 + _GAIN_ERROR * self._gain.advance(seconds)
        self._sum += gain * (place - last_place) + units * error
        # Frames are aligned with a key patch, so their noise does not add up.
        flow: Array = self._sum + units * self._random.normal(0.0, _FRAME_NOISE)
        return flow

    def _draw_gesture_errors(self) -> tuple[Array, Array]:
        """Return what the next closing adds and its release takes back: rows for pinch and fist."""
        closing = self._random.normal([self._usual_pinch, self._usual_fist], _BETWEEN_PINCHES)
        closing[0] = np.clip(closing[0], *_PINCH_LIMITS)
        return closing, self._random.normal(closing, _LEFT_AFTER_RELEASE)
