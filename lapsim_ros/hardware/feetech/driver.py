"""Feetech STS servos, through `ftservo-python-sdk`."""

import math
import operator
from collections.abc import Iterator, Mapping, Sequence

import scservo_sdk as sdk

from lapsim_ros.core.parameter_values import Rule
from lapsim_ros.core.parameters import Parameter
from lapsim_ros.hardware.bus import (
    SPEED_HEADROOM,
    Block,
    Check,
    Register,
    ServoBus,
    ServoStatus,
    name_alarms,
)
from lapsim_ros.hardware.feetech import registers as reg
from lapsim_ros.hardware.rig import HIGHEST_ID, RigJoint
from lapsim_ros.hardware.serial_port import SerialPort

_PROTECTIONS = 0x04 | 0x08 | 0x20  # against overheating, too much current and overload
# The thresholds for full drive. A servo with less could stall below them until it burns out.
_OVERLOAD_PERCENT = 80
_FULL_CURRENT, _RATED_CURRENT = 500, 310  # of 6.5 mA: the memory table's, and the data sheet's
_EASED, _RATED_LOAD = 0.7, 0.3  # of max_torque, and of full drive
_REPLY_OVERHEAD = 6  # bytes around the data


class FeetechBus(ServoBus):
    """A bus of Feetech servos.

    A goal switches torque on, so each poll checks every servo for a restart.
    """

    MODELS = reg.MODELS
    BAUD_RATES = (1_000_000, 500_000, 250_000, 128_000, 115_200, None, 57_600, 38_400)
    CYCLE_BITS = (160, 280)
    MODEL = Register("model", 3, 2)
    ID = Register("id", 5)
    BAUD = Register("baud rate", 6)
    TORQUE = Register("torque switch", 40)
    HOME = Register("homing mark", 44, 2)  # the duty cycle of PWM mode
    HOME_BASE = 10
    MOST_TURNS = 8
    USABLE_TURNS = 7
    TICK_SETTING = Parameter("position_offset", int, 0, Rule("The offset", low=-4095, high=4095))
    GOAL_CLEARS_ALARM = True

    def __init__(self, port: SerialPort) -> None:
        super().__init__(port)
        self._protocol = sdk.sms_sts(port)
        self._has_sync_read: dict[int, bool] = {}  # of the servos that have ever answered

    def scan(self) -> Iterator[int]:
        """Ping each id in turn: these servos would all answer a broadcast at once."""
        for servo_id in range(HIGHEST_ID + 1):
            if self._protocol.ping(servo_id)[1] == sdk.COMM_SUCCESS:
                yield servo_id

    def wanted_settings(self, servo_id: int, limits: tuple[int, int] | None) -> dict[Register, int]:
        """Ask for position mode. Limits of zero and a bit of the phase make it multi-turn."""
        stored = self.read_one(servo_id, reg.MIN_POSITION.through(reg.MODE))
        wanted = {
            reg.MODE: reg.POSITION_MODE,
            reg.RESOLUTION: 1,
            reg.UNLOADING: stored.get(reg.UNLOADING) | _PROTECTIONS,
            reg.PHASE: stored.get(reg.PHASE) & ~reg.MULTI_TURN_BIT
            | (0 if limits else reg.MULTI_TURN_BIT),
        }
        wanted[reg.MIN_POSITION], wanted[reg.MAX_POSITION] = limits or (0, 0)
        return {key: value for key, value in wanted.items() if stored.get(key) != value}

    def tick_setting(self, servo_id: int) -> int:
        """Return the position offset in ticks. Its sign lies between the bits of its magnitude."""
        high, low = divmod(
            self.read_one(servo_id, reg.OFFSET).get(reg.OFFSET), 1 << reg.OFFSET_SIGN_BIT
        )
        ticks = (high >> 1 << reg.OFFSET_SIGN_BIT) + low
        return -ticks if high & 1 else ticks

    def position_limits(self, servo_id: int) -> tuple[int, int]:
        """Return the angle limits."""
        stored = self.read_one(servo_id, reg.MIN_POSITION.through(reg.MAX_POSITION))
        return stored.get(reg.MIN_POSITION), stored.get(reg.MAX_POSITION)

    def describe(self, servo_id: int) -> str:
        """Add whether it must be read by itself, which is slower."""
        words = super().describe(servo_id)
        return words if self._has_sync_read[servo_id] else f"{words}, no sync read"

    def poll(self, ids: Sequence[int]) -> dict[int, ServoStatus]:
        """Read torque, homing mark and position together; the alarms come with any reply."""
        return {
            servo_id: ServoStatus(
                ticks=self._protocol.scs_tohost(block.get(reg.POSITION), reg.SIGN_BIT),
                torque=block.get(self.TORQUE) == 1,
                home_turn=self._home_turn(block),
                alarm=name_alarms(block.error, reg.ALARMS),
                goal=self._protocol.scs_tohost(block.get(reg.GOAL), reg.SIGN_BIT),
            )
            for servo_id, block in self.read(ids, self.TORQUE.through(reg.POSITION)).items()
        }

    def arm(self, goals: Mapping[RigJoint, int]) -> None:
        """The limits go first, because the goal itself applies torque."""
        ids = [joint.id for joint in goals]
        self.write(
            reg.LOCK, dict.fromkeys(ids, 1)
        )  # so that the thresholds last only until power-off
        self.write(
            reg.OVERLOAD_THRESHOLD, {joint.id: _overload_threshold(joint) for joint in goals}
        )
        self.write(reg.CURRENT_THRESHOLD, {joint.id: _current_threshold(joint) for joint in goals})
        self.write(reg.ACCELERATION, dict.fromkeys(ids, 0))
        self.write(reg.GOAL_SPEED, {joint.id: self._goal_speed(joint) for joint in goals})
        self.write(reg.TORQUE_LIMIT, {j.id: round(j.max_torque * reg.FULL_TORQUE) for j in goals})
        self.write(reg.GOAL, self._encode({joint.id: ticks for joint, ticks in goals.items()}))

    def set_goals(self, goals: Mapping[int, int]) -> None:
        """Send goals as sign and magnitude."""
        self.send(reg.GOAL, self._encode(goals))

    def clear_alarm(self, servo_id: int, status: ServoStatus) -> None:
        """A new goal ends a protection; with a torque limit of zero, it moves nothing."""
        self.write(reg.TORQUE_LIMIT, {servo_id: 0})
        self.set_goals({servo_id: status.ticks})
        self.write(self.TORQUE, {servo_id: 0})

    def write(
        self, register: Register, values: Mapping[int, int], is_taken: Check = operator.eq
    ) -> None:
        """Write and check, and see to it that a limp servo stays limp.

        Firmware that takes a speed for part of the goal would set off for the last goal it had.
        """
        if register not in (self.HOME, reg.GOAL_SPEED):
            super().write(register, values, is_taken)
            return
        before = {i: self.read_one(i, self.TORQUE.through(reg.TORQUE_LIMIT)) for i in values}
        limits = {
            i: was.get(reg.TORQUE_LIMIT) for i, was in before.items() if was.get(self.TORQUE) != 1
        }
        super().write(reg.TORQUE_LIMIT, dict.fromkeys(limits, 0))
        super().write(register, values, is_taken)
        super().write(self.TORQUE, dict.fromkeys(limits, 0))
        super().write(reg.TORQUE_LIMIT, limits)

    def ease(self, joint: RigJoint, *, eased: bool) -> None:
        """Keep below the thresholds that `arm` has set, and within the rated load."""
        share = min(_EASED * joint.max_torque, _RATED_LOAD) if eased else joint.max_torque
        self.write(reg.TORQUE_LIMIT, {joint.id: round(share * reg.FULL_TORQUE)})

    def lock_settings(self, servo_id: int, *, locked: bool) -> None:
        """A setting written while locked is forgotten at power-off."""
        self.write(reg.LOCK, {servo_id: int(locked)})

    def _encode(self, goals: Mapping[int, int]) -> dict[int, int]:
        return {key: self._protocol.scs_toscs(ticks, reg.SIGN_BIT) for key, ticks in goals.items()}

    def _goal_speed(self, joint: RigJoint) -> int:
        fine = self.read_one(joint.id, reg.PHASE).get(reg.PHASE) & reg.FINE_SPEED_BIT
        # Rounded up, since zero may mean no limit at all.
        ticks_a_second = SPEED_HEADROOM * joint.max_speed * abs(joint.readings_per_unit)
        steps = math.ceil(ticks_a_second / reg.COARSE_SPEED_UNIT)
        return min(steps * (reg.COARSE_SPEED_UNIT if fine else 1), reg.MOST_SPEED)

    def _sync_read(self, ids: Sequence[int], span: Register) -> Iterator[tuple[int, Block]]:
        """Ask singly those servos whose firmware has never answered a sync read."""
        # The SDK's GroupSyncRead keeps the old values when no reply comes.
        if together := [servo_id for servo_id in ids if self._has_sync_read.get(servo_id, True)]:
            self._protocol.syncReadTx(span.address, span.size, together, len(together))
            for servo_id, block in self._replies(len(together), span):
                self._has_sync_read[servo_id] = True
                yield servo_id, block
        for asked in ids:
            if not self._has_sync_read.get(asked):
                self._protocol.readTx(asked, span.address, span.size)
                for servo_id, block in self._replies(1, span):
                    self._has_sync_read.setdefault(servo_id, False)
                    yield servo_id, block

    def _replies(self, count: int, span: Register) -> Iterator[tuple[int, Block]]:
        self.port.setPacketTimeout((_REPLY_OVERHEAD + span.size) * count)
        for _ in range(count):
            packet, result = self._protocol.rxPacket()
            if result == sdk.COMM_SUCCESS:
                data = bytes(packet[sdk.PKT_PARAMETER0 : -1])
                yield packet[sdk.PKT_ID], Block(span.address, data, packet[sdk.PKT_ERROR])

    def _sync_write(self, register: Register, parameters: list[int]) -> None:
        self._protocol.syncWriteTxOnly(register.address, register.size, parameters, len(parameters))


def _overload_threshold(joint: RigJoint) -> int:
    return max(1, round(joint.max_torque * _OVERLOAD_PERCENT))


def _current_threshold(joint: RigJoint) -> int:
    return min(round(joint.max_torque * _FULL_CURRENT), _RATED_CURRENT)
