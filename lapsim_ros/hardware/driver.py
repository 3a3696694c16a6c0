"""The interface that every kind of rig implements."""

from collections.abc import Iterable, Mapping
from typing import NamedTuple, Protocol

from lapsim_ros.core.errors import LapsimError
from lapsim_ros.hardware.rig import RigJoint


class RigError(LapsimError):
    """Something is wrong with the rig. `joint` names the one at fault, if there is one."""

    def __init__(self, message: str, joint: str = "") -> None:
        super().__init__(f"{joint} {message}" if joint else message)
        self.joint = joint
        self.readings: Mapping[str, Reading] = {}  # what a read got from the ports that are sound


class Reading(NamedTuple):
    """What one joint says of itself."""

    position: float  # rad or m; meaningless unless `homed`
    torque: bool = True
    homed: bool = True
    alarm: str = ""  # the servo's own complaint, such as "overload"
    goal: float | None = None  # where the servo was last sent, if it tells


def positions(joints: Iterable[RigJoint], readings: Mapping[str, Reading]) -> list[float]:
    """Return the positions of some joints, all of which have been read."""
    return [readings[joint.name].position for joint in joints]


class Driver(Protocol):
    """A rig's joints, by their names in `joint_states`. Any method may raise `RigError`."""

    silence_hint: str  # what to check when a joint does not answer

    def read(self) -> dict[str, Reading]:
        """Return the readings, after retries. A joint that gave none is left out."""

    def objection(self) -> str:
        """Return why no goal may be sent just now, or an empty string."""

    def engage(self, positions: Mapping[str, float]) -> None:
        """Make every joint hold the position where it stands, with all limits set."""

    def write(self, goals: Mapping[str, float]) -> None:
        """Send goals to some of the joints."""

    def reconnect(self) -> None:
        """After a fault, connect again."""

    def recover(self) -> None:
        """Clear the last reading's alarms where their cause has gone. Those joints go limp."""

    def home(self) -> tuple[str, ...]:
        """Take the joints that need homing to be at their known pose, and return their names."""

    def close(self) -> None:
        """Leave the rig as its file says, and let go of the connection."""
