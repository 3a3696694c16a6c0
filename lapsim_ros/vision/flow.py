"""The palm's motion, measured on the pixels of the wrist and the heel of the hand.

MediaPipe's palm shrinks and shifts whenever a finger bends; this patch of skin hardly does. Each
frame is aligned with a key patch, which is kept for as long as the skin looks the same, so errors
do not add up from frame to frame. Points of the picture are complex numbers, x + iy in pixels, so
a similarity transform is one multiplication and one addition.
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

_RESOLUTION = 28  # patch pixels to a palm size
_WIDTH, _HEIGHT = 24, 66  # patch pixels; about as wide as a wrist, so little background gets in
_RAISE = -0.05  # palm sizes from the wrist to the patch's centre, towards the fingers
_SEARCH = 7  # patch pixels around where the landmarks expect the patch
_SMOOTHING = 0.8  # patch pixels
_SHADING = 1.8  # patch pixels; anything smoother is taken for light and shadow
_FAINT = 0.015  # of the log brightness; stronger detail is levelled, and fainter is mostly noise
_ITERATIONS = 5
_CONVERGED = 0.04  # patch pixels
_OUTLIER = 1.5  # median residuals at which a pixel counts half
_LEAST_QUALITY = 0.3  # correlation of the aligned patches
_LARGEST_STEP = 0.2  # of the log scale and the angle; more in one frame is a false match
_SMALLEST_PALM = 12.0  # px
_LONGEST_GAP = 0.25  # s

# A key is replaced once it passes any of these.
_STALE_QUALITY = 0.85
_FURTHEST_SLIP = 6.0  # patch pixels from where the landmarks put the patch
_LARGEST_MISFIT = 0.3  # of the log scale and the angle, from the landmarks'

_WINDOW = np.sqrt(np.outer(np.hanning(_HEIGHT), np.hanning(_WIDTH)), dtype=np.float32).ravel()


class Placement(NamedTuple):
    """Where a patch lies: its point `p`, counted from its centre, is pixel `origin + axis * p`."""

    origin: complex
    axis: complex


class _Key(NamedTuple):
    """The patch that later frames are aligned with."""

    patch: Patch
    jacobian: Patch
    center: complex  # of the palm, in patch pixels


class _Sighting(NamedTuple):
    stamp: float
    wrist: Placement  # by the landmarks
    skin: Placement  # by the pixels: where the key lies
    key: _Key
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
        wrist = _place(points, width, height)
        if wrist is None:
            return replace(hand, flow=NO_FLOW)
        recent = last and 0 < stamp - last.stamp <= _LONGEST_GAP
        now = _find_again(pixels, last, stamp, wrist) if last and recent else None
        if now is None or _is_stale(now):
            patch = _sample(pixels, wrist)[_SEARCH:-_SEARCH, _SEARCH:-_SEARCH]
            center = (complex(*palm_center(points[:, :2])) - wrist.origin) / wrist.axis
            flow = now.flow if now else Flow(track=next(self._tracks))
            now = _Sighting(stamp, wrist, wrist, _Key(patch, _jacobian(patch), center), flow)
        self._last[hand.side] = now
        return replace(hand, flow=now.flow)


def _find_again(
    pixels: Pixels, last: _Sighting, stamp: float, wrist: Placement
) -> _Sighting | None:
    """Find the key in a new picture, and add its motion to the flow."""
    # The size comes from the pixels alone, or the landmarks' errors would leak into the zoom.
    turn = wrist.axis / last.wrist.axis
    expected = Placement(
        last.skin.origin + wrist.origin - last.wrist.origin, last.skin.axis * turn / abs(turn)
    )
    match = _align(last.key, _sample(pixels, expected))
    if match is None:
        return None
    found, quality = match
    skin = Placement(expected.origin + expected.axis * found.origin, expected.axis * found.axis)
    shift = skin.origin - last.skin.origin + (skin.axis - last.skin.axis) * last.key.center
    height, width = pixels.shape[:2]
    flow = Flow(
        track=last.flow.track,
        x=last.flow.x + shift.real / width,
        y=last.flow.y + shift.imag / height,
        log_scale=last.flow.log_scale + math.log(abs(found.axis)),
        quality=quality,
    )
    return _Sighting(stamp, wrist, skin, last.key, flow)


def _is_stale(sighting: _Sighting) -> bool:
    """Tell whether the skin no longer looks like the key, or the key has left the wrist."""
    wrist, skin = sighting.wrist, sighting.skin
    return (
        sighting.flow.quality < _STALE_QUALITY
        or abs((skin.origin - wrist.origin) / wrist.axis) > _FURTHEST_SLIP
        or abs(cmath.log(skin.axis / wrist.axis)) > _LARGEST_MISFIT
    )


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
    fine = min(math.ceil(abs(placement.axis) / 2), 4)
    colours = _warp(
        pixels, placement._replace(axis=placement.axis / fine), width * fine, height * fine
    )
    grey = cv2.resize(
        cv2.cvtColor(colours, cv2.COLOR_RGB2GRAY), (width, height), interpolation=cv2.INTER_AREA
    )
    brightness = np.log(cv2.GaussianBlur(grey, (0, 0), _SMOOTHING) + 8.0)
    detail = brightness - cv2.GaussianBlur(brightness, (0, 0), _SHADING)
    # Otherwise the arm's outline, whose look depends on the background, would outweigh the skin.
    contrast = np.sqrt(cv2.GaussianBlur(detail * detail, (0, 0), _SHADING) + _FAINT**2)
    return np.asarray(detail / contrast, np.float32)


def _align(key: _Key, surroundings: Patch) -> tuple[Placement, float] | None:
    """Find the key in a frame's surroundings, by robust Gauss-Newton steps from a search."""
    patch, jacobian = key.patch, key.jacobian
    middle = complex(surroundings.shape[1] - 1, surroundings.shape[0] - 1) / 2
    x, y = cv2.minMaxLoc(cv2.matchTemplate(surroundings, patch, cv2.TM_CCOEFF_NORMED))[3]
    origin, axis = complex(x - _SEARCH, y - _SEARCH), 1 + 0j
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
    if not (quality >= _LEAST_QUALITY and abs(cmath.log(axis)) <= _LARGEST_STEP):
        return None
    return Placement(origin, axis), min(quality, 1.0)


def _jacobian(patch: Patch) -> Patch:
    """Return how each pixel changes with a shift in x and y, a growth and a turn, shape (4, n)."""
    dy, dx = np.gradient(patch)
    x = np.arange(_WIDTH, dtype=np.float32) - (_WIDTH - 1) / 2
    y = np.arange(_HEIGHT, dtype=np.float32)[:, None] - (_HEIGHT - 1) / 2
    return np.array([dx, dy, dx * x + dy * y, dy * x - dx * y], np.float32).reshape(4, -1)
