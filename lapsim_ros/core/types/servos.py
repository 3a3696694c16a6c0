"""The servo bridge's state."""

from dataclasses import dataclass
from enum import StrEnum

from lapsim_ros.core.types.basics import Side


class BridgeState(StrEnum):
    """Whether a rig may move."""

    DISABLED = "DISABLED"
    ENABLED = "ENABLED"
    HOLDING = "HOLDING"
    FAULT = "FAULT"


@dataclass(frozen=True, slots=True, kw_only=True)
class ServoState:
    """Where the servo bridge stands, and why."""

    stamp: float
    state: BridgeState
    reason: str = ""
    joint: str = ""
    tools: tuple[Side, ...] = ()
