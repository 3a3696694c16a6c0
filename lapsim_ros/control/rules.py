"""What guided calibration asks of a hand, and the hint for each check that fails."""

import math
from dataclasses import dataclass

from lapsim_ros.core.types.basics import Side
from lapsim_ros.core.types.calibration import HandCalibration, Stage
from lapsim_ros.vision.features import Features
from lapsim_ros.vision.flexion import is_fist

HOME_RADIUS = 0.065  # of the picture

_FRAME_MARGIN = 0.06  # of the picture
_SMALLEST_PALM, _LARGEST_PALM = 0.045, 0.30  # image heights
_HOLD_DRIFT = 0.015  # of the picture
_HOLD_SCALE_CHANGE = 0.08  # of the scale
_HOLD_AXIS_DRIFT = 0.15  # between unit vectors
_LEAST_RANGE = 0.35  # palm sizes between open and pinched
_LEAST_FLAT_RANGE = 0.005  # of the picture


@dataclass(frozen=True, kw_only=True)
class Rules:
    """One profile's timings, in seconds, and its gates, in palm sizes."""

    preparation: float
    hold: float
    samples: int  # the latest of a hold, of which the median is taken
    completion: float
    countdown: float
    spatial_pinch: bool  # measured in three dimensions, not in the picture's plane
    open_gate: float
    pinch_gate: float
    hold_pinch_change: float
    home_depth: float  # how far the log of the scale may differ from HOME's

    def pinch(self, hand: Features) -> float:
        """Return the distance from thumb to index finger, in the record's measure."""
        return hand.gap if self.spatial_pinch else hand.pinch

    def palm(self, scale: float) -> float:
        """Return one palm size in the measure of `pinch`."""
        return 1.0 if self.spatial_pinch else scale

    def least_range(self, scale: float) -> float:
        """Return the smallest usable difference between open and pinched."""
        return max(_LEAST_FLAT_RANGE, _LEAST_RANGE * self.palm(scale))

    def is_open(self, hand: Features) -> bool:
        """Tell whether a hand passes the OPEN gate."""
        return self.pinch(hand) / self.palm(hand.scale) >= self.open_gate

    def is_pinched(self, hand: Features) -> bool:
        """Tell whether a hand passes the PINCH gate."""
        return self.pinch(hand) / self.palm(hand.scale) <= self.pinch_gate


RULES = {
    "reference": Rules(
        preparation=0.75,
        hold=3.0,
        samples=30,
        completion=1.5,
        countdown=5.0,
        spatial_pinch=False,
        open_gate=0.65,
        pinch_gate=0.22,
        hold_pinch_change=0.12,
        home_depth=math.inf,
    ),
    "precise": Rules(
        preparation=0.4,
        hold=1.0,
        samples=12,
        completion=1.0,
        countdown=3.0,
        spatial_pinch=True,
        open_gate=0.75,
        pinch_gate=0.5,
        hold_pinch_change=0.2,
        home_depth=0.25,
    ),
}


def framing_hint(side: Side, hand: Features) -> str:
    """Say how to bring a hand well into the picture; empty if it is."""
    if hand.scale > _LARGEST_PALM:
        return f"Move your {side} hand further from the camera"
    if hand.margin < _FRAME_MARGIN:
        return f"Move your {side} hand away from the edge of the picture"
    if hand.scale < _SMALLEST_PALM:
        return f"Move your {side} hand closer"
    return ""


def home_hint(rules: Rules, hand: Features, home: HandCalibration) -> str:
    """Say how to bring a hand back to HOME; empty if it is there."""
    x, y = home.center_x - hand.center[0], home.center_y - hand.center[1]
    if math.hypot(x, y) > HOME_RADIUS:
        sideways, upright = "right" if x > 0 else "left", "down" if y > 0 else "up"
        way = f"to the {sideways}" if abs(x) > abs(y) else upright
        return f"Move your {home.side} hand {way}, back to where it started"
    depth = math.log(home.scale / hand.scale)
    if abs(depth) > rules.home_depth:
        return f"Move your {home.side} hand {'closer' if depth > 0 else 'further from the camera'}"
    return ""


def gesture_hint(rules: Rules, stage: Stage, hand: Features, home: HandCalibration) -> str:
    """Say how to make the stage's gesture; empty if the hand makes it."""
    if stage is Stage.OPEN and not rules.is_open(hand):
        return f"Spread your {home.side} thumb and index finger wider"
    if stage is Stage.PINCH:
        travel = home.pinch_open - rules.pinch(hand)
        if not rules.is_pinched(hand) or travel < rules.least_range(hand.scale):
            return f"Touch your {home.side} thumb to your index fingertip"
    if stage is Stage.FIST and not is_fist(hand.angles):
        return f"Close your {home.side} hand into a fist"
    return ""


def stillness_hint(rules: Rules, side: Side, hand: Features, anchor: Features) -> str:
    """Say what has moved since a hold began; empty if nothing has."""
    if math.dist(hand.center, anchor.center) > _HOLD_DRIFT:
        return f"Hold your {side} hand still"
    if abs(hand.scale / anchor.scale - 1) > _HOLD_SCALE_CHANGE:
        return f"Keep your {side} hand at the same distance"
    change = abs(rules.pinch(hand) - rules.pinch(anchor)) / rules.palm(anchor.scale)
    if change > rules.hold_pinch_change:
        return f"Keep your {side} fingers still"
    turns = (
        math.dist(hand.long_axis, anchor.long_axis),
        math.dist(hand.cross_axis, anchor.cross_axis),
    )
    if max(turns) > _HOLD_AXIS_DRIFT:
        return f"Keep your {side} wrist from turning"
    return ""
