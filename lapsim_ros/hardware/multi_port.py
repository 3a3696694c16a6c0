"""A rig's servos on one serial port or several, as one driver."""

import itertools
from collections.abc import Callable, Iterable, Mapping, Sequence
from typing import TypeVar

from lapsim_ros.hardware.driver import Reading, RigError
from lapsim_ros.hardware.rig import RigJoint
from lapsim_ros.hardware.servo_driver import SILENCE_HINT, ServoDriver

T = TypeVar("T")


class MultiPortDriver:
    """The `Driver` for servos. A port that fails keeps no other from being stopped or released."""

    silence_hint = SILENCE_HINT

    def __init__(self, ports: Sequence[ServoDriver]) -> None:
        self.ports = ports

    @property
    def warnings(self) -> list[str]:
        """What `check` found odd but allowed."""
        return [warning for port in self.ports for warning in port.warnings]

    def check(self) -> None:
        """Check that each servo fits the rig file. This writes nothing."""
        try:
            for port in self.ports:
                port.check()
        except RigError:
            self._refuse_swapped()
            raise

    def configure(self) -> None:
        """Check every servo, and only then store the mode and limits that each needs."""
        self.check()
        for port in self.ports:
            port.store_settings()

    def read(self) -> dict[str, Reading]:
        """Poll each port. If one fails, its error carries the readings of the others."""
        readings: dict[str, Reading] = {}
        try:
            self._on_every_port(lambda port: readings.update(port.read()))
        except RigError as error:
            error.readings = readings
            raise
        return readings

    def objection(self) -> str:
        """Return none: `configure` has checked the servos."""
        return ""

    def engage(self, positions: Mapping[str, float]) -> None:
        """Set goals and limits, and only then apply torque."""
        for port in self.ports:
            port.engage(_on(port, positions))

    def write(self, goals: Mapping[str, float]) -> None:
        """Send goals, but only to servos that were holding at the last reading."""
        self._on_every_port(lambda port: port.write(_on(port, goals)))

    def reconnect(self) -> None:
        """Open the ports anew. All close first, since two adapters may have traded names."""
        for port in self.ports:
            port.disconnect()
        self._on_every_port(ServoDriver.reconnect)

    def recover(self) -> None:
        """Clear alarms, and check the servos as at the start."""
        for port in self.ports:
            port.clear_alarms()
        self.configure()

    def home(self, joints: Iterable[RigJoint] | None = None) -> tuple[str, ...]:
        """Home the joints that need it, or else the ones given. All succeed, or none."""
        given = None if joints is None else list(joints)
        turns = [(port, port.find_turns(given)) for port in self.ports]
        for port, found in turns:
            port.mark_turns(found)
        return tuple(joint.name for _, found in turns for joint in found)

    def release(self, joints: Iterable[RigJoint]) -> None:
        """Switch torque off."""
        given = list(joints)
        self._on_every_port(lambda port: port.release(j for j in port.joints if j in given))

    def close(self) -> None:
        """Release the servos if the rig file says so; otherwise they hold their last goals."""
        self._on_every_port(ServoDriver.close)

    def _refuse_swapped(self) -> None:
        for port, other in itertools.permutations(self.ports, 2):
            if port.holds_calibration_of(other.joints) and not port.holds_calibration_of(
                port.joints
            ):
                raise RigError(
                    f"the arms are swapped: the {port.joints[0].side} arm's port, {port.device}, "
                    f"leads to the arm with the {other.joints[0].side} one's calibration; exchange "
                    "the two ports, and name them as in /dev/serial/by-id so that they stay put"
                )

    def _on_every_port(self, job: Callable[[ServoDriver], object]) -> None:
        """Do a job on all ports, and then raise the first error."""
        errors = []
        for port in self.ports:
            try:
                job(port)
            except RigError as error:
                errors.append(error)
        if errors:
            raise errors[0]


def _on(port: ServoDriver, values: Mapping[str, T]) -> dict[str, T]:
    return {joint.name: values[joint.name] for joint in port.joints if joint.name in values}
