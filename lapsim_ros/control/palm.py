"""Where the palm is in space, whatever the fingers do."""

import math
from typing import NamedTuple

import numpy as np

from lapsim_ros.control.filters import clamp
from lapsim_ros.control.hand_shape import ShapeMeter
from lapsim_ros.control.palm_axis import Axis, Errors
from lapsim_ros.core.types.calibration import HandCalibration
from lapsim_ros.core.types.hands import Flow
from lapsim_ros.vision.features import Features
from lapsim_ros.vision.flexion import STRAIGHT_ANGLES

# Measured on footage of seven people. Sideways is in palm sizes, and depth in the log of the scale.
_SIDEWAYS = Errors(
    sway=0.028,
    flow_per_outline=0.06,
    flow_per_posture=0.25,
    landmarks_per_outline=0.2,
    landmark_noise=0.02,
    landmark_tau=0.1,
    tolerance=0.01,
    open_bias=0.3,
    gross_error=0.15,
)
_DEPTH = Errors(
    sway=0.015,
    flow_per_outline=0.012,
    flow_per_posture=0.15,
    landmarks_per_outline=0.5,
    landmark_noise=0.04,
    landmark_tau=0.4,
    tolerance=0.01,
    open_bias=0.12,
    gross_error=0.08,
)
_PALMS_PER_DEPTH = 4.0  # about as the default gains weigh them at the tip

# A hand was away if it went unseen for long, or for a short time and is now elsewhere. One that
# merely turned over is not, and its landmarks would then make the tool jump.
_SHORT_GAP, _LONG_GAP = 0.25, 0.8  # s
_JUMP_DISTANCE = 0.5  # palm sizes
_SAME_SHAPE = 0.2  # change of outline within which the landmarks keep the bias that they left with

_LARGEST_FLOW = 1.0  # image heights or log scale between frames; more is another tracker's fault
_PINCH_ONSET = 0.25  # of the calibrated closure; a hand that merely relaxes does not shrink
_OPENNESS_SCALE = 0.5  # difference from the calibrated open hand at which it counts a third as open


class Place(NamedTuple):
    """A palm's centre, to the right of and below the picture's middle, and its apparent size."""

    x: float
    y: float
    log_scale: float


class PalmEstimator:
    """Estimates one calibrated palm's position, with an `Axis` for each coordinate."""

    def __init__(self, home: HandCalibration, hand: Features) -> None:
        """Start from where the landmarks of a first frame put the hand."""
        self._home = home
        self._shape = ShapeMeter(hand)
        self._flow = hand.flow
        self._seen = seen = self._by_landmarks(hand)
        self._x = Axis(_SIDEWAYS, seen.x / math.exp(seen.log_scale))
        self._y = Axis(_SIDEWAYS, seen.y / math.exp(seen.log_scale))
        self._depth = Axis(_DEPTH, seen.log_scale)

    @property
    def place(self) -> Place:
        """The place that a tool should follow, with x and y in palm sizes."""
        return Place(self._x.place, self._y.place, self._depth.place)

    def update(self, hand: Features, dt: float) -> None:
        """Take a frame, `dt` seconds after the last."""
        change = self._shape.update(hand, dt)
        last_flow, self._flow = self._flow, hand.flow
        last_seen, self._seen = self._seen, self._by_landmarks(hand)
        flow, seen = self._flow, self._seen
        shift = math.hypot(seen.x - last_seen.x, seen.y - last_seen.y) / hand.scale
        if dt > _LONG_GAP or (dt > _SHORT_GAP and shift > _JUMP_DISTANCE):
            self._restart(seen, math.exp(-((change.outline.lately / _SAME_SHAPE) ** 2)))
            return

        has_flow = _continues(flow, last_flow)
        depth, last_scale = self._depth, math.exp(self._depth.estimate)
        zoom = flow.log_scale - last_flow.log_scale if has_flow else None
        depth.follow(seen.log_scale - last_seen.log_scale, zoom, change, dt)
        scale = math.exp(depth.estimate)
        for axis, by_landmarks, by_flow in (
            (self._x, seen.x - last_seen.x, flow.x - last_flow.x),
            (self._y, seen.y - last_seen.y, flow.y - last_flow.y),
        ):
            # A hand that comes straight at the camera moves outwards in the picture.
            outwards = axis.estimate * (scale - last_scale)
            step = (by_flow - outwards) / scale if has_flow else None
            axis.follow((by_landmarks - outwards) / scale, step, change, dt)

        travel = math.hypot(self._x.travel, self._y.travel, _PALMS_PER_DEPTH * depth.travel)
        openness = self._openness(hand, change.outline.lately)
        depth.recentre(seen.log_scale, openness, travel / _PALMS_PER_DEPTH, dt)
        self._x.recentre(seen.x / scale, openness, travel, dt)
        self._y.recentre(seen.y / scale, openness, travel, dt)

    def _restart(self, seen: Place, likeness: float) -> None:
        self._depth.restart(seen.log_scale, likeness)
        scale = math.exp(self._depth.estimate)
        self._x.restart(seen.x / scale, likeness)
        self._y.restart(seen.y / scale, likeness)

    def _by_landmarks(self, hand: Features) -> Place:
        """Return the landmarks' place in image heights, less what a pinch did in calibration."""
        home, pinch = self._home, self._pinch(hand)
        x, y = (hand.center - 0.5).tolist()
        return Place(
            x * hand.aspect - pinch * home.pinch_shift_x * hand.scale,
            y - pinch * home.pinch_shift_y * hand.scale,
            math.log(hand.scale) - pinch * home.pinch_log_scale,
        )

    def _pinch(self, hand: Features) -> float:
        home = self._home
        closure = (home.pinch_open - hand.gap) / (home.pinch_open - home.pinch_closed)
        return clamp((closure - _PINCH_ONSET) / (1 - _PINCH_ONSET))

    def _openness(self, hand: Features, unrest: float) -> float:
        """Return how nearly the hand has settled in its calibrated open shape, 0..1."""
        home = self._home
        bend = float(np.abs(hand.angles - (home.straight_angles or STRAIGHT_ANGLES)).max())
        tilt = math.hypot(
            hand.long_axis[2] - home.long_axis.z, hand.cross_axis[2] - home.cross_axis.z
        )
        difference = math.hypot(bend, tilt, self._pinch(hand), 2 * unrest)
        return math.exp(-((difference / _OPENNESS_SCALE) ** 2))


def _continues(flow: Flow, last: Flow) -> bool:
    """Tell whether the difference between two readings of the flow is the hand's motion."""
    step = math.hypot(flow.x - last.x, flow.y - last.y, flow.log_scale - last.log_scale)
    return bool(flow.track) and flow.track == last.track and step < _LARGEST_FLOW
