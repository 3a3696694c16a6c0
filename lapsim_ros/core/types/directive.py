"""What the referee asks of the other nodes."""

from dataclasses import dataclass


@dataclass(frozen=True, slots=True, kw_only=True)
class RingReturn:
    """A numbered request to put a ring on a seat. It is applied once, and never to a held ring."""

    number: int
    ring: int
    seat: int


@dataclass(frozen=True, slots=True, kw_only=True)
class Directive:
    """The referee's whole will. Attempt 0 means that no referee has spoken."""

    stamp: float = 0.0
    attempt: int = 0
    motion_allowed: bool = False
    start_seats: tuple[int, ...] = ()
    ring_returns: tuple[RingReturn, ...] = ()
    calibration_request: int = 0
    participant: str = ""
    condition: str = ""
    trials_done: int = 0
