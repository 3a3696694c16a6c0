"""Read SO-101 leader arms. Nothing is ever written to their servos."""

import math
from collections.abc import Mapping
from pathlib import Path

from lapsim_ros.control.leader import Handle
from lapsim_ros.core.errors import LapsimError
from lapsim_ros.core.types.basics import Side, clip
from lapsim_ros.hardware.driver import Reading, RigError, positions
from lapsim_ros.hardware.monitor import Monitor
from lapsim_ros.hardware.rig import Rig
from lapsim_ros.hardware.rig_file import load_rig
from lapsim_ros.hardware.servo_driver import SILENCE_HINT, ServoDriver
from lapsim_ros.hardware.so101.kinematics import Angles
from lapsim_ros.hardware.so101.placement import roll_of

_CLOSED, _OPEN = 0.05, 0.5  # of the trigger's travel, so that one finger can work all of it
_RETRY_PERIOD = 1.0  # s


def load_leaders(file: str) -> Rig:
    """Read the file of the leader arms, which is a rig file of SO-101s."""
    if not file:
        raise LapsimError(
            "no leader arms are named; write their file with 'lapsim rig import --role leader', "
            "and give it with --leaders"
        )
    rig = load_rig(Path(file))
    if direct := [side for side in rig.tools if side not in rig.arms]:
        raise LapsimError(
            f"{file}: the {direct[0]} tool is no SO-101, so it cannot lead; "
            "write the leaders' file with 'lapsim rig import --role leader'"
        )
    if rig.devices and not rig.leads:
        raise LapsimError(f"{file}: these are followers; if they are to lead, write 'role: leader'")
    return rig


class LeaderArm:
    """One leader arm on its port. After a failure it connects again by itself."""

    def __init__(self, side: Side, rig: Rig, port: ServoDriver) -> None:
        self.problem = ""  # why the last read gave no handle
        self._placement = rig.arms[side]
        self._port = port
        self._monitor = Monitor(port.joints, SILENCE_HINT)
        self._roll = 0.0  # counted on where the encoder's turn ends
        self._retry_at: float | None = None

    def read(self, now: float) -> Handle | None:
        """Return where the arm is held, unless it cannot be read."""
        if self._retry_at is not None and now < self._retry_at:
            return None
        try:
            if self._retry_at is not None:
                self._port.reconnect()
            handle = self._handle(self._port.read())
            if self._retry_at is not None:
                self._port.check()  # another arm may have the port's name now
        except RigError as error:
            self.problem, self._retry_at = str(error), now + _RETRY_PERIOD
            self._port.disconnect()
            return None
        self.problem, self._retry_at = "", None
        return handle

    def _handle(self, readings: Mapping[str, Reading]) -> Handle:
        self._monitor.check_sound(readings)
        if holding := [name for name, reading in readings.items() if reading.torque]:
            raise RigError("has torque; support the arm, and switch it off and on", holding[0])
        angles, trigger = Angles(*positions(self._port.joints, readings)), self._port.joints[-1]
        pulled = (angles.gripper - trigger.low) / (trigger.high - trigger.low)
        opening = clip((pulled - _CLOSED) / (_OPEN - _CLOSED), 0.0, 1.0)
        self._roll += math.remainder(roll_of(angles) - self._roll, math.tau)
        return Handle(self._placement.from_board(angles), self._roll, opening)
