"""Decides when a hand is too near the edge of the picture, and which way it should move."""

import math
from enum import StrEnum
from typing import NamedTuple

import numpy as np

from lapsim_ros.control.filters import blend
from lapsim_ros.core.types.basics import Side
from lapsim_ros.vision.features import Features
from lapsim_ros.vision.flexion import Array

# Margins, as shares of the picture. Calibration accepts a HOME at 0.06, which must count as clear.
_NEAR, _CLEAR = 0.04, 0.055
_FARTHEST_WARNED = 0.12  # a quick move further in is ordinary steering
_LOOK_AHEAD = 0.7  # s; time to see a warning and stop
_SPEED_TAU = 0.1  # s
_LONGEST_GAP = 0.5  # s between frames that still give a speed
_LINGER = 0.6  # s for which a warning outlasts its cause, so that it cannot flicker


class Way(StrEnum):
    """Where to move a hand, as its owner and the mirrored picture have it."""

    RIGHT = "to the right"
    DOWN = "down"
    LEFT = "to the left"
    UP = "up"
    BACK = "further from the camera"


class EdgeWarning(NamedTuple):
    """A hand at or near the edge, the way back, and whether its tool has stopped following."""

    side: Side
    way: Way
    tool_holds: bool


class EdgeWatch:
    """Watches one hand. Its warning stays while it is out of view, to show the way back."""

    def __init__(self, side: Side) -> None:
        self.warning: EdgeWarning | None = None
        self._side = side
        self._last: tuple[float, Array] | None = None
        self._velocity: Array = np.zeros(2)  # pictures a second
        self._needed_at = self._held_at = -math.inf

    def update(self, hand: Features, stamp: float, *, tool_holds: bool) -> None:
        """Take a frame that shows the hand, with the frame's time in seconds."""
        self._measure_velocity(hand.center, stamp)
        threats = self._threats(hand)
        way = self.warning.way if self.warning else None
        if threats:
            self._needed_at = stamp
            # In a corner, the way that is shown stays until it has been followed.
            if way not in threats or Way.BACK in threats:
                way = min(threats, key=threats.__getitem__)
        if way is None or stamp - self._needed_at > _LINGER:
            self.warning = None
            return
        if tool_holds and hand.margin < _NEAR:
            self._held_at = stamp
        self.warning = EdgeWarning(self._side, way, stamp - self._held_at <= _LINGER)

    def _measure_velocity(self, center: Array, stamp: float) -> None:
        # The palm's, since a finger that straightens is quick but does not go far.
        last_stamp, last_center = self._last or (-math.inf, center)
        self._last, dt = (stamp, center), stamp - last_stamp
        if not 0 <= dt <= _LONGEST_GAP:  # a new hand, or a replay that has jumped
            self._velocity = np.zeros(2)
            self._needed_at = self._held_at = -math.inf
        elif dt:
            self._velocity += blend(dt, _SPEED_TAU) * ((center - last_center) / dt - self._velocity)

    def _threats(self, hand: Features) -> dict[Way, float]:
        """Return the way back from each edge that is too near, with the margin soon to be left."""
        flat = hand.points[:, :2] / (hand.aspect, 1.0)
        margins = np.concatenate((flat.min(axis=0), 1 - flat.max(axis=0)))
        near = _CLEAR if self.warning else _NEAR
        if (margins[:2] + margins[2:]).min() < near + _CLEAR:  # it fits nowhere
            return {Way.BACK: 0.0}
        ahead = margins + _LOOK_AHEAD * np.concatenate((self._velocity, -self._velocity))
        ways = (Way.RIGHT, Way.DOWN, Way.LEFT, Way.UP)
        return {
            way: soon
            for way, margin, soon in zip(ways, margins.tolist(), ahead.tolist(), strict=True)
            if margin < near or (margin < _FARTHEST_WARNED and soon < 0)
        }
