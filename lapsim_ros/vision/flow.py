"""The palm's motion, measured on the pixels of the wrist and the heel of the hand.

MediaPipe's palm shrinks and shifts whenever a finger bends; this patch of skin hardly does. Each
frame's patch is aligned with the last one's. Points of the picture are complex numbers, x + iy in
pixels, so a similarity transform is one multiplication and one addition.
"""

import cmath
import itertools
import math
from dataclasses import replace
from typing import Any, NamedTuple

import cv2
import numpy as np
from numpy.typing import NDArray

from lapsim_ros.signals.basics import Side
from lapsim_ros.signals.hands import NO_FLOW, Flow, Hand, Hands
from lapsim_ros.vision.features import KNUCKLES, WRIST, palm_center, palm_scale

Pixels = NDArray[np.uint8]
Patch = NDArray[np.float32]

_RESOLUTION = 40  # patch pixels to a palm size
_WIDTH, _HEIGHT = 30, 52  # patch pixels; about as wide as a wrist, so little background gets in
_RAISE = -0.15  # palm sizes from the wrist to the patch's centre, towards the fingers
_SEARCH = 10  # patch pixels around where the landmarks expect the patch
_SMOOTHING = 0.8  # patch pixels
_SHADING = 3.0  # patch pixels; anything smoother is taken for light and shadow
_ITERATIONS = 5
_CONVERGED = 0.04  # patch pixels
_OUTLIER = 2.0  # median residuals at which a pixel counts half
_LEAST_QUALITY = 0.3  # correlation of the aligned patches
_LARGEST_STEP = 0.2  # of the log scale and the angle; more in one frame is a false match
_SMALLEST_PALM = 12.0  # px
_LONGEST_GAP = 0.25  # s

_WINDOW = np.sqrt(np.outer(np.hanning(_HEIGHT), np.hanning(_WIDTH)), dtype=np.float32).ravel()


class Placement(NamedTuple):
    """Where a patch lies: its point `p`, counted from its centre, is pixel `origin + axis * p`."""

    origin: complex
    axis: complex


class _Sighting(NamedTuple):
    stamp: float
    placement: Placement
    center: complex
    patch: Patch
    flow: Flow


class PalmFlow:
    """Fills in `Hand.flow` for successive frames."""

    def __init__(self) -> None:
        self._last: dict[Side, _Sighting] = {}
        self._tracks = itertools.count(1)

    def update(self, pixels: Pixels, hands: Hands) -> Hands:
        """Return `hands` with their flow. `pixels` is their unmirrored RGB picture."""
        last, self._last = self._last, {}
        followed = (self._follow(pixels, h, hands.stamp, last.get(h.side)) for h in hands.hands)
        return replace(hands, hands=tuple(followed))

    def _follow(self, pixels: Pixels, hand: Hand, stamp: float, last: _Sighting | None) -> Hand:
        height, width = pixels.shape[:2]
        points = np.array(hand.landmarks) * (width, height, width)
        placement = _place(points, width, height)
        if placement is None:
            return replace(hand, flow=NO_FLOW)
        surroundings = _sample(pixels, placement)
        match = None
        if last and 0 < stamp - last.stamp <= _LONGEST_GAP:
            match = _align(last.patch, surroundings, last.placement.axis / placement.axis)
        if last and match:
            found, quality = match
            origin = placement.origin + placement.axis * found.origin
            growth = placement.axis * found.axis / last.placement.axis
            shift = origin + abs(growth) * (last.center - last.placement.origin) - last.center
            flow = Flow(
                track=last.flow.track,
                x=last.flow.x + shift.real / width,
                y=last.flow.y + shift.imag / height,
                log_scale=last.flow.log_scale + math.log(abs(growth)),
                quality=quality,
            )
        else:
            flow = Flow(track=next(self._tracks))
        patch = surroundings[_SEARCH:-_SEARCH, _SEARCH:-_SEARCH]
        center = complex(*palm_center(points[:, :2]))
        self._last[hand.side] = _Sighting(stamp, placement, center, patch, flow)
        return replace(hand, flow=flow)


