"""Watching a recorded run."""

from dataclasses import dataclass
from enum import StrEnum

SLOWEST, FASTEST = 1 / 16, 16.0  # factors on real time


class ReplayAction(StrEnum):
    """What the player can be asked."""

    PAUSE = "pause"
    RESUME = "resume"
    SEEK = "seek"
    SPEED = "speed"
    LOOP = "loop"


@dataclass(frozen=True, slots=True)
class ReplayControl:
    """A request. `value` is seconds from the start, a factor on real time, or 0 or 1 for loop."""

    action: ReplayAction
    value: float = 0.0


@dataclass(frozen=True, slots=True, kw_only=True)
class ReplayStatus:
    """Where the player stands, in seconds from the start of the bag."""

    stamp: float = 0.0
    position: float
    duration: float
    speed: float = 1.0
    paused: bool = False
    loop: bool = False
    source: str = ""
