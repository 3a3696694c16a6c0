"""The calibration record, and progress towards it."""

from dataclasses import dataclass
from enum import StrEnum

from lapsim_ros.core.types.basics import Point, Side


class Stage(StrEnum):
    """The steps of guided calibration, in order."""

    HOME = "HOME"
    OPEN = "OPEN"
    PINCH = "PINCH"
    FIST = "FIST"
    CALIBRATION_COMPLETE = "CALIBRATION_COMPLETE"
    WAITING_FOR_LIVE = "WAITING_FOR_LIVE"
    LIVE_COUNTDOWN = "LIVE_COUNTDOWN"
    LIVE = "LIVE"


@dataclass(frozen=True, slots=True, kw_only=True)
class HandCalibration:
    """What calibration measured of one hand, in the mirrored picture."""

    side: Side
    center_x: float
    center_y: float
    scale: float
    long_axis: Point
    cross_axis: Point
    pinch_open: float
    pinch_closed: float
    pinch_shift_x: float = 0.0
    pinch_shift_y: float = 0.0
    pinch_log_scale: float = 0.0
    straight_angles: tuple[float, ...] = ()
    curled_angles: tuple[float, ...] = ()


@dataclass(frozen=True, slots=True, kw_only=True)
class Calibration:
    """The record that turns one operator's hands into commands."""

    stamp: float
    profile: str
    image_width: int
    image_height: int
    hands: tuple[HandCalibration, ...]

    def of(self, side: Side) -> HandCalibration | None:
        """Return that side's measurements, if it was calibrated."""
        return next((hand for hand in self.hands if hand.side is side), None)


@dataclass(frozen=True, slots=True, kw_only=True)
class CalibrationStatus:
    """Where guided calibration stands, with an echo of the directive that it obeys."""

    stamp: float
    stage: Stage
    progress: float = 0.0
    seconds_left: float = 0.0
    instruction: str = ""
    hint: str = ""
    ready: bool = False
    attempt: int = 0
    calibration_request: int = 0
