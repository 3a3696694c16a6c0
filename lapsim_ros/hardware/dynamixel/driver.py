"""Dynamixel X series servos, Protocol 2.0, through `dynamixel-sdk`. Facts: the ROBOTIS e-Manual."""

import itertools
import math
import operator
import time
from collections.abc import Iterator, Mapping, Sequence
from types import MappingProxyType

import dynamixel_sdk as sdk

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
from lapsim_ros.hardware.rig import TICK_SETTINGS, TICKS_PER_TURN, RigJoint
from lapsim_ros.hardware.serial_port import SerialPort

_RETURN_DELAY = Register("return delay", 9)
_DRIVE_MODE = Register("drive mode", 10)
_MODE = Register("operating mode", 11)
_SECONDARY_ID = Register("secondary id", 12)
_HOMING_OFFSET = Register("homing offset", 20, 4)
_PWM_LIMIT = Register("PWM limit", 36, 2)
_MAX_POSITION = Register("highest position", 48, 4)
_MIN_POSITION = Register("lowest position", 52, 4)
_STARTUP = Register("startup configuration", 60)
_SHUTDOWN = Register("shutdown conditions", 63)
_HARDWARE_ERROR = Register("hardware error", 70)
_WATCHDOG = Register("bus watchdog", 98)
_GOAL_PWM = Register("torque limit", 100, 2)
_PROFILE_ACCELERATION = Register("acceleration", 108, 4)
_PROFILE_VELOCITY = Register("speed limit", 112, 4)
_GOAL = Register("goal position", 116, 4, signed=True)
_POSITION = Register("present position", 132, 4, signed=True)

_POSITION_MODE, _MULTI_TURN_MODE = 3, 4
_REVERSE_BIT = 0x01  # of the drive mode
_UNWANTED_DRIVE_BITS = 0x04 | 0x08  # a profile by time; torque on at any goal
_NO_SECONDARY_ID = 255  # with one, a servo would also obey another joint's goals
_PROTECTIONS = 0x04 | 0x20  # against overheating and overload
_ALERT_BIT = 0x80
_ALARMS = {
    0x01: "a wrong supply voltage",
    0x04: "overheating",
    0x08: "an encoder error",
    0x10: "an electrical fault",
    0x20: "overload",
}
_FULL_PWM = 885
_VELOCITY_UNIT = 0.229 * TICKS_PER_TURN / 60  # ticks/s
_MOST_VELOCITY = 32_767
_WATCHDOG_COUNT = 8  # of 20 ms
_WATCHDOG_TRIPPED = 0xFF
_JITTER = 8  # ticks; allows for firmware whose goal follows the shaft while torque is off
_HEALTH_TURNS = 3  # every third poll asks a third of the servos
_LONG_GAP = 0.1  # s between polls, after which the watchdog may have tripped
_MODEL_NUMBERS = {
    "XC330": (1210, 1220, 1230, 1240),
    "XC430": (1070, 1080, 1160),
    "XD430": (1001, 1011),
    "XD540": (1101, 1111),
    "XH430": (1000, 1010, 1040, 1050),
    "XH540": (1100, 1110, 1140, 1150),
    "XL330": (1190, 1200),
    "XL430": (1060, 1090),
    "XM430": (1020, 1030),
    "XM540": (1120, 1130),
    "XW430": (1270, 1280),
    "XW540": (1170, 1180, 1310),
}


