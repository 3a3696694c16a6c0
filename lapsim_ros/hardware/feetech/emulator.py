"""A Feetech STS3215, after the maker's memory table. It has no watchdog and refuses nothing."""

from lapsim_ros.hardware.emulator.servo import (
    OVERLOAD,
    READ,
    TICKS_PER_TURN,
    VOLTAGE,
    WRITE,
    Request,
    Servo,
)

_HEADER = b"\xff\xff"
_BAUD_RATES = (1_000_000, 500_000, 250_000, 128_000, 115_200, 76_800, 57_600, 38_400)

_MODEL, _ID, _BAUD, _MIN_POSITION, _MAX_POSITION, _MAX_TORQUE, _PHASE = 3, 5, 6, 9, 11, 16, 18
_RESOLUTION, _MODE, _TORQUE, _GOAL, _GOAL_SPEED, _TORQUE_LIMIT = 30, 33, 40, 42, 46, 48
_PWM_SPEED, _LOCK, _POSITION, _STATUS = 44, 55, 56, 65
_UNLOADING, _PROTECTION_CURRENT, _OFFSET = 19, 28, 31
_PROTECTION_TORQUE, _PROTECTION_TIME, _OVERLOAD_TORQUE, _OVERCURRENT_TIME = 34, 35, 36, 38
_OVERCURRENT = 0x08  # a flag
_FINE_SPEED_BIT, _ZERO_IS_FULL_SPEED_BIT, _MULTI_TURN_BIT = 0x04, 0x08, 0x10  # of the phase
_SIGN_BIT, _OFFSET_SIGN_BIT = 0x8000, 0x800
_STALL_CURRENT = 2.7 / 0.0065  # in the register's unit of 6.5 mA
_STALLED = 20  # ticks from its goal, at which a jammed servo pushes with all that it may
_FULL_TORQUE = 1000
_COARSE_SPEED_UNIT = 50  # ticks/s
_NO_LOAD_SPEED = 3400  # ticks/s
_RETURN_DELAY = 100e-6  # s


def _checksum(body: bytes) -> int:
    return ~sum(body) & 0xFF


def _signed(word: int, sign_bit: int) -> int:
    return -(word - sign_bit) if word & sign_bit else word


