"""The palm's place from two cues, each of which makes up for the other.

The pixels measure motion with little noise and no delay, but they drift. The landmarks never
drift, but they shake and have a bias. So the pixels carry the place, and a Kalman filter on each
axis shares what the landmarks still disagree by between the place and their bias.

The axes are x and y in palm sizes, and the log scale. Variances are in units of the landmarks'
noise density, which makes them rates: a doubt of 2 corrects the place in about half a second.
"""

from typing import NamedTuple

import numpy as np

from lapsim_ros.control.filters import agreed, blend, within
from lapsim_ros.vision.flexion import Array

# Recent flow counts as motion once it exceeds its error, and fully at twice that.
_FLOW_MEMORY = 0.2  # s
_FLOW_NOISE = np.array([0.02, 0.02, 0.01])
_LARGEST_STEP = np.ones(3)

# Skin stretches as fingers move and foreshortens as it turns, which misleads the pixels.
# These are for each palm size that the shape changes by.
_FLOW_ERROR_SLOPE = np.array([0.02, 0.02, 0.04])
_STRETCH_SLOPE = 0.15
_EDGE_ON_SLOPE = np.array([1.0, 1.0, 2.0])

_FIRST_DOUBT, _FIRST_BIAS_DOUBT = 10.0, 100.0
_RESTING_TAU = 5.0  # s over which the landmarks of a resting hand are averaged
_DOUBT_PER_STEP = 0.5
_DOUBT_PER_CHANGE, _BIAS_DOUBT_PER_CHANGE = 1.0, 100.0
_DOUBT_PER_LOST_BIAS = 50.0  # a bias that cannot be was an error of the place

# Landmarks that disagree for long, or by much, are right: the pixels may be on the background.
_DISPUTE_TAU = 0.3  # s
_USUAL_DISPUTE = np.array([0.02, 0.02, 0.02])
_DOUBT_PER_DISPUTE = 10.0  # each second
_LARGEST_DISPUTE = np.array([0.06, 0.06, 0.1])

# A resting hand sways. Within this play the place only creeps; a clear move takes it up.
_PLAY = np.array([0.025, 0.025, 0.012])
_PLAY_PER_UNREST = 0.1
_PLAY_IN_MOTION = 0.2  # of that at rest
_CLEAR_MOVE = 2 * _FLOW_NOISE
_CREEP_TAU = 0.6  # s
_RELEASE_PLAY = 0.02  # of the log scale; a pinched palm widens just before the fingers part


class Shape(NamedTuple):
    """What the fingers and the wrist are doing in one frame."""

    change: float  # palm sizes, this frame's share
    unrest: float  # palm sizes, lately
    tilt: float  # 0 face on, and 1 edge on
    pinch: float  # 0..1


class FlowFusion:
    """Follows one unbroken track of flow. For each frame, call `predict` and then `correct`.

    Both take `offset`: from the place last given to the landmarks, less their bias.
    """

    def __init__(self) -> None:
        self._slack = np.zeros(3)  # from the place last given to the best estimate
        self._flowed = np.zeros(3)  # how far the pixels have moved lately
        self._moving = np.zeros(3)  # 0..1
        self._dispute = np.zeros(3)
        # At first only the sum of place and bias is known.
        self._doubt = np.full(3, _FIRST_DOUBT + _FIRST_BIAS_DOUBT)
        self._bias_doubt = np.full(3, _FIRST_BIAS_DOUBT)
        self._covariance = -self._bias_doubt

    def predict(self, step: Array, offset: Array, shape: Shape, dt: float) -> Array:
        """Move the estimate by the pixels' step, and return the offset that this explains."""
        step = within(step, _LARGEST_STEP)
        self._flowed += step - blend(dt, _FLOW_MEMORY) * self._flowed
        edge_on = _EDGE_ON_SLOPE * shape.tilt
        self._moving = self._flow_above(_FLOW_NOISE + (_FLOW_ERROR_SLOPE + edge_on) * shape.unrest)
        slack = self._slack + step
        unconfirmed = slack - self._moving * agreed(slack, offset)
        self._slack = slack - within(unconfirmed, (_STRETCH_SLOPE + edge_on) * shape.change)
        self._doubt += dt / _RESTING_TAU**2 + _DOUBT_PER_CHANGE * shape.change
        self._doubt += _DOUBT_PER_STEP * self._moving * np.abs(step)
        self._bias_doubt += _BIAS_DOUBT_PER_CHANGE * shape.change
        return self._slack.copy()

    def forget_bias(self, lost: Array, kept: float) -> None:
        """Note that the bias was cut by `lost`, and that it faded to a fraction `kept`."""
        self._doubt += _DOUBT_PER_LOST_BIAS * np.abs(lost)
        self._bias_doubt *= kept * kept
        self._covariance *= kept

    def correct(self, offset: Array, shape: Shape, dt: float) -> tuple[Array, Array]:
        """Weigh the landmarks in, and return how far to move the place and the bias."""
        surprise = within(offset - self._slack, _LARGEST_DISPUTE)
        self._dispute += blend(dt, _DISPUTE_TAU) * (surprise - self._dispute)
        excess = np.maximum(np.abs(self._dispute) / _USUAL_DISPUTE - 1, 0.0)
        self._doubt += _DOUBT_PER_DISPUTE * excess * dt

        of_place, of_bias = self._doubt + self._covariance, self._bias_doubt + self._covariance
        total = of_place + of_bias + 1 / dt
        self._doubt -= of_place * of_place / total
        self._covariance -= of_place * of_bias / total
        self._bias_doubt -= of_bias * of_bias / total

        estimate = offset - surprise * (1 - of_place / total)
        self._slack = within(estimate, self._play(estimate, shape)) * (1 - blend(dt, _CREEP_TAU))
        return estimate - self._slack, surprise * of_bias / total

    def _play(self, slack: Array, shape: Shape) -> Array:
        play: Array = _PLAY.copy()
        if slack[2] > 0:
            play[2] += _RELEASE_PLAY * shape.pinch
        play *= 1 - (1 - _PLAY_IN_MOTION) * self._flow_above(_CLEAR_MOVE)
        play += _PLAY_PER_UNREST * shape.unrest * (1 - self._moving)
        return play

    def _flow_above(self, error: Array) -> Array:
        return np.minimum(np.maximum(np.abs(self._flowed) / error - 1, 0.0), 1.0)
