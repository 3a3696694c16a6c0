"""Signals that travel as standard ROS messages."""

from dataclasses import dataclass

import numpy as np
from numpy.typing import NDArray


@dataclass(frozen=True, slots=True, kw_only=True)
class JointState:
    """Named joint values."""

    stamp: float = 0.0
    name: tuple[str, ...] = ()
    position: tuple[float, ...] = ()
    velocity: tuple[float, ...] = ()
    effort: tuple[float, ...] = ()


@dataclass(frozen=True, slots=True, kw_only=True)
class Joy:
    """The state of a keyboard or gamepad."""

    stamp: float = 0.0
    axes: tuple[float, ...] = ()
    buttons: tuple[int, ...] = ()


@dataclass(frozen=True, slots=True)
class Bool:
    """A switch."""

    data: bool


@dataclass(frozen=True, slots=True, kw_only=True, eq=False)
class Image:
    """A picture, stamped at its capture. `pixels` is RGB, of shape (height, width, 3)."""

    stamp: float
    pixels: NDArray[np.uint8]


@dataclass(frozen=True, slots=True)
class Reply:
    """The answer to a `Trigger` service. A refusal says why."""

    success: bool
    message: str = ""
    was_offered: bool = True  # by a running node

    @classmethod
    def unavailable(cls, service: str) -> "Reply":
        """Refuse on behalf of a service that nobody offers."""
        return cls(success=False, message=f"no running node offers {service}", was_offered=False)
