"""What rules report to the referee."""

from typing import NamedTuple

from lapsim_ros.core.types.basics import NO_INDEX
from lapsim_ros.core.types.task import EventKind


class Event(NamedTuple):
    """Something that happened, before the referee gives it a time. `text` is for the trainee."""

    kind: EventKind
    side: str = ""
    ring: int = NO_INDEX
    seat: int = NO_INDEX
    text: str = ""

    @classmethod
    def success(cls, text: str, side: str = "") -> "Event":
        """Report a piece of the exercise as done."""
        return cls(EventKind.TRANSFER, side, text=text)

    @classmethod
    def drop(cls, text: str, side: str = "") -> "Event":
        """Report an object that was let fall."""
        return cls(EventKind.DROP, side, text=text)

    @classmethod
    def penalty(cls, text: str, side: str = "") -> "Event":
        """Report any other error."""
        return cls(EventKind.PENALTY, side, text=text)
