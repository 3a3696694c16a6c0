"""What one hand's landmarks say of its pose, in the mirrored picture: x right, y down."""

import math
from dataclasses import dataclass

import numpy as np

from lapsim_ros.core.types.basics import Side
from lapsim_ros.core.types.hands import LANDMARK_COUNT, NO_FLOW, Flow, Hand, Hands
from lapsim_ros.vision.flexion import Array, finger_angles

WRIST, THUMB_TIP, INDEX_TIP = 0, 4, 8
KNUCKLES = [5, 9, 13, 17]
FINGERTIPS = [8, 12, 16, 20]
PALM = [WRIST, *KNUCKLES]

_CENTER_WEIGHTS = np.array([0.40, 0.15, 0.15, 0.15, 0.15])
_SPAN_STARTS = [0, 0, 0, 0, 5, 5, 9]
_SPAN_ENDS = [5, 9, 13, 17, 17, 13, 17]
_ACROSS_WEIGHTS = np.array([-1.5, -0.5, 0.5, 1.5]) / 5
_DEGENERATE = 1e-6  # image heights
_FARTHEST = 10.0  # picture sizes; no landmark of a visible hand lies further out
_REVERSED = -0.95  # cosine past which the swing between two axes is ambiguous


@dataclass(frozen=True, slots=True, kw_only=True, eq=False)
class Features:
    """One hand in one frame, unfiltered."""

    aspect: float  # the picture's width over its height
    points: Array  # (21, 3), in image heights
    center: Array  # (2,), 0..1 of the width and height
    scale: float  # palm size, in image heights
    long_axis: Array  # (3,), unit, from the wrist to the knuckles
    cross_axis: Array  # (3,), unit, from the index knuckle to the little one
    pinch: float  # thumb tip to index tip, in the picture's 0..1 axes
    gap: float  # the same in three dimensions, in palm sizes
    angles: Array  # (5,), each finger's mean interior angle in radians
    margins: Array  # (21,), from each landmark to the picture's edge, 0..0.5; negative outside
    flow: Flow  # mirrored too, with x in image heights

    @property
    def margin(self) -> float:
        """The margin of the outermost landmark."""
        return float(self.margins.min())


def features_by_side(hands: Hands) -> dict[Side, Features]:
    """Return the features of each hand that is there once, and is well formed."""
    if hands.image_width <= 0 or hands.image_height <= 0:
        return {}
    aspect = hands.image_width / hands.image_height
    found = {side: extract(hand, aspect) for side in Side if (hand := hands.of(side))}
    return {side: features for side, features in found.items() if features}


def extract(hand: Hand, aspect: float) -> Features | None:
    """Return the features of an unmirrored hand, or None if its landmarks make no palm."""
    landmarks = np.array(hand.landmarks, dtype=np.float64)
    if landmarks.shape != (LANDMARK_COUNT, 3) or not (np.abs(landmarks) < _FARTHEST).all():
        return None
    landmarks[:, 0] = 1.0 - landmarks[:, 0]
    points = landmarks * (aspect, 1.0, aspect)
    scale = palm_scale(points)
    knuckles = points[KNUCKLES]
    axes = orthonormal(knuckles.mean(axis=0) - points[WRIST], _ACROSS_WEIGHTS @ knuckles)
    if axes is None or scale <= _DEGENERATE:
        return None
    flat = landmarks[:, :2]
    clamped = np.clip(flat, 0.0, 1.0)
    return Features(
        aspect=aspect,
        points=points,
        center=palm_center(clamped),
        scale=scale,
        long_axis=axes[0],
        cross_axis=axes[1],
        pinch=math.dist(clamped[THUMB_TIP], clamped[INDEX_TIP]),
        gap=math.dist(points[THUMB_TIP], points[INDEX_TIP]) / scale,
        angles=finger_angles(points),
        margins=0.5 - np.abs(flat - 0.5).max(axis=1),
        flow=_mirrored(hand.flow, aspect),
    )


def palm_center(points: Array) -> Array:
    """Return the weighted mean of wrist and knuckles, of points (21, n)."""
    center: Array = _CENTER_WEIGHTS @ points[PALM]
    return center


def palm_scale(points: Array) -> float:
    """Return the median of seven spans across the palm, of aspect-corrected points (21, 3)."""
    spans = np.linalg.norm(points[_SPAN_STARTS] - points[_SPAN_ENDS], axis=1)
    return float(np.sort(spans)[len(spans) // 2])


def orthonormal(long: Array, across: Array) -> tuple[Array, Array] | None:
    """Return `long`, and the part of `across` square to it, as unit vectors if there are such."""
    length = math.hypot(*long)
    if length <= _DEGENERATE:
        return None
    long = long / length
    across = across - long * (long @ across)
    width = math.hypot(*across)
    return None if width <= _DEGENERATE else (long, across / width)


def twist(home_long: Array, home_cross: Array, hand: Features) -> float | None:
    """Return the palm's turn about its long axis since HOME, in radians, with its swing removed."""
    cosine = min(float(home_long @ hand.long_axis), 1.0)
    if cosine < _REVERSED:
        return None
    swing = _cross(home_long, hand.long_axis)
    tilt = _cross(swing, home_cross)
    carried = home_cross + tilt + _cross(swing, tilt) / (1.0 + cosine)
    return math.atan2(hand.long_axis @ _cross(carried, hand.cross_axis), carried @ hand.cross_axis)


def _cross(a: Array, b: Array) -> Array:
    # `np.cross` takes ten times as long on single vectors.
    return np.array(
        [a[1] * b[2] - a[2] * b[1], a[2] * b[0] - a[0] * b[2], a[0] * b[1] - a[1] * b[0]]
    )


def _mirrored(flow: Flow, aspect: float) -> Flow:
    if not all(abs(value) < 1e9 for value in (flow.x, flow.y, flow.log_scale, flow.quality)):
        return NO_FLOW
    return Flow(
        track=flow.track,
        x=-flow.x * aspect,
        y=flow.y,
        log_scale=flow.log_scale,
        quality=flow.quality,
    )
