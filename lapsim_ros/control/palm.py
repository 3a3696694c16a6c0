"""Where the palm really is, whatever the fingers do.

The landmarks give the palm's place plus a bias that depends on the hand's shape: a pinch shrinks
the palm by up to a tenth, a fist by a third. Calibration measures the bias of one pinch. The rest
can change only while the shape does, so apparent motion is then put down to the bias, unless the
hand was moving already or the pixels confirm it. A hand that keeps its shape is followed exactly.

A place is (x, y, log scale), with x and y from the picture's centre in image heights. Constants
of three values are for these axes, with x and y in palm sizes.
"""

import math

import numpy as np

from lapsim_ros.control.filters import blend, clamp
from lapsim_ros.signals.basics import Point
from lapsim_ros.signals.calibration import HandCalibration
from lapsim_ros.signals.hands import NO_FLOW
from lapsim_ros.vision.features import WRIST, Features
from lapsim_ros.vision.flexion import STRAIGHT_ANGLES, Array

_LONGEST_GAP = 0.25  # s; after a longer one, the hand may be anywhere
_PINCH_ONSET = 0.25  # of the calibrated closure; a hand that merely relaxes does not shrink

# A resting hand sways and its landmarks shake. Within this play the place only creeps.
_PLAY = np.array([0.02, 0.02, 0.01])
_CREEP_TAU = 0.6  # s

# With flow the play is wider, and is taken up as soon as the pixels move the same way.
_PLAY_WITH_FLOW = np.array([0.025, 0.025, 0.1])
_PLAY_IN_MOTION = np.array([0.012, 0.012, 0.003])
_CATCH_UP = 4.0  # times the pixels' speed

# Recent flow counts as motion once it exceeds its error, and fully at twice that.
_FLOW_MEMORY = 0.2  # s
_FLOW_NOISE = np.array([0.02, 0.02, 0.01])
_ZOOM_PER_SHIFT = 0.06  # error of the log scale for each palm size sideways

_OUTLINE = [4, 8, 12, 16, 20, 5, 17]  # fingertips, and the knuckles that show a twist
_SHAPE_PLAY = 0.12  # palm sizes that a landmark may wander before the shape counts as changed
_SHAPE_MEMORY = 1.0  # s
_UNREST_TAU = 0.15  # s; the tracker takes several frames to settle on a new shape

# For each palm size that the shape changes by.
_BIAS_SLOPE = np.array([0.2, 0.2, 0.5])
_FLOW_ERROR_SLOPE = np.array([0.02, 0.02, 0.04])
_FLOW_ERROR_EDGE_ON = np.array([1.0, 1.0, 2.0])

# The largest bias of the calibrated open hand, and what bent fingers and a tilted palm add.
_OPEN_BIAS = np.array([0.02, 0.02, 0.03])
_BIAS_PER_RADIAN = np.array([0.04, 0.04, 0.3])
_BIAS_EDGE_ON = np.array([0.1, 0.1, 0.18])
_OPEN_BEND = 0.15  # rad within which a hand has its calibrated shape, and so no bias
_OPEN_TAU, _RELAXED_TAU = 0.2, 10.0  # s to forget the bias in that shape, and in other open ones


