"""An articulated hand: a rigid palm and five digits of three bones each.

Lengths are in palm sizes, the median of the palm's seven spans. The hand's own frame has its origin
at the palm's centre, x towards the thumb, y towards the fingers and z out of the palm, so left and
right hands share it. The proportions follow MediaPipe's landmarks of a real hand.
"""

import functools
from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

Array = NDArray[np.float64]

# Shares of the wrist and the four knuckles in the palm's centre.
PALM_WEIGHTS = {0: 0.4, 5: 0.15, 9: 0.15, 13: 0.15, 17: 0.15}

# Thumb first. Where each digit leaves the palm, measured from the wrist; then its bones.
_ROOTS = np.array(
    [
        (0.33, 0.24, 0.18),
        (0.37, 1.03, 0.02),
        (0.11, 1.09, -0.02),
        (-0.13, 1.05, -0.02),
        (-0.35, 0.93, 0.02),
    ]
)
_BONES = np.array(
    [
        (0.43, 0.35, 0.27),
        (0.38, 0.24, 0.20),
        (0.45, 0.27, 0.22),
        (0.42, 0.27, 0.23),
        (0.34, 0.22, 0.20),
    ]
)
_CENTRE = PALM_WEIGHTS[5] * _ROOTS[1:].sum(axis=0)

# For each digit, in degrees: spread towards the thumb's side, lift out of the palm, and the bend
# of its three joints. Fingers bend out of the palm's plane; the thumb bends across it.
_OPEN = np.radians(
    [
        (43, 12, 0, 1, -20),
        (13, 0, 8, 7, 0),
        (-5, 0, 3, 8, 0),
        (-13, 0, 4, 5, 0),
        (-24, 0, 4, 0, 0),
    ]
)
_PINCH = np.radians(
    [
        (24, 24, 0, 14, 4),
        (30, 0, 42, 48, 26),
        (3, 0, 10, 6, 0),
        (-8, 0, 8, 3, 0),
        (-21, 0, 5, 0, 0),
    ]
)
_FIST = np.radians(
    [
        (20, 16, 0, 38, 45),
        (6, 0, 60, 100, 55),
        (2, 0, 60, 105, 55),
        (0, 0, 65, 105, 55),
        (-2, 0, 65, 100, 55),
    ]
)


class Posture(NamedTuple):
    """Where a hand is held, from HOME, and its shape. Left and right are mirror images."""

    inward: float = 0.0  # m towards the other hand
    up: float = 0.0  # m
    back: float = 0.0  # m away from the camera
    twist: float = 0.0  # rad about the forearm; positive turns the thumb away from the camera
    pinch: float = 0.0  # 0..1; at 1 thumb and index finger meet
    fist: float = 0.0  # 0..1


@functools.lru_cache(maxsize=64)
def skeleton(pinch: float = 0.0, fist: float = 0.0) -> Array:
    """Return the 21 joints in MediaPipe's order, shape (21, 3), in the hand's own frame."""
    angles = _OPEN + pinch * (1 - fist) * (_PINCH - _OPEN) + fist * (_FIST - _OPEN)
    bend = angles[:, 2:].cumsum(axis=1)
    heading, lift = angles[:, :1].repeat(3, axis=1), angles[:, 1:2].repeat(3, axis=1)
    heading[0] -= bend[0]
    lift[1:] += bend[1:]

    digits = np.empty((5, 4, 3))
    digits[:, 0] = _ROOTS
    flat = _BONES * np.cos(lift)
    digits[:, 1:, 0] = flat * np.sin(heading)
    digits[:, 1:, 1] = flat * np.cos(heading)
    digits[:, 1:, 2] = _BONES * np.sin(lift)
    joints: Array = np.vstack((np.zeros(3), digits.cumsum(axis=1).reshape(20, 3))) - _CENTRE
    joints.flags.writeable = False
    return joints