def _place(points: NDArray[np.float64], width: int, height: int) -> Placement | None:
    """Lay the patch over the wrist, upright along the hand, if that is in the picture."""
    wrist = complex(*points[WRIST, :2])
    upwards = complex(*points[KNUCKLES, :2].mean(axis=0)) - wrist
    scale = palm_scale(points)
    inside = 0 <= wrist.real < width and 0 <= wrist.imag < height
    if not (inside and _SMALLEST_PALM <= scale <= height and abs(upwards) > 0):
        return None
    axis = 1j * upwards / abs(upwards) * scale / _RESOLUTION
    return Placement(wrist + _RAISE * upwards, axis)


def _warp(
    picture: NDArray[Any],
    placement: Placement,
    width: int,
    height: int,
    interpolation: int = cv2.INTER_LINEAR,
) -> Patch:
    axis = placement.axis
    corner = placement.origin - axis * complex(width - 1, height - 1) / 2
    matrix = np.array([[axis.real, -axis.imag, corner.real], [axis.imag, axis.real, corner.imag]])
    flags = interpolation | cv2.WARP_INVERSE_MAP
    warped = cv2.warpAffine(picture, matrix, (width, height), None, flags, cv2.BORDER_REPLICATE)
    return np.asarray(warped, np.float32)


def _sample(pixels: Pixels, placement: Placement) -> Patch:
    """Return the skin's fine detail in and around a patch, whatever the light."""
    width, height = _WIDTH + 2 * _SEARCH, _HEIGHT + 2 * _SEARCH
    # Averaging finer samples keeps a large hand from aliasing, and lowers the noise.
    fine = min(math.ceil(abs(placement.axis) * 0.7), 4)
    colours = _warp(
        pixels, placement._replace(axis=placement.axis / fine), width * fine, height * fine
    )
    grey = cv2.resize(
        cv2.cvtColor(colours, cv2.COLOR_RGB2GRAY), (width, height), interpolation=cv2.INTER_AREA
    )
    brightness = np.log(cv2.GaussianBlur(grey, (0, 0), _SMOOTHING) + 8.0)
    return np.asarray(brightness - cv2.GaussianBlur(brightness, (0, 0), _SHADING), np.float32)


def _align(patch: Patch, surroundings: Patch, unchanged: complex) -> tuple[Placement, float] | None:
    """Find a patch in the next frame's surroundings, by robust Gauss-Newton steps from a search."""
    middle = complex(surroundings.shape[1] - 1, surroundings.shape[0] - 1) / 2
    turned = _warp(surroundings, Placement(middle, unchanged), *surroundings.shape[::-1])
    x, y = cv2.minMaxLoc(cv2.matchTemplate(turned, patch, cv2.TM_CCOEFF_NORMED))[3]
    origin, axis = unchanged * complex(x - _SEARCH, y - _SEARCH), unchanged
    jacobian = _jacobian(patch)
    for _ in range(_ITERATIONS):
        # Linear interpolation would blur this side alone, which reads as a steady shrinking.
        seen = _warp(
            surroundings, Placement(middle + origin, axis), _WIDTH, _HEIGHT, cv2.INTER_CUBIC
        )
        residuals = (seen - patch).ravel()
        squares = residuals * residuals
        typical = np.partition(squares, len(squares) // 2)[len(squares) // 2]
        weighted = jacobian * _WINDOW / (1 + squares / (_OUTLIER**2 * typical + 1e-12))
        solved, step = cv2.solve(weighted @ jacobian.T, weighted @ residuals[:, None])
        if not solved:
            return None
        dx, dy, grow, turn = step.ravel().tolist()
        axis /= complex(1 + grow, turn)
        origin -= axis * complex(dx, dy)
        if math.hypot(dx, dy, grow * _HEIGHT / 2, turn * _HEIGHT / 2) < _CONVERGED:
            break
    quality = float(cv2.matchTemplate(seen, patch, cv2.TM_CCOEFF_NORMED)[0, 0])
    if not (quality >= _LEAST_QUALITY and abs(cmath.log(axis / unchanged)) <= _LARGEST_STEP):
        return None
    return Placement(origin, axis), min(quality, 1.0)


def _jacobian(patch: Patch) -> Patch:
    """Return how each pixel changes with a shift in x and y, a growth and a turn, shape (4, n)."""
    dy, dx = np.gradient(patch)
    x = np.arange(_WIDTH, dtype=np.float32) - (_WIDTH - 1) / 2
    y = np.arange(_HEIGHT, dtype=np.float32)[:, None] - (_HEIGHT - 1) / 2
    return np.array([dx, dy, dx * x + dy * y, dy * x - dx * y], np.float32).reshape(4, -1)