class PalmEstimator:
    """Follows one calibrated hand."""

    def __init__(self, home: HandCalibration) -> None:
        self._home = home
        self._pinch_shift = np.array([home.pinch_shift_x, home.pinch_shift_y, home.pinch_log_scale])
        self._bias = np.zeros(3)
        self._place: Array = np.zeros(3)
        self._shape = np.zeros((len(_OUTLINE), 3))
        self._unrest = 0.0  # palm sizes by which the shape has changed lately
        self._flow = NO_FLOW
        self._flowed = np.zeros(3)  # how far the pixels have moved lately

    def update(self, hand: Features, dt: float, grip: float) -> Array:
        """Return the place, `dt` seconds after the last frame. `grip` is 1 for a shut jaw."""
        home = self._home
        closure = (home.pinch_open - hand.gap) / (home.pinch_open - home.pinch_closed)
        pinch = clamp((closure - _PINCH_ONSET) / (1 - _PINCH_ONSET))
        units = np.array([hand.scale, hand.scale, 1.0])
        x, y = hand.center - 0.5
        seen = np.array([x * hand.aspect, y, math.log(hand.scale)])
        seen -= pinch * self._pinch_shift * units
        if dt > _LONGEST_GAP:
            self._shape, self._unrest, self._flow = _outline(hand), 0.0, NO_FLOW
            self._limit_bias(hand, dt, pinch, grip)
            return self._move_to(seen - self._bias * units)

        change = self._shape_change(hand, dt)
        fading = blend(dt, _UNREST_TAU)
        self._unrest += change - fading * self._unrest
        offset = (seen - self._place) / units
        allowance = _BIAS_SLOPE * (change + fading * self._unrest) / 2
        step, speed, play = self._heed_pixels(hand, units, dt)
        surprise = offset - self._bias
        self._bias += _within(surprise - _agreed(surprise, step), allowance)
        self._limit_bias(hand, dt, pinch, grip)

        slack = _within(offset - self._bias, play) * (1 - blend(dt, _CREEP_TAU))
        slack -= _agreed(slack - _within(slack, _PLAY_IN_MOTION), _CATCH_UP * speed * dt)
        return self._move_to(seen - (self._bias + slack) * units)

    def _move_to(self, place: Array) -> Array:
        self._place = place
        return place

    def _shape_change(self, hand: Features, dt: float) -> float:
        """Drag the remembered shape along, and return how far it had to move, in palm sizes."""
        offsets = _outline(hand) - self._shape
        distance = math.sqrt((offsets * offsets).sum(axis=1).max())
        excess = max(0.0, distance - _SHAPE_PLAY)
        self._shape += offsets * max(excess / max(distance, _SHAPE_PLAY), blend(dt, _SHAPE_MEMORY))
        return excess

    def _heed_pixels(self, hand: Features, units: Array, dt: float) -> tuple[Array, Array, Array]:
        """Return the step and the speed that the pixels vouch for, and the landmarks' play."""
        flow, last = hand.flow, self._flow
        self._flow = flow
        if not flow.track or flow.track != last.track:
            self._flowed = np.zeros(3)
            return np.zeros(3), np.zeros(3), _PLAY
        step = np.array([flow.x - last.x, flow.y - last.y, flow.log_scale - last.log_scale]) / units
        self._flowed += step - blend(dt, _FLOW_MEMORY) * self._flowed
        # Skin stretches as fingers move and foreshortens as it turns, which misleads the pixels.
        error = _FLOW_NOISE + _FLOW_ERROR_SLOPE * self._unrest
        error += _FLOW_ERROR_EDGE_ON * _tilt(hand.long_axis, hand.cross_axis) * self._unrest
        # A still background slides past the wrist's edge, which looks a little like a zoom.
        error[2] += _ZOOM_PER_SHIFT * math.hypot(*self._flowed[:2])
        moving = np.clip(np.abs(self._flowed) / error - 1, 0.0, 1.0)
        return moving * step, moving * self._flowed / _FLOW_MEMORY, _PLAY_WITH_FLOW

    def _limit_bias(self, hand: Features, dt: float, pinch: float, grip: float) -> None:
        """Keep errors from adding up: an open hand has no bias, and a bent one only so much."""
        home = self._home
        bend = float(np.abs(hand.angles - (home.straight_angles or STRAIGHT_ANGLES)).max())
        tilt = abs(_tilt(hand.long_axis, hand.cross_axis) - _tilt(home.long_axis, home.cross_axis))
        # Straight fingers can touch too, and then the calibrated shrink itself is the error.
        fingers = _BIAS_PER_RADIAN * bend
        fingers[2] = max(fingers[2], pinch * abs(home.pinch_log_scale))
        self._bias = _within(self._bias, _OPEN_BIAS + fingers + _BIAS_EDGE_ON * tilt)
        familiar = clamp(2 - (bend + tilt) / _OPEN_BEND)
        rate = (1 - grip) * (familiar / _OPEN_TAU + 1 / _RELAXED_TAU)
        self._bias *= math.exp(-rate * min(dt, _LONGEST_GAP))


def _tilt(long_axis: Array | Point, cross_axis: Array | Point) -> float:
    """Return the squared sine of the palm's angle to the picture: 0 face on, and 1 edge on."""
    return float(long_axis[2] ** 2 + cross_axis[2] ** 2)


def _agreed(first: Array, second: Array) -> Array:
    """Return the smaller of two motions on each axis, or zero where they are opposed."""
    return np.minimum(np.maximum(first, np.minimum(second, 0.0)), np.maximum(second, 0.0))


def _within(values: Array, limits: Array) -> Array:
    return np.minimum(np.maximum(values, -limits), limits)


def _outline(hand: Features) -> Array:
    """Return the outline from the wrist in palm sizes, turned upright in the picture's plane."""
    x, y = hand.long_axis[:2] / max(math.hypot(*hand.long_axis[:2]), 1e-6)
    upright = np.array([[y, x, 0.0], [-x, y, 0.0], [0.0, 0.0, 1.0]])
    outline: Array = (hand.points[_OUTLINE] - hand.points[WRIST]) @ upright / hand.scale
    return outline
