"""The `precise` profile: the hand's place in space, mapped linearly onto the tool's tip."""

import math

import numpy as np

from lapsim_ros.control.filters import OneEuro, beyond, clamp, wrap
from lapsim_ros.control.mapper_settings import CommandMapperSettings
from lapsim_ros.control.palm import PalmEstimator
from lapsim_ros.control.steering import Deflection
from lapsim_ros.core.geometry.kinematics import pose_for_tip, shaft_direction, tip_point
from lapsim_ros.core.types.basics import Joints, Point, Side
from lapsim_ros.core.types.calibration import HandCalibration
from lapsim_ros.core.types.description import Description
from lapsim_ros.vision.features import FINGERTIPS, INDEX_TIP, PALM, THUMB_TIP, Features, twist

_LARGEST_PALM = 0.11  # image widths; a larger hand gets more gain, so that it stays in the picture
_TWIST_DEAD_ZONE = math.radians(6)
# Without the fulcrum, going across and going deep both carry a hand towards the picture's middle.
_DIRECT_BOOST = 1.2

_EDGE = 0.015  # of the picture; a landmark that is nearer to its edge may be a guess
_WELL_INSIDE = 0.03  # of the picture

_JAW_FLATS = (0.1, 0.85)  # of the calibrated range: shut below the first, wide above the second
_USUAL_GAPS = (0.25, 1.1)  # palm sizes from thumb to index finger, pinched and open

# Each is a cut-off at rest (Hz), its rise with speed, and the cut-off of that speed (Hz).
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
        gain = gains.lateral if settings.fulcrum else -_DIRECT_BOOST * gains.lateral
        start = tip_point(description, side, neutral)
        aim = Point(start.x - gain * deflection.x, start.y + gain * deflection.y, start.z)
        # At the end of its swing the shaft falls short of the aim, but the tip keeps its height.
        pose = description.clamp(pose_for_tip(description, side, aim))
        level = neutral.insertion * shaft_direction(neutral).z / shaft_direction(pose).z
        return pose._replace(
            insertion=level * (1 + gains.depth * deflection.depth / neutral.insertion),
            roll=neutral.roll - gains.roll * beyond(deflection.twist, _TWIST_DEAD_ZONE),
            jaw=description.low.jaw + deflection.jaw * (description.high.jaw - description.low.jaw),
        )


def _jaw_gaps(home: HandCalibration) -> tuple[float, float]:
    """Return the gaps that shut and open the jaw. People exaggerate both in calibration."""
    spare = (home.pinch_open - home.pinch_closed) / 4
    return (
        clamp(_USUAL_GAPS[0], home.pinch_closed, home.pinch_closed + spare),
        clamp(_USUAL_GAPS[1], home.pinch_open - spare, home.pinch_open),
    )


class _Follower:
    """The filters of one calibrated hand."""

    def __init__(self, home: HandCalibration) -> None:
        self._home = home
        self._axes = np.array(home.long_axis), np.array(home.cross_axis)
        self._gaps = _jaw_gaps(home)
        self._palm: PalmEstimator | None = None
        self._opening = 1.0
        self._has_left = False
        self._twist_filter, self._jaw_filter = OneEuro(*_TWIST_FILTER), OneEuro(*_JAW_FILTER)
        self._time = -math.inf
        self._twist = 0.0

    def update(self, hand: Features, time: float, grip: float | None) -> Deflection | None:
        # Half a palm reads as a small whole one, so a palm that leaves must come well back.
        self._has_left = hand.margins[PALM].min() < (_WELL_INSIDE if self._has_left else 0.0)
        if self._has_left:
            return None
        dt, self._time = time - self._time, time
        home = self._home
        if hand.margins[[THUMB_TIP, INDEX_TIP] if grip is None else FINGERTIPS].min() >= _EDGE:
            self._opening = self._jaw_opening(hand, grip)
        if self._palm:
            self._palm.update(hand, dt)
        else:
            self._palm = PalmEstimator(home, hand)
        x, y, log_scale = self._palm.place
        boost = max(1.0, home.scale / (_LARGEST_PALM * hand.aspect))
        if (angle := twist(*self._axes, hand)) is not None:
            self._twist = wrap(angle)
        return Deflection(
            x=boost * (x - (home.center_x - 0.5) * hand.aspect / home.scale),
            y=boost * (y - (home.center_y - 0.5) / home.scale),
            depth=math.log(home.scale) - log_scale,
            twist=self._twist_filter.update(self._twist, dt),
            jaw=self._jaw_filter.update(self._opening, dt),
        )

    def _jaw_opening(self, hand: Features, grip: float | None) -> float:
        closed, wide = self._gaps
        fraction = (hand.gap - closed) / (wide - closed) if grip is None else 1.0 - grip
        return clamp((fraction - _JAW_FLATS[0]) / (_JAW_FLATS[1] - _JAW_FLATS[0]))
