"""What the emulated servos share: a register table, a shaft that lags, and faults to inject."""

import math
from abc import ABC, abstractmethod
from typing import NamedTuple

TICKS_PER_TURN = 4096
BROADCAST_ID = 0xFE
PING, READ, WRITE, SYNC_READ, SYNC_WRITE = 0x01, 0x02, 0x03, 0x82, 0x83
_LAG = 0.02  # s; the position loop's time constant
_FALLING_SPEED = 1000  # ticks/s, under a load that the motor does not bear
_SLIDING_SAG = 5.0  # ticks; a lighter load leaves the shaft where friction holds it in its play
VOLTAGE, OVERHEAT, OVERLOAD = 0x01, 0x04, 0x20  # the same flags in both families
_FLAG_BITS = {"voltage": VOLTAGE, "overheat": OVERHEAT, "overload": OVERLOAD}


class Request(NamedTuple):
    """An instruction packet whose checksum was right."""

    id: int
    instruction: int
    parameters: bytes


class Servo(ABC):
    """One servo. `shaft` is its true angle in ticks, of which it knows only the part it counted."""

    address_size: int  # bytes in the address and length fields of an instruction
    waits_its_turn: bool  # in a sync read, it answers only after the servo before it

    def __init__(self, servo_id: int, baud: int, shaft: float) -> None:
        self.table = bytearray(256)
        self.shaft = shaft
        self.forgotten_ticks = 0
        self.flags = 0
        self.flag_causes = 0
        self.sag = 0.0  # ticks by which a steady load keeps it from its goal
        self.backlash = 0.0  # ticks of play in all between the motor and the shaft, which is sensed
        self.is_resting = False  # something else bears its sag, until the motor takes the weight
        self.load = 0.0  # the share of its full torque that it needs to keep from falling
        self.has_sync_read = True
        self.jammed = False
        self.silent = False
        self.replies_to_drop = 0
        self.replies_to_corrupt = 0
        self._rests_at, self._was_limp = shaft, True
        self._motor_lead = 0.0  # ticks by which the motor is ahead of the shaft, within the play
        self._set_factory_settings(servo_id, baud)
        self.power_cycle()

    @staticmethod
    @abstractmethod
    def take_request(buffer: bytearray) -> Request | None:
        """Remove and return the first whole packet in `buffer`, discarding any noise before it."""

    @property
    @abstractmethod
    def id(self) -> int:
        """Its id on the bus."""

    @property
    @abstractmethod
    def baud(self) -> int:
        """The only baud rate that it understands."""

    @property
    @abstractmethod
    def return_delay(self) -> float:
        """Seconds that it waits before it answers."""

    @property
    @abstractmethod
    def torque(self) -> bool:
        """Whether its motor is driven."""

    @property
    @abstractmethod
    def drive(self) -> float:
        """The share of its full torque that it may use just now."""

    @abstractmethod
    def handle(self, instruction: int, parameters: bytes) -> bytes:
        """Carry out an instruction, and return the status packet."""

    @abstractmethod
    def _run(self, seconds: float) -> None:
        """Run the firmware for some time."""

    @abstractmethod
    def _sense(self, shaft: float) -> float:
        """Return an angle as the servo's settings make it appear."""

    @abstractmethod
    def _set_factory_settings(self, servo_id: int, baud: int) -> None:
        """Give a new servo its state, and fill its control table."""

    @abstractmethod
    def _boot(self) -> None:
        """Give the volatile registers their power-up values."""

    def advance(self, seconds: float) -> None:
        """Let time pass."""
        if self._was_limp:
            self._rests_at = self.shaft
        self._run(seconds)
        self._was_limp = not self.torque
        if self.load > self.drive and not self.jammed:
            self.shaft -= _FALLING_SPEED * seconds

    def hear_packet(self) -> None:  # noqa: B027 - only a servo with a watchdog cares
        """Notice a packet on the bus, whoever it is for."""

    def power_cycle(self) -> None:
        """Switch off and on: the count of whole turns is lost, with every volatile register."""
        self.forget_turns()
        self.flags = self.flag_causes
        self._boot()

    def forget_turns(self) -> None:
        """Count from within the present turn."""
        self.forgotten_ticks = round(self._sense(self.shaft)) // TICKS_PER_TURN * TICKS_PER_TURN

    def set_flag(self, name: str, present: bool) -> None:
        """Start or end a wrong "voltage", "overheat" or "overload". Its flag outlasts the cause."""
        bit = _FLAG_BITS[name]
        self.flag_causes = self.flag_causes | bit if present else self.flag_causes & ~bit
        self.flags |= self.flag_causes

    @property
    def counted_ticks(self) -> int:
        """The position that the servo believes in."""
        return round(self._sense(self.shaft)) - self.forgotten_ticks

    def get(self, address: int, size: int = 1, signed: bool = False) -> int:
        """Read a register."""
        return int.from_bytes(self.table[address : address + size], "little", signed=signed)

    def put(self, address: int, size: int, value: int) -> None:
        """Write a register, with no check."""
        self.table[address : address + size] = value.to_bytes(size, "little", signed=value < 0)

    def _move(self, goal: int, top_speed: float, seconds: float) -> None:
        """Close in on a goal: at `top_speed` ticks a second while far, then exponentially."""
        if self.jammed or top_speed <= 0 or self.load > self.drive:
            return
        # A load takes up the play on its own side. Without one, the motor has to cross it.
        is_loaded = abs(self.sag) >= _SLIDING_SAG
        play, lead = (0.0, 0.0) if is_loaded else (self.backlash / 2, self._motor_lead)
        droop = self.sag + math.copysign(self.backlash / 2 - play, self.sag)
        end = self._hanging_from(goal + self.forgotten_ticks, droop)
        error = end - self._sense(self.shaft) - lead
        cruise = min(seconds, max(0.0, abs(error) / top_speed - _LAG))
        left = (abs(error) - top_speed * cruise) * math.exp((cruise - seconds) / _LAG)
        direction = self._sense(1) - self._sense(0)
        travel = error - math.copysign(left, error)
        self._motor_lead = min(max(lead + travel, -play), play)
        self.shaft += direction * (lead + travel - self._motor_lead)

    def _hanging_from(self, goal: float, droop: float) -> float:
        """Return where the shaft ends up. The droop sets in as the goal leaves a resting place."""
        away = abs(goal - self._sense(self._rests_at))
        self.is_resting &= away < abs(droop)
        return goal + (math.copysign(away, droop) if self.is_resting else droop)
