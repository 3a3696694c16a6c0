"""Where the palm really is, whatever the fingers do."""

import math

import numpy as np

from lapsim_ros.control.filters import clamp
from lapsim_ros.signals.calibration import HandCalibration
from lapsim_ros.vision.features import Features
from lapsim_ros.vision.flexion import Array


class PalmEstimator:
    """Removes the shift that calibration saw a pinch cause."""

    def __init__(self, home: HandCalibration) -> None:
        self._home = home

    def update(self, hand: Features, dt: float) -> Array:  # noqa: ARG002
        """Return x and y from the picture's centre, in image heights, and the log of the scale."""
        home = self._home
        closure = clamp((home.pinch_open - hand.gap) / (home.pinch_open - home.pinch_closed))
        x, y = (hand.center - 0.5) * (hand.aspect, 1.0)
        shift = (home.pinch_shift_x * hand.scale, home.pinch_shift_y * hand.scale)
        return np.array([x, y, math.log(hand.scale)]) - closure * np.array(
            [*shift, home.pinch_log_scale]
        )
