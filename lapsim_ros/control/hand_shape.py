"""How much a hand's shape is changing, which tells how far each cue to its place may be wrong."""

import math
from typing import NamedTuple

import numpy as np

from lapsim_ros.control.filters import blend
from lapsim_ros.vision.features import KNUCKLES, WRIST, Features
from lapsim_ros.vision.flexion import Array

_OUTLINE = [4, 8, 12, 16, 20, 5, 17]  # fingertips, and the knuckles that show a twist
_OUTLINE_DEADBAND = 0.12  # palm sizes; a still hand's landmarks wander by less
_OUTER_TIPS = [16, 20]
_WIDTH_WEIGHT = 2.0  # a palm that turns edge on then counts like a finger that curls
_POSTURE_DEADBAND = 0.3  # palm lengths; a pinch changes the posture by less
_POSTURE_TAU = 0.08  # s; the network may misread a blurred frame or two
_SETTLING_TAU = 1.0  # s in which a change within the deadband is forgotten
_SETTLING = 0.15  # s; the tracker takes several frames to settle on a new shape
_INITIAL_CHANGE = 0.3  # palm sizes; it has to settle on a new hand too


class Change(NamedTuple):
    """How far something has moved."""

    now: float  # this frame's share
    lately: float  # over the last few frames


class ShapeChange(NamedTuple):
    """The change of a hand's shape. A pinch moves the outline; a fist or a turn moves both."""

    outline: Change  # palm sizes by which a fingertip or a knuckle moved against the wrist
    posture: Change  # palm lengths by which the ring or little finger, or the palm's width, did


class ShapeMeter:
    """Measures how far a hand's shape is from the one that it last settled in."""

    def __init__(self, hand: Features) -> None:
        self._outline = _ChangeMeter(_outline(hand), _OUTLINE_DEADBAND, _INITIAL_CHANGE)
        self._smoothed = _posture(hand)
        self._posture = _ChangeMeter(_posture(hand), _POSTURE_DEADBAND)

    def update(self, hand: Features, dt: float) -> ShapeChange:
        """Take a frame, `dt` seconds after the last."""
        self._smoothed += blend(dt, _POSTURE_TAU) * (_posture(hand) - self._smoothed)
        return ShapeChange(
            self._outline.update(_outline(hand), dt), self._posture.update(self._smoothed, dt)
        )


class _ChangeMeter:
    """Measures how far the furthest of some points (n, d) moves beyond a deadband."""

    def __init__(self, points: Array, deadband: float, lately: float = 0.0) -> None:
        self._settled = points
        self._deadband = deadband
        self._lately = lately

    def update(self, points: Array, dt: float) -> Change:
        offsets = points - self._settled
        distance = math.sqrt((offsets * offsets).sum(axis=1).max())
        change = max(0.0, distance - self._deadband)
        self._settled += offsets * max(
            change / max(distance, self._deadband), blend(dt, _SETTLING_TAU)
        )
        fading = blend(dt, _SETTLING)
        self._lately += change - fading * self._lately
        return Change((change + fading * self._lately) / 2, self._lately)


def _outline(hand: Features) -> Array:
    """Return the outline from the wrist in palm sizes, turned upright in the picture's plane."""
    x, y = hand.long_axis[:2] / max(math.hypot(*hand.long_axis[:2]), 1e-6)
    upright = np.array([[y, x, 0.0], [-x, y, 0.0], [0.0, 0.0, 1.0]])
    outline: Array = (hand.points[_OUTLINE] - hand.points[WRIST]) @ upright / hand.scale
    return outline


def _posture(hand: Features) -> Array:
    """Return the palm's width and the outer fingers' reach in the picture, in palm lengths.

    The landmarks' depth is left out, since it leaps in the middle of a pinch.
    """
    flat = (hand.points[:, :2] - hand.points[WRIST, :2]) @ (1, 1j)
    upright = flat / (flat[KNUCKLES].sum() / len(KNUCKLES) or 1.0)
    width = (upright[5] - upright[17]).imag
    return np.array([_WIDTH_WEIGHT * width, *upright[_OUTER_TIPS].real])[:, None]
