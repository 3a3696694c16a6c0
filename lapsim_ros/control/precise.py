"""The `precise` profile: the hand's place in space, mapped linearly onto the tool's tip."""

import math

import numpy as np

from lapsim_ros.control.filters import OneEuro, beyond, clamp, wrap
from lapsim_ros.control.palm import PalmEstimator
from lapsim_ros.control.steering import Deflection
from lapsim_ros.geometry.kinematics import pose_for_tip, tip_point
from lapsim_ros.settings.command_mapper import CommandMapperSettings
from lapsim_ros.signals.basics import Joints, Point, Side
from lapsim_ros.signals.calibration import HandCalibration
from lapsim_ros.signals.description import Description
from lapsim_ros.vision.features import Features, twist

LARGEST_PALM = 0.11  # image widths; a larger hand gets more gain, so that it stays in the picture
TWIST_DEAD_ZONE = math.radians(6)

_JAW_FLATS = (0.1, 0.85)  # of the calibrated range: shut below the first, wide above the second

# Each is a cut-off at rest (Hz), its rise with speed, and the cut-off of that speed (Hz).
_LATERAL_FILTER = (0.5, 8.0, 2.0)
_DEPTH_FILTER = (0.4, 30.0, 2.0)
_TWIST_FILTER = (0.4, 1.5, 1.0)
_JAW_FILTER = (3.0, 2.0, 3.0)


class PreciseSteering:
    """Steers by where the palm is in palm sizes, which moving in depth leaves alone."""

    def __init__(self) -> None:
        self._follower: _Follower | None = None

    def calibrate(self, home: HandCalibration | None) -> None:
        """Take a new calibration, and forget all history."""
        self._follower = _Follower(home) if home else None

    def measure(self, hand: Features, time: float, grip: float | None) -> Deflection | None:
        """Filter one frame; x and y are in palm sizes, depth is the log of the distance's ratio."""
        return self._follower.update(hand, time, grip) if self._follower else None

    def pose(
        self,
        deflection: Deflection,
        description: Description,
        side: Side,
        settings: CommandMapperSettings,
    ) -> Joints:
        """Aim the shaft by x and y alone, and set the tip's height by depth alone."""
        gains, neutral = settings.gains, description.neutral(side)
        gain = gains.lateral if settings.fulcrum else -gains.lateral
        start = tip_point(description, side, neutral)
        aim = Point(start.x - gain * deflection.x, start.y + gain * deflection.y, start.z)
        pose = pose_for_tip(description, side, aim)
        return pose._replace(
            insertion=pose.insertion * (1 + gains.depth * deflection.depth / neutral.insertion),
            roll=neutral.roll - gains.roll * beyond(deflection.twist, TWIST_DEAD_ZONE),
            jaw=description.low.jaw + deflection.jaw * (description.high.jaw - description.low.jaw),
        )


def deflection_for(
    description: Description, side: Side, tip: Point, settings: CommandMapperSettings
) -> Deflection:
    """Return the deflection that puts the shaft's end at `tip`: the inverse of the mapping."""
    gains, neutral, pivot = settings.gains, description.neutral(side), description.pivot(side)
    gain = gains.lateral if settings.fulcrum else -gains.lateral
    start = tip_point(description, side, neutral)
    stretch = (tip.z - pivot.z) / (start.z - pivot.z)
    return Deflection(
        x=(start.x - pivot.x - (tip.x - pivot.x) / stretch) / gain,
        y=(pivot.y + (tip.y - pivot.y) / stretch - start.y) / gain,
        depth=(stretch - 1) * neutral.insertion / gains.depth,
    )


class _Follower:
    """The filters of one calibrated hand."""

    def __init__(self, home: HandCalibration) -> None:
        self._home = home
        self._axes = np.array(home.long_axis), np.array(home.cross_axis)
        self._palm = PalmEstimator(home)
        tunings = (_LATERAL_FILTER, _LATERAL_FILTER, _DEPTH_FILTER, _TWIST_FILTER, _JAW_FILTER)
        self._filters = [OneEuro(*tuning) for tuning in tunings]
        self._time = -math.inf
        self._twist = 0.0

    def update(self, hand: Features, time: float, grip: float | None) -> Deflection:
        dt, self._time = time - self._time, time
        home = self._home
        x, y, log_scale = self._palm.update(hand, dt).tolist()
        scale = math.exp(log_scale)
        boost = max(1.0, home.scale / (LARGEST_PALM * hand.aspect))
        if (angle := twist(*self._axes, hand)) is not None:
            self._twist = wrap(angle)
        raw = (
            boost * (x / scale - (home.center_x - 0.5) * hand.aspect / home.scale),
            boost * (y / scale - (home.center_y - 0.5) / home.scale),
            math.log(home.scale) - log_scale,
            self._twist,
            self._opening(hand, grip),
        )
        return Deflection(*(f.update(v, dt) for f, v in zip(self._filters, raw, strict=True)))

    def _opening(self, hand: Features, grip: float | None) -> float:
        closed, wide = self._home.pinch_closed, self._home.pinch_open
        fraction = (hand.gap - closed) / (wide - closed) if grip is None else 1.0 - grip
        return clamp((fraction - _JAW_FLATS[0]) / (_JAW_FLATS[1] - _JAW_FLATS[0]))
