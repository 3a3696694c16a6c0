"""The palm's motion, measured on the pixels of the hand's outer half, the wrist and the forearm.

The landmarks' palm shrinks and shifts whenever a finger bends; this strip of skin hardly does, and
its length makes a zoom plain. Each frame is aligned with a key patch, which is kept for as long as
the skin looks the same, so errors do not add up from frame to frame.
"""

import cmath
import itertools
import math
from dataclasses import replace
from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from lapsim_ros.core.types.basics import Side
from lapsim_ros.core.types.hands import NO_FLOW, Flow, Hand, Hands
from lapsim_ros.vision.features import KNUCKLES, WRIST, palm_center, palm_scale
from lapsim_ros.vision.patch import Pixels, Placement, as_points
from lapsim_ros.vision.skin import RESOLUTION, Key, align, take_key

_RAISE = -0.4  # from the wrist to the patch's centre, as a share of the way to the knuckles
_OUTWARDS = 0.45  # likewise, of the knuckles' span; the ball of the thumb moves in a pinch
_LEAST_QUALITY = 0.3  # correlation of the aligned patches
_SMALLEST_PALM = 12.0  # px
_LONGEST_GAP = 0.25  # s

# A key is replaced once it passes any of these.
_STALE_QUALITY = 0.85
_FURTHEST_SLIP = 6.0  # patch pixels from where the landmarks put the patch
_LARGEST_MISFIT = 0.3  # of the log scale and the angle, from the landmarks'


class _Sighting(NamedTuple):
    stamp: float
    wrist: Placement  # by the landmarks
    skin: Placement  # by the pixels: where the key lies
    motion: Placement  # the shift and turn since the frame before, in patch pixels
    key: Key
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
            key = take_key(pixels, wrist, complex(*palm_center(points[:, :2])))
            if now:
                now = now._replace(skin=wrist, key=key)
            else:
                flow = Flow(track=next(self._tracks))
                now = _Sighting(stamp, wrist, wrist, Placement(0, 1), key, flow)
        self._last[hand.side] = now
        return replace(hand, flow=now.flow)


def _find_again(
    pixels: Pixels, last: _Sighting, stamp: float, wrist: Placement
) -> _Sighting | None:
    """Find the key in a new picture, and add its motion to the flow."""
    coasted = last.skin.moved(last.motion)
    match = align(pixels, last.key, coasted)
    if match.quality < _STALE_QUALITY:
        # The landmarks keep up with a jerk, but they also jump when a finger bends. Their size is
        # never used, or its errors would leak into the zoom.
        turn = wrist.axis / last.wrist.axis
        shifted = last.skin.origin + wrist.origin - last.wrist.origin
        hinted = Placement(shifted, last.skin.axis * turn / abs(turn))
        match = max(match, align(pixels, last.key, hinted), key=lambda each: each.quality)
    skin, quality = match
    if quality < _LEAST_QUALITY:
        return None
    shift = skin.origin - last.skin.origin + (skin.axis - last.skin.axis) * last.key.center
    height, width = pixels.shape[:2]
    flow = Flow(
        track=last.flow.track,
        x=last.flow.x + shift.real / width,
        y=last.flow.y + shift.imag / height,
        log_scale=last.flow.log_scale + math.log(abs(skin.axis / last.skin.axis)),
        quality=quality,
    )
    turn = skin.axis / last.skin.axis
    motion = Placement((skin.origin - last.skin.origin) / last.skin.axis, turn / abs(turn))
    return _Sighting(stamp, wrist, skin, motion, last.key, flow)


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
    wrist, *knuckles = as_points(points[[WRIST, *KNUCKLES]]).tolist()
    upwards = sum(knuckles) / len(knuckles) - wrist
    scale = palm_scale(points)
    inside = 0 <= wrist.real < width and 0 <= wrist.imag < height
    if not (inside and _SMALLEST_PALM <= scale <= height and abs(upwards) > 0):
        return None
    centre = wrist + _RAISE * upwards + _OUTWARDS * (knuckles[-1] - knuckles[0])
    return Placement(centre, 1j * upwards / abs(upwards) * scale / RESOLUTION)
