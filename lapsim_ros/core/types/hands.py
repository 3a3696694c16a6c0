"""Tracked hands."""

from dataclasses import dataclass

from lapsim_ros.core.types.basics import Point, Side

LANDMARK_COUNT = 21


@dataclass(frozen=True, slots=True, kw_only=True)
class Flow:
    """Cumulative motion of the palm, measured on the pixels. Track 0 means there is none."""

    track: int = 0
    x: float = 0.0
    y: float = 0.0
    log_scale: float = 0.0
    quality: float = 0.0


NO_FLOW = Flow()


@dataclass(frozen=True, slots=True, kw_only=True)
class Hand:
    """One physical hand, with MediaPipe's 21 normalised landmarks in the unmirrored picture."""

    side: Side
    confidence: float
    landmarks: tuple[Point, ...]
    flow: Flow = NO_FLOW


@dataclass(frozen=True, slots=True, kw_only=True)
class Hands:
    """The hands in one frame, stamped at its capture."""

    stamp: float
    image_width: int
    image_height: int
    hands: tuple[Hand, ...]

    def of(self, side: Side) -> Hand | None:
        """Return that side's hand, unless it is missing or claimed twice."""
        matches = [hand for hand in self.hands if hand.side is side]
        return matches[0] if len(matches) == 1 else None
