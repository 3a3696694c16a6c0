"""The `reference` profile: LapSim-AI's filters and mapping, figure for figure."""

import math

import numpy as np

from lapsim_ros.control.filters import BoundedAverage, beyond, blend, clamp, wrap
from lapsim_ros.control.mapper_settings import CommandMapperSettings
from lapsim_ros.control.steering import Deflection
from lapsim_ros.core.types.basics import Joints, Side
from lapsim_ros.core.types.calibration import HandCalibration
from lapsim_ros.core.types.description import Description
from lapsim_ros.vision.features import Features, twist

_LONGEST_STEP = 1 / 15  # s
_CENTER_TAU, _SCALE_TAU, _PINCH_TAU, _TWIST_TAU = 0.06, 0.10, 0.04, 0.06  # s

# Each is an output deadband and the largest step for one frame.
_PLAIN_BOUNDS = (0.002, 0.03)  # of the picture
_SCALE_BOUNDS = (0.005, 0.03)  # of the scale at HOME
_PINCH_BOUNDS = (0.005, 0.35)  # of the calibrated pinch range

# Each is the deflection that reaches a joint's limit, and the dead zone around HOME.
_LATERAL_RESPONSE = (0.08, 0.003)  # of the picture
_DEPTH_RESPONSE = (0.15, 0.02)  # of the scale at HOME
_TWIST_RESPONSE = (math.radians(35), math.radians(2))


def respond(delta: float, full: float, dead: float) -> float:
    """Return a signed command in -1..1: zero within `dead`, and saturated from `full` on."""
    return clamp(beyond(delta, dead) / (full - dead), -1.0, 1.0)


class ReferenceSteering:
    """Steers by the palm's place in the picture. Its filters also run before calibration."""

    def __init__(self) -> None:
        self._home: HandCalibration | None = None
        self._filters: tuple[BoundedAverage, ...] = ()
        self._time = 0.0
        self._twist: float | None = None

    def calibrate(self, home: HandCalibration | None) -> None:
        """Take a new calibration. Only the twist forgets its history."""
        self._home = home
        self._twist = None

    def measure(self, hand: Features, time: float, grip: float | None) -> Deflection | None:  # noqa: ARG002
        """Filter one frame; x and y are fractions of the picture, depth one of the HOME scale."""
        dt = min(time - self._time, _LONGEST_STEP) if self._filters else _LONGEST_STEP / 2
        self._time = time
        x, y, scale, pinch = self._stabilise(hand, dt)
        home = self._home
        if home is None:
            return None
        angle = twist(np.array(home.long_axis), np.array(home.cross_axis), hand)
        if angle is None:
            return None
        if self._twist is not None:
            angle = wrap(self._twist + blend(dt, _TWIST_TAU) * wrap(angle - self._twist))
        self._twist = angle
        jaw = clamp((pinch - home.pinch_closed) / (home.pinch_open - home.pinch_closed))
        return Deflection(x - home.center_x, y - home.center_y, 1 - scale / home.scale, angle, jaw)

    def pose(
        self,
        deflection: Deflection,
        description: Description,
        side: Side,
        settings: CommandMapperSettings,
    ) -> Joints:
        """Map each axis piecewise, from the neutral pose to either limit."""
        sign = 1.0 if settings.fulcrum else -1.0
        commands = (
            respond(sign * deflection.x, *_LATERAL_RESPONSE),
            respond(sign * deflection.y, *_LATERAL_RESPONSE),
            respond(deflection.depth, *_DEPTH_RESPONSE),
            respond(-deflection.twist, *_TWIST_RESPONSE),
        )
        low, high = description.low, description.high
        axes = zip(commands, description.neutral(side), low, high, strict=False)
        yaw, pitch, insertion, roll = (
            neutral + command * (top - neutral if command >= 0 else neutral - bottom)
            for command, neutral, bottom, top in axes
        )
        return Joints(yaw, pitch, insertion, roll, low.jaw + deflection.jaw * (high.jaw - low.jaw))

    def _stabilise(self, hand: Features, dt: float) -> list[float]:
        values = (float(hand.center[0]), float(hand.center[1]), hand.scale, hand.pinch)
        if not self._filters:
            taus = (_CENTER_TAU, _CENTER_TAU, _SCALE_TAU, _PINCH_TAU)
            self._filters = tuple(map(BoundedAverage, values, taus))
        home = self._home
        baseline = home.scale if home else self._filters[2].output
        pinch_bounds = (
            _times(_PINCH_BOUNDS, home.pinch_open - home.pinch_closed) if home else _PLAIN_BOUNDS
        )
        bounds = (_PLAIN_BOUNDS, _PLAIN_BOUNDS, _times(_SCALE_BOUNDS, baseline), pinch_bounds)
        return [
            average.update(value, dt, *bound)
            for average, value, bound in zip(self._filters, values, bounds, strict=True)
        ]


def _times(bounds: tuple[float, float], unit: float) -> tuple[float, float]:
    return bounds[0] * unit, bounds[1] * unit
