"""Dynamixel X series servos, Protocol 2.0, through `dynamixel-sdk`."""

import itertools
import math
import operator
import time
from collections.abc import Iterator, Mapping, Sequence

import dynamixel_sdk as sdk

from lapsim_ros.core.parameter_values import Rule
from lapsim_ros.core.parameters import Parameter
from lapsim_ros.hardware.bus import (
    SPEED_HEADROOM,
    Block,
    Check,
    Register,
    ServoBus,
    ServoError,
    ServoStatus,
    name_alarms,
)
from lapsim_ros.hardware.dynamixel import registers as reg
from lapsim_ros.hardware.rig import RigJoint
from lapsim_ros.hardware.serial_port import SerialPort

_UNWANTED_DRIVE_BITS = 0x04 | 0x08  # a profile by time; torque on at any goal
_PROTECTIONS = 0x04 | 0x20  # against overheating and overload
_WATCHDOG_COUNT = 8  # of 20 ms
_JITTER = 8  # ticks; allows for firmware whose goal follows the shaft while torque is off
_HEALTH_TURNS = 3  # every third poll asks a third of the servos
_LONG_GAP = 0.1  # s between polls, after which the watchdog may have tripped


class DynamixelBus(ServoBus):
    """A bus of Dynamixel servos.

    Each poll reads every position. Health takes a second request, so it is read in turns.
    """

    MODELS = reg.MODELS
    BAUD_RATES = (9_600, 57_600, 115_200, 1_000_000, 2_000_000, 3_000_000, 4_000_000)
    CYCLE_BITS = (890, 210)
    MODEL = Register("model", 0, 2)
    ID = Register("id", 7)
    BAUD = Register("baud rate", 8)
    TORQUE = Register("torque switch", 64)
    HOME = Register("homing mark", 76, 2)  # Velocity I Gain
    HOME_BASE = 12_000
    MOST_TURNS = 256
    USABLE_TURNS = 250
    TICK_SETTING = Parameter("reverse_mode", bool, False, Rule("Bit 0 of the Drive Mode"))
    GOAL_CLEARS_ALARM = False

    def __init__(self, port: SerialPort) -> None:
        super().__init__(port)
        self._protocol = sdk.PacketHandler(2.0)
        self._health: dict[int, Block] = {}
        self._polls = itertools.count()
        self._last_poll = 0.0

    def scan(self) -> Iterator[int]:
        """Ping the whole bus at once."""
        found, _ = self._protocol.broadcastPing(self.port)
        yield from sorted(found)

    def wanted_settings(self, servo_id: int, limits: tuple[int, int] | None) -> dict[Register, int]:
        """Ask for the right position mode, a profile by speed, and nothing done unasked."""
        stored = self.read_one(servo_id, reg.RETURN_DELAY.through(reg.SHUTDOWN))
        if stored.get(reg.HOMING_OFFSET):
            raise ServoError(
                servo_id, "has a Homing Offset; set it to 0 in Dynamixel Wizard, then calibrate"
            )
        wanted = {
            reg.RETURN_DELAY: 0,
            reg.DRIVE_MODE: stored.get(reg.DRIVE_MODE) & ~_UNWANTED_DRIVE_BITS,
            reg.MODE: reg.POSITION_MODE if limits else reg.MULTI_TURN_MODE,
            reg.SECONDARY_ID: reg.NO_SECONDARY_ID,
            reg.STARTUP: 0,  # it could apply torque at power-up, or bring back a stale homing mark
            reg.SHUTDOWN: stored.get(reg.SHUTDOWN) | _PROTECTIONS,
        }
        if limits:
            wanted[reg.MIN_POSITION], wanted[reg.MAX_POSITION] = limits
        return {key: value for key, value in wanted.items() if stored.get(key) != value}

    def tick_setting(self, servo_id: int) -> int:
        """Return 1 in reverse mode, and else 0."""
        return self.read_one(servo_id, reg.DRIVE_MODE).get(reg.DRIVE_MODE) & reg.REVERSE_BIT

    def position_limits(self, servo_id: int) -> tuple[int, int]:
        """Return the position limits."""
        stored = self.read_one(servo_id, reg.MAX_POSITION.through(reg.MIN_POSITION))
        return stored.get(reg.MIN_POSITION), stored.get(reg.MAX_POSITION)

    def poll(self, ids: Sequence[int]) -> dict[int, ServoStatus]:
        """Health is read at once from any servo that alerts, or may have restarted or tripped."""
        before, self._last_poll = self._last_poll, time.monotonic()
        positions = self.read(ids, reg.POSITION)
        turn, between_turns = divmod(next(self._polls), _HEALTH_TURNS)
        due = () if between_turns else ids[turn % _HEALTH_TURNS :: _HEALTH_TURNS]
        self._health = {
            servo_id: health
            for servo_id, health in self._health.items()
            if time.monotonic() - before < _LONG_GAP
            and servo_id not in due
            and servo_id in positions
            and not positions[servo_id].error & reg.ALERT_BIT
        }
        unknown = [servo_id for servo_id in positions if servo_id not in self._health]
        self._health |= self.read(unknown, self.TORQUE.through(reg.WATCHDOG))
        return {
            servo_id: ServoStatus(
                ticks=positions[servo_id].get(reg.POSITION),
                torque=bool(health.get(self.TORQUE)),
                home_turn=self._home_turn(health),
                alarm=name_alarms(health.get(reg.HARDWARE_ERROR), reg.ALARMS),
                needs_arming=health.get(reg.WATCHDOG) != _WATCHDOG_COUNT,
            )
            for servo_id, health in self._health.items()
        }

    def arm(self, goals: Mapping[RigJoint, int]) -> None:
        """This also clears a tripped watchdog, which has wiped the profile and locked the goals."""
        ids = [joint.id for joint in goals]
        self.write(reg.WATCHDOG, dict.fromkeys(ids, 0))
        self.write(reg.PROFILE_ACCELERATION, dict.fromkeys(ids, 0))
        self.write(reg.PROFILE_VELOCITY, {joint.id: _profile_velocity(joint) for joint in goals})
        self.write(reg.GOAL_PWM, {joint.id: self._goal_pwm(joint) for joint in goals})
        self.write(reg.GOAL, {joint.id: ticks for joint, ticks in goals.items()}, _is_near)
        self.write(reg.WATCHDOG, dict.fromkeys(ids, _WATCHDOG_COUNT), _is_set_or_tripped)

    def set_goals(self, goals: Mapping[int, int]) -> None:
        """Send goals in two's complement."""
        self.send(reg.GOAL, goals)

    def clear_alarm(self, servo_id: int, status: ServoStatus) -> None:  # noqa: ARG002
        """Reboot the servo, which is the only way. It forgets its turns."""
        self._health.clear()
        self._protocol.reboot(self.port, servo_id)
        self.read_one(servo_id, self.MODEL)

    def write(
        self, register: Register, values: Mapping[int, int], is_taken: Check = operator.eq
    ) -> None:
        """Write and check, and forget what was known of the servos' health."""
        self._health.clear()
        super().write(register, values, is_taken)

    def _goal_pwm(self, joint: RigJoint) -> int:
        stored_limit = self.read_one(joint.id, reg.PWM_LIMIT).get(reg.PWM_LIMIT)
        return min(round(joint.max_torque * reg.FULL_PWM), stored_limit)

    def _sync_read(self, ids: Sequence[int], span: Register) -> Iterator[tuple[int, Block]]:
        # The SDK's GroupSyncRead drops the error byte, and every reply after a bad one.
        self._protocol.syncReadTx(self.port, span.address, span.size, list(ids), len(ids), False)
        for _ in ids:
            packet, result = self._protocol.rxPacket(self.port, False)
            if result == sdk.COMM_SUCCESS:
                end = sdk.PKT_INSTRUCTION + sdk.DXL_MAKEWORD(*packet[5:7]) - 2  # before the CRC
                data = bytes(packet[sdk.PKT_ERROR + 1 : end])
                yield packet[sdk.PKT_ID], Block(span.address, data, packet[sdk.PKT_ERROR])

    def _sync_write(self, register: Register, parameters: list[int]) -> None:
        self._protocol.syncWriteTxOnly(
            self.port, register.address, register.size, parameters, len(parameters)
        )


def _is_near(goal: int, found: int) -> bool:
    return abs(found - goal) <= _JITTER


def _is_set_or_tripped(count: int, found: int) -> bool:
    # After a stall just now it has tripped again, which the next poll will find.
    return found in (count, reg.WATCHDOG_TRIPPED)


def _profile_velocity(joint: RigJoint) -> int:
    # Rounded up, since zero would mean no limit at all.
    ticks_a_second = SPEED_HEADROOM * joint.max_speed * abs(joint.readings_per_unit)
    return min(math.ceil(ticks_a_second / reg.VELOCITY_UNIT), reg.MOST_VELOCITY)
