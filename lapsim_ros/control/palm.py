"""Where the palm really is, whatever the fingers do.

The landmarks give the palm's place plus a bias that depends on the hand's shape: a pinch shrinks
the palm by up to a tenth, a fist by a third. Calibration measures the bias of one pinch. The rest
can change only while the shape does, so apparent motion is then put down to the bias, unless the
pixels confirm it (see `fusion`). A hand that keeps its shape is followed exactly.

A place is (x, y, log scale), with x and y from the picture's centre in image heights. Constants
of three values are for these axes, with x and y in palm sizes.
"""

import math

import numpy as np

from lapsim_ros.control.filters import blend, clamp, within
from lapsim_ros.control.fusion import FlowFusion, Shape
from lapsim_ros.signals.basics import Point
from lapsim_ros.signals.calibration import HandCalibration
from lapsim_ros.signals.hands import NO_FLOW
from lapsim_ros.vision.features import WRIST, Features
from lapsim_ros.vision.flexion import STRAIGHT_ANGLES, Array

_LONGEST_GAP = 0.25  # s; after a longer one, the hand may be anywhere
_PINCH_ONSET = 0.25  # of the calibrated closure; a hand that merely relaxes does not shrink

# A resting hand sways and its landmarks shake. With no flow, the place only creeps in this play.
_PLAY = np.array([0.02, 0.02, 0.01])
_CREEP_TAU = 0.6  # s

_OUTLINE = [4, 8, 12, 16, 20, 5, 17]  # fingertips, and the knuckles that show a twist
_SHAPE_PLAY = 0.12  # palm sizes that a landmark may wander before the shape counts as changed
_SHAPE_MEMORY = 1.0  # s
_UNREST_TAU = 0.15  # s; the tracker takes several frames to settle on a new shape

_BIAS_SLOPE = np.array([0.2, 0.2, 0.5])  # for each palm size that the shape changes by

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
        self._fusion: FlowFusion | None = None

    def update(self, hand: Features, dt: float, grip: float) -> Array:
        """Return the place, `dt` seconds after the last frame. `grip` is 1 for a shut jaw."""
        home = self._home
        closure = (home.pinch_open - hand.gap) / (home.pinch_open - home.pinch_closed)
        pinch = clamp((closure - _PINCH_ONSET) / (1 - _PINCH_ONSET))
        units = np.array([hand.scale, hand.scale, 1.0])
        x, y = hand.center - 0.5
        seen = np.array([x * hand.aspect, y, math.log(hand.scale)])
        seen -= pinch * self._pinch_shift * units
        flow, last = hand.flow, self._flow
        self._flow = flow
        if dt > _LONGEST_GAP:
            self._shape, self._unrest, self._fusion = _outline(hand), 0.0, None
            self._limit_bias(hand, dt, pinch, grip)
            return self._move_to(seen - self._bias * units)

        change = self._shape_change(hand, dt)
        fading = blend(dt, _UNREST_TAU)
        self._unrest += change - fading * self._unrest
        tilt = _tilt(hand.long_axis, hand.cross_axis)
        shape = Shape((change + fading * self._unrest) / 2, self._unrest, tilt, pinch)
        offset = (seen - self._place) / units
        if not flow.track or flow.track != last.track:
            self._fusion = None
            self._bias += within(offset - self._bias, _BIAS_SLOPE * shape.change)
            self._limit_bias(hand, dt, pinch, grip)
            slack = within(offset - self._bias, _PLAY) * (1 - blend(dt, _CREEP_TAU))
            return self._move_to(seen - (self._bias + slack) * units)

        fusion = self._fusion = self._fusion or FlowFusion()
        step = np.array([flow.x - last.x, flow.y - last.y, flow.log_scale - last.log_scale]) / units
        explained = fusion.predict(step, offset - self._bias, shape, dt)
        self._bias += within(offset - self._bias - explained, _BIAS_SLOPE * shape.change)
        unlimited = self._bias.copy()
        kept = self._limit_bias(hand, dt, pinch, grip)
        fusion.forget_bias(unlimited - self._bias, kept)
        move, more_bias = fusion.correct(offset - self._bias, shape, dt)
        self._bias += more_bias
        return self._move_to(self._place + move * units)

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

    def _limit_bias(self, hand: Features, dt: float, pinch: float, grip: float) -> float:
        """Keep errors from adding up: an open hand has no bias, and a bent one only so much.

        Return the fraction that the bias has faded to.
        """
        home = self._home
        bend = float(np.abs(hand.angles - (home.straight_angles or STRAIGHT_ANGLES)).max())
        tilt = abs(_tilt(hand.long_axis, hand.cross_axis) - _tilt(home.long_axis, home.cross_axis))
        # Straight fingers can touch too, and then the calibrated shrink itself is the error.
        fingers = _BIAS_PER_RADIAN * bend
        fingers[2] = max(fingers[2], pinch * abs(home.pinch_log_scale))
        self._bias = within(self._bias, _OPEN_BIAS + fingers + _BIAS_EDGE_ON * tilt)
        familiar = clamp(2 - (bend + tilt) / _OPEN_BEND)
        rate = (1 - grip) * (familiar / _OPEN_TAU + 1 / _RELAXED_TAU)
        kept = math.exp(-rate * min(dt, _LONGEST_GAP))
        self._bias *= kept
        return kept


def _tilt(long_axis: Array | Point, cross_axis: Array | Point) -> float:
    """Return the squared sine of the palm's angle to the picture: 0 face on, and 1 edge on."""
    return float(long_axis[2] ** 2 + cross_axis[2] ** 2)


def _outline(hand: Features) -> Array:
    """Return the outline from the wrist in palm sizes, turned upright in the picture's plane."""
    x, y = hand.long_axis[:2] / max(math.hypot(*hand.long_axis[:2]), 1e-6)
    upright = np.array([[y, x, 0.0], [-x, y, 0.0], [0.0, 0.0, 1.0]])
    outline: Array = (hand.points[_OUTLINE] - hand.points[WRIST]) @ upright / hand.scale
    return outline
