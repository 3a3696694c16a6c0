"""What each held pose adds to the calibration record, and what makes a record usable."""

import math
from collections.abc import Sequence
from dataclasses import replace

import numpy as np

from lapsim_ros.control.filters import clamp
from lapsim_ros.control.rules import Rules
from lapsim_ros.core.errors import LapsimError
from lapsim_ros.core.types.basics import Point, Side
from lapsim_ros.core.types.calibration import Calibration, HandCalibration
from lapsim_ros.vision.features import Features, orthonormal
from lapsim_ros.vision.flexion import FINGERS, Array

Samples = Sequence[Features]

# More than this between the OPEN and PINCH holds is the hand moving, and not the pinch's doing.
_MOST_PINCH_SHIFT = 0.08  # palm sizes
_PINCH_LOG_SCALES = (-0.15, 0.02)

_LIMITS = {
    "center_x": (0.0, 1.0),
    "center_y": (0.0, 1.0),
    "scale": (0.01, 1.0),
    "pinch_open": (0.0, 10.0),
    "pinch_closed": (0.0, 10.0),
    "pinch_shift_x": (-1.0, 1.0),
    "pinch_shift_y": (-1.0, 1.0),
    "pinch_log_scale": (-1.0, 1.0),
}
_AXIS_TOLERANCE = 0.01


def at_home(side: Side, samples: Samples) -> HandCalibration | None:
    """Begin a hand's record with its HOME pose, if the samples agree on an orientation."""
    axes = orthonormal(_median(samples, "long_axis"), _median(samples, "cross_axis"))
    if axes is None:
        return None
    x, y = _median(samples, "center").tolist()
    return HandCalibration(
        side=side,
        center_x=x,
        center_y=y,
        scale=float(_median(samples, "scale")),
        long_axis=Point(*axes[0].tolist()),
        cross_axis=Point(*axes[1].tolist()),
        pinch_open=0.0,
        pinch_closed=0.0,
    )


def with_open(home: HandCalibration, rules: Rules, samples: Samples) -> HandCalibration:
    """Add the open hand."""
    return replace(
        home,
        pinch_open=float(np.median([rules.pinch(hand) for hand in samples])),
        straight_angles=tuple(_median(samples, "angles").tolist()),
    )


def with_pinch(
    home: HandCalibration, rules: Rules, samples: Samples, opened: Samples
) -> HandCalibration | None:
    """Add the pinch and what it seems to do to the palm, if it differs enough from `opened`."""
    closed = float(np.median([rules.pinch(hand) for hand in samples]))
    if home.pinch_open - closed < rules.least_range(home.scale):
        return None
    x, y, log_scale = (_place(samples) - _place(opened)).tolist()
    return replace(
        home,
        pinch_closed=closed,
        pinch_shift_x=clamp(x / home.scale, -_MOST_PINCH_SHIFT, _MOST_PINCH_SHIFT),
        pinch_shift_y=clamp(y / home.scale, -_MOST_PINCH_SHIFT, _MOST_PINCH_SHIFT),
        pinch_log_scale=clamp(log_scale, *_PINCH_LOG_SCALES),
    )


def with_fist(home: HandCalibration, samples: Samples) -> HandCalibration:
    """Add the fist."""
    return replace(home, curled_angles=tuple(_median(samples, "angles").tolist()))


def check_record(record: Calibration, profile: str) -> None:
    """Raise `LapsimError` unless `profile` can steer by a record from a file or another node."""
    if record.hands and record.profile != profile:
        raise LapsimError(
            f"the calibration is for profile '{record.profile}', not '{profile}'; "
            "use that profile or calibrate again"
        )
    for hand in record.hands:
        if fault := _fault(hand):
            raise LapsimError(f"the calibration's {hand.side}.{fault}; calibrate again")


def _fault(hand: HandCalibration) -> str:
    for name, (low, high) in _LIMITS.items():
        if not low <= getattr(hand, name) <= high:
            return f"{name} is {getattr(hand, name):g}, outside {low:g} to {high:g}"
    if hand.pinch_open - hand.pinch_closed < 1e-3:
        return "pinch_open is not above pinch_closed"
    axes = np.array([hand.long_axis, hand.cross_axis])
    if not (np.abs(axes).max() < 2 and np.abs(axes @ axes.T - np.eye(2)).max() < _AXIS_TOLERANCE):
        return "long_axis and cross_axis are not unit vectors at right angles"
    for name in ("straight_angles", "curled_angles"):
        angles = getattr(hand, name)
        if len(angles) not in (0, len(FINGERS)) or not all(0 <= a <= 3.15 for a in angles):
            return f"{name} is not five angles from 0 to pi"
    return ""


def _median(samples: Samples, name: str) -> Array:
    median: Array = np.median([getattr(hand, name) for hand in samples], axis=0)
    return median


def _place(samples: Samples) -> Array:
    places = [(h.center[0] * h.aspect, h.center[1], math.log(h.scale)) for h in samples]
    median: Array = np.median(places, axis=0)
    return median