class FeetechServo(Servo):
    """An emulated Feetech.

    Writing a goal switches its torque on. Settings last only if written while unlocked.
    """

    address_size = 1
    waits_its_turn = False

    def _set_factory_settings(self, servo_id: int, baud: int) -> None:
        # The manuals leave open whether the two speeds, which follow the goal, count as one too.
        self.speeds_apply_torque = False
        self.written: list[int] = []  # each stored address that the host has written to
        self._strained_for = {OVERLOAD: 0.0, _OVERCURRENT: 0.0}
        self.put(_MODEL, 2, 777)
        self.put(_ID, 1, servo_id)
        self.put(_BAUD, 1, _BAUD_RATES.index(baud))
        self.put(_MAX_POSITION, 2, TICKS_PER_TURN - 1)
        self.put(_MAX_TORQUE, 2, _FULL_TORQUE)
        self.put(_PHASE, 1, _FINE_SPEED_BIT | _ZERO_IS_FULL_SPEED_BIT)
        self.put(_RESOLUTION, 1, 1)
        self.put(_UNLOADING, 1, 44)
        self.put(_PROTECTION_CURRENT, 2, 500)
        self.put(_PROTECTION_TORQUE, 1, 20)
        self.put(_PROTECTION_TIME, 1, 200)
        self.put(_OVERLOAD_TORQUE, 1, 80)
        self.put(_OVERCURRENT_TIME, 1, 200)
        self._saved = self.table[:_TORQUE]

    def calibrate(self, offset: int, lowest: int, highest: int) -> None:
        """Store a position offset and angle limits, as LeRobot's calibration leaves them."""
        self.put(_OFFSET, 2, abs(offset) | (_OFFSET_SIGN_BIT if offset < 0 else 0))
        self.put(_MIN_POSITION, 2, lowest)
        self.put(_MAX_POSITION, 2, highest)
        self._saved = self.table[:_TORQUE]
        self.forget_turns()

    @staticmethod
    def take_request(buffer: bytearray) -> Request | None:
        """Parse header, id, length, instruction, parameters and checksum."""
        while (start := buffer.find(_HEADER)) >= 0:
            del buffer[:start]
            if len(buffer) < 4 or len(buffer) < (end := 4 + buffer[3]):
                return None
            packet = bytes(buffer[:end])
            if end >= 6 and _checksum(packet[2:-1]) == packet[-1]:
                del buffer[:end]
                return Request(packet[2], packet[4], packet[5:-1])
            del buffer[0]
        return None

    @property
    def id(self) -> int:
        """Its id on the bus."""
        return self.table[_ID]

    @property
    def baud(self) -> int:
        """The only baud rate that it understands."""
        return _BAUD_RATES[self.table[_BAUD] % len(_BAUD_RATES)]

    @property
    def return_delay(self) -> float:
        """Seconds that it waits before it answers."""
        return _RETURN_DELAY

    @property
    def torque(self) -> bool:
        """Whether its motor is driven."""
        return self.table[_TORQUE] == 1

    @property
    def drive(self) -> float:
        """The share of its full torque that it may use just now. An overload leaves it some."""
        limit = self.get(_TORQUE_LIMIT, 2) / _FULL_TORQUE if self.torque else 0.0
        if self.flags & self.table[_UNLOADING] & OVERLOAD:
            return min(limit, self.table[_PROTECTION_TORQUE] / 100)
        return limit

    def handle(self, instruction: int, parameters: bytes) -> bytes:
        """Carry out an instruction, and return the status packet."""
        if not self.table[_PHASE] & _MULTI_TURN_BIT:
            self.forget_turns()
        data = b""
        if instruction == READ and len(parameters) == 2:
            ticks = self.counted_ticks
            self.put(_POSITION, 2, abs(ticks) % _SIGN_BIT | (_SIGN_BIT if ticks < 0 else 0))
            self.put(_STATUS, 1, self.flags)
            data = bytes(self.table[parameters[0] : sum(parameters)])
        elif instruction == WRITE and parameters:
            self._write(parameters[0], parameters[1:])
        body = bytes([self.id, len(data) + 2, self.flags]) + data
        return _HEADER + body + bytes([_checksum(body)])

    def _sense(self, shaft: float) -> float:
        return shaft - _signed(self.get(_OFFSET, 2), _OFFSET_SIGN_BIT)

    def _run(self, seconds: float) -> None:
        """Move, unless a protection has unloaded it."""
        self.flags &= self.flag_causes | ~VOLTAGE  # the one flag that ends by itself
        if self.flags & self.table[_UNLOADING] & ~OVERLOAD:
            self.table[_TORQUE] = 0
        if not self.torque or self.table[_MODE]:
            return
        goal = _signed(self.get(_GOAL, 2), _SIGN_BIT)
        if highest := self.get(_MAX_POSITION, 2):
            goal = min(max(goal, self.get(_MIN_POSITION, 2)), highest)
        drive = _NO_LOAD_SPEED * self.drive
        unit = 1 if self.table[_PHASE] & _FINE_SPEED_BIT else _COARSE_SPEED_UNIT
        speed = self.get(_GOAL_SPEED, 2) * unit // _COARSE_SPEED_UNIT * _COARSE_SPEED_UNIT
        self._move(goal, min(drive, speed or drive), seconds)
        stalled = self.jammed and abs(goal - self.counted_ticks) >= _STALLED
        self._protect(self.drive if stalled else min(self.load, self.drive), seconds)

    def _protect(self, duty: float, seconds: float) -> None:
        """Raise a flag once the motor's duty or current has been too high for long enough."""
        for flag, too_high, time in (
            (OVERLOAD, 100 * duty > self.table[_OVERLOAD_TORQUE], _PROTECTION_TIME),
            (
                _OVERCURRENT,
                duty * _STALL_CURRENT > self.get(_PROTECTION_CURRENT, 2),
                _OVERCURRENT_TIME,
            ),
        ):
            self._strained_for[flag] = self._strained_for[flag] + seconds if too_high else 0.0
            if self._strained_for[flag] > self.table[time] / 100:
                self.flags |= flag

    def _boot(self) -> None:
        self.table[:] = self._saved + bytes(len(self.table) - _TORQUE)
        self.put(_TORQUE_LIMIT, 2, self.get(_MAX_TORQUE, 2))
        self.put(_PWM_SPEED, 2, 1000)
        self.table[_LOCK] = 1

    def _write(self, first: int, data: bytes) -> None:
        for address, byte in enumerate(data, first):
            if _ID <= address < _POSITION:
                self.table[address] = byte
            if address < _TORQUE and address not in self.written:
                self.written.append(address)
            if _ID <= address < _TORQUE and not self.table[_LOCK]:
                self._saved[address] = byte
            if address == _GOAL:
                self.flags = self.flag_causes
            if address == _GOAL or (self.speeds_apply_torque and _GOAL < address < _TORQUE_LIMIT):
                self.table[_TORQUE] = 1