class DynamixelBus(ServoBus):
    """Each poll reads every position. Health takes a second question, so it is read in turns."""

    MODELS = MappingProxyType({n: name for name, ns in _MODEL_NUMBERS.items() for n in ns})
    MODEL = Register("model", 0, 2)
    ID = Register("id", 7)
    BAUD = Register("baud rate", 8)
    TORQUE = Register("torque switch", 64)
    HOME = Register("homing mark", 76, 2)  # Velocity I Gain
    HOME_BASE = 12_000
    MOST_TURNS = 256
    TICK_SETTING = TICK_SETTINGS["dynamixel"]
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
        stored = self.read_one(servo_id, _RETURN_DELAY.through(_SHUTDOWN))
        if stored.get(_HOMING_OFFSET):
            raise ServoError(
                servo_id, "has a Homing Offset; set it to 0 in Dynamixel Wizard, then calibrate"
            )
        wanted = {
            _RETURN_DELAY: 0,
            _DRIVE_MODE: stored.get(_DRIVE_MODE) & ~_UNWANTED_DRIVE_BITS,
            _MODE: _POSITION_MODE if limits else _MULTI_TURN_MODE,
            _SECONDARY_ID: _NO_SECONDARY_ID,
            _STARTUP: 0,  # it could apply torque at power-up, or bring back a stale homing mark
            _SHUTDOWN: stored.get(_SHUTDOWN) | _PROTECTIONS,
        }
        if limits:
            wanted[_MIN_POSITION], wanted[_MAX_POSITION] = limits
        return {key: value for key, value in wanted.items() if stored.get(key) != value}

    def tick_setting(self, servo_id: int) -> int:
        """Return 1 in reverse mode, and else 0."""
        return self.read_one(servo_id, _DRIVE_MODE).get(_DRIVE_MODE) & _REVERSE_BIT

    def poll(self, ids: Sequence[int]) -> dict[int, ServoStatus]:
        """Health is read at once from any servo that alerts, or may have restarted or tripped."""
        before, self._last_poll = self._last_poll, time.monotonic()
        positions = self.read(ids, _POSITION)
        turn, between_turns = divmod(next(self._polls), _HEALTH_TURNS)
        due = () if between_turns else ids[turn % _HEALTH_TURNS :: _HEALTH_TURNS]
        self._health = {
            servo_id: health
            for servo_id, health in self._health.items()
            if time.monotonic() - before < _LONG_GAP
            and servo_id not in due
            and servo_id in positions
            and not positions[servo_id].error & _ALERT_BIT
        }
        unknown = [servo_id for servo_id in positions if servo_id not in self._health]
        self._health |= self.read(unknown, self.TORQUE.through(_WATCHDOG))
        return {
            servo_id: ServoStatus(
                ticks=positions[servo_id].get(_POSITION),
                torque=bool(health.get(self.TORQUE)),
                home_turn=self._home_turn(health),
                alarm=name_alarms(health.get(_HARDWARE_ERROR), _ALARMS),
                needs_arming=health.get(_WATCHDOG) != _WATCHDOG_COUNT,
            )
            for servo_id, health in self._health.items()
        }

    def arm(self, goals: Mapping[RigJoint, int]) -> None:
        """This also clears a tripped watchdog, which has wiped the profile and locked the goals."""
        ids = [joint.id for joint in goals]
        self.write(_WATCHDOG, dict.fromkeys(ids, 0))
        self.write(_PROFILE_ACCELERATION, dict.fromkeys(ids, 0))
        self.write(_PROFILE_VELOCITY, {joint.id: _profile_velocity(joint) for joint in goals})
        self.write(_GOAL_PWM, {joint.id: self._goal_pwm(joint) for joint in goals})
        self.write(_GOAL, {joint.id: ticks for joint, ticks in goals.items()}, _is_near)
        self.write(_WATCHDOG, dict.fromkeys(ids, _WATCHDOG_COUNT), _is_set_or_tripped)

    def set_goals(self, goals: Mapping[int, int]) -> None:
        """Send goals in two's complement."""
        self.send(_GOAL, goals)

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
        stored_limit = self.read_one(joint.id, _PWM_LIMIT).get(_PWM_LIMIT)
        return min(round(joint.max_torque * _FULL_PWM), stored_limit)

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
    return found in (count, _WATCHDOG_TRIPPED)


def _profile_velocity(joint: RigJoint) -> int:
    # Rounded up, since zero would mean no limit at all.
    ticks_a_second = SPEED_HEADROOM * joint.max_speed * abs(joint.readings_per_unit)
    return min(math.ceil(ticks_a_second / _VELOCITY_UNIT), _MOST_VELOCITY)
