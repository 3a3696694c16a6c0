"""What each node says of itself."""

from dataclasses import dataclass
from enum import IntEnum

HEARTBEAT_PERIOD = 0.5  # s between a node's reports
WAITING_FOR = "waiting_for"  # the value that names what a node lacks before it is ready
GOODBYE = "stopped"  # the last report of a node that ends on purpose


class Level(IntEnum):
    """The levels of `diagnostic_msgs`."""

    OK = 0
    WARN = 1
    ERROR = 2
    STALE = 3


@dataclass(frozen=True, slots=True, kw_only=True)
class NodeHealth:
    """One entry of `/diagnostics`. A STALE one is another node's word that this one is silent."""

    node: str
    level: Level
    message: str
    values: tuple[tuple[str, str], ...] = ()


@dataclass(frozen=True, slots=True, kw_only=True)
class Diagnostics:
    """The entries of one `/diagnostics` message that belong to this trainer."""

    stamp: float
    reports: tuple[NodeHealth, ...]


@dataclass(frozen=True, slots=True, kw_only=True)
class NodeSettings:
    """One node's parameters and package versions, each as a JSON object."""

    stamp: float
    node: str
    values: str
    versions: str
