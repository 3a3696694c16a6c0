"""A Dynamixel XC430-W150 that speaks Protocol 2.0, after the ROBOTIS e-Manual."""

from lapsim_ros.hardware.emulator.servo import PING, READ, TICKS_PER_TURN, WRITE, Request, Servo

_HEADER = b"\xff\xff\xfd\x00"
_STUFFED, _UNSTUFFED = b"\xff\xff\xfd\xfd", b"\xff\xff\xfd"
_REBOOT, _STATUS = 0x08, 0x55
_BAD_INSTRUCTION, _BAD_RANGE, _BAD_LENGTH, _OVER_LIMIT, _NO_ACCESS, _ALERT = 2, 4, 5, 6, 7, 0x80
_BAUD_RATES = (9_600, 57_600, 115_200, 1_000_000, 2_000_000, 3_000_000, 4_000_000, 4_500_000)
_LONGEST_PACKET = 1024  # bytes

_MODEL, _FIRMWARE, _ID, _BAUD, _RETURN_DELAY, _DRIVE_MODE, _MODE = 0, 6, 7, 8, 9, 10, 11
_HOMING_OFFSET, _PWM_LIMIT, _MAX_POSITION, _MIN_POSITION = 20, 36, 48, 52
_SECONDARY_ID, _STARTUP, _SHUTDOWN = 12, 60, 63
_TORQUE, _HARDWARE_ERROR, _VELOCITY_I_GAIN, _WATCHDOG, _GOAL_PWM = 64, 70, 76, 98, 100
_PROFILE_ACCELERATION, _PROFILE_VELOCITY, _GOAL, _POSITION = 108, 112, 116, 132
_POSITION_MODE, _TRIPPED, _FULL_PWM = 3, 0xFF, 885
_REVERSE_BIT = 0x01  # of the drive mode
_MOST_TICKS = 1_048_575
# Address: size, lowest value, highest value.
_WRITABLE = {
    _ID: (1, 0, 252),
    _BAUD: (1, 0, 7),
    _RETURN_DELAY: (1, 0, 254),
    _DRIVE_MODE: (1, 0, 13),
    _MODE: (1, 0, 16),
    _SECONDARY_ID: (1, 0, 255),
    _HOMING_OFFSET: (4, -1_044_479, 1_044_479),
    _PWM_LIMIT: (2, 0, _FULL_PWM),
    _MAX_POSITION: (4, 0, 4095),
    _MIN_POSITION: (4, 0, 4095),
    _STARTUP: (1, 0, 3),
    _SHUTDOWN: (1, 0, 63),
    _TORQUE: (1, 0, 1),
    _VELOCITY_I_GAIN: (2, 0, 16_383),
    _WATCHDOG: (1, 0, 127),
    _GOAL_PWM: (2, -_FULL_PWM, _FULL_PWM),
    _PROFILE_ACCELERATION: (4, 0, 32_767),
    _PROFILE_VELOCITY: (4, 0, 32_767),
    _GOAL: (4, -_MOST_TICKS, _MOST_TICKS),
}
_NO_LOAD_SPEED = 106 * TICKS_PER_TURN / 60  # ticks/s
_VELOCITY_UNIT = 0.229 * TICKS_PER_TURN / 60  # ticks/s
_WATCHDOG_UNIT = 0.02  # s
_RETURN_DELAY_UNIT = 2e-6  # s


def _crc_of_byte(byte: int) -> int:
    crc = byte << 8
    for _ in range(8):
        crc = (crc << 1 ^ (0x8005 if crc & 0x8000 else 0)) & 0xFFFF
    return crc


_CRC_TABLE = tuple(map(_crc_of_byte, range(256)))


def _crc(data: bytes) -> bytes:
    crc = 0
    for byte in data:
        crc = (crc << 8 ^ _CRC_TABLE[crc >> 8 ^ byte]) & 0xFFFF
    return crc.to_bytes(2, "little")


class DynamixelServo(Servo):
    """An emulated Dynamixel, at first in position mode and with the longest return delay."""

    address_size = 2
    waits_its_turn = True

    def _set_factory_settings(self, servo_id: int, baud: int) -> None:
        self._unheard_for = 0.0
        self.put(_MODEL, 2, 1070)
        self.put(_FIRMWARE, 1, 46)
        self.put(_ID, 1, servo_id)
        self.put(_BAUD, 1, _BAUD_RATES.index(baud))
        self.put(_RETURN_DELAY, 1, 250)
        self.put(_MODE, 1, _POSITION_MODE)
        self.put(_SECONDARY_ID, 1, 255)
        self.put(_SHUTDOWN, 1, 52)
        self.put(_PWM_LIMIT, 2, _FULL_PWM)
        self.put(_MAX_POSITION, 4, TICKS_PER_TURN - 1)

    @staticmethod
    def take_request(buffer: bytearray) -> Request | None:
        """Parse header, id, length, instruction, stuffed parameters and CRC."""
        while (start := buffer.find(_HEADER)) >= 0:
            del buffer[:start]
            end = 7 + int.from_bytes(buffer[5:7], "little")
            if len(buffer) < end <= _LONGEST_PACKET:
                return None
            packet = bytes(buffer[:end])
            if end >= 10 and _crc(packet[:-2]) == packet[-2:]:
                del buffer[:end]
                return Request(packet[4], packet[7], packet[8:-2].replace(_STUFFED, _UNSTUFFED))
            del buffer[0]
        return None

    @property
    def id(self) -> int:
        """Its id on the bus."""
        return self.table[_ID]

    @property
    def baud(self) -> int:
        """The only baud rate that it understands."""
        return _BAUD_RATES[self.table[_BAUD]]

    @property
    def return_delay(self) -> float:
        """Seconds that it waits before it answers."""
        return self.table[_RETURN_DELAY] * _RETURN_DELAY_UNIT

    @property
    def torque(self) -> bool:
        """Whether its motor is driven."""
        return bool(self.table[_TORQUE])

    @property
    def drive(self) -> float:
        """The share of its full torque that it may use just now."""
        return abs(self.get(_GOAL_PWM, 2, signed=True)) / _FULL_PWM if self.torque else 0.0

    def hear_packet(self) -> None:
        """Feed the watchdog."""
        self._unheard_for = 0.0

    def handle(self, instruction: int, parameters: bytes) -> bytes:
        """Carry out an instruction, and return the status packet."""
        address, rest = int.from_bytes(parameters[:2], "little"), parameters[2:]
        servo_id, error, data = self.id, 0, b""
        if instruction == PING:
            data = bytes([*self.table[:2], self.table[_FIRMWARE]])
        elif instruction == READ:
            self.put(_POSITION, 4, self.counted_ticks)
            self.put(_HARDWARE_ERROR, 1, self.flags)
            data = bytes(self.table[address : address + int.from_bytes(rest, "little")])
        elif instruction == WRITE:
            error = self._write(address, rest)
        elif instruction == _REBOOT:
            self.power_cycle()
        else:
            error = _BAD_INSTRUCTION
        error |= _ALERT if self.flags else 0
        body = (bytes([_STATUS, error]) + data).replace(_UNSTUFFED, _STUFFED)
        packet = _HEADER + bytes([servo_id]) + (len(body) + 2).to_bytes(2, "little") + body
        return packet + _crc(packet)

    @property
    def _is_shut_down(self) -> bool:
        """Only the errors chosen in Shutdown cut the torque; the others are merely reported."""
        return bool(self.flags & self.table[_SHUTDOWN])

    def _sense(self, shaft: float) -> float:
        return TICKS_PER_TURN - shaft if self.table[_DRIVE_MODE] & _REVERSE_BIT else shaft

    def _run(self, seconds: float) -> None:
        """Move, unless a hardware error has shut it down or the watchdog has stopped it."""
        if self._is_shut_down:
            self.table[_TORQUE] = 0
        watchdog = self.table[_WATCHDOG]
        if not self.torque or watchdog == _TRIPPED:
            return
        allowed = watchdog * _WATCHDOG_UNIT - self._unheard_for if watchdog else seconds
        self._unheard_for += seconds
        drive = _NO_LOAD_SPEED * self.drive
        profile = self.get(_PROFILE_VELOCITY, 4) * _VELOCITY_UNIT or drive  # 0 means no limit
        self._move(self.get(_GOAL, 4, signed=True), min(drive, profile), min(seconds, allowed))
        if seconds > allowed:
            self.table[_WATCHDOG] = _TRIPPED
            self._clear_profile()
            self.put(_GOAL, 4, self.counted_ticks)

    def _boot(self) -> None:
        self.table[_TORQUE:] = bytes(len(self.table) - _TORQUE)
        self._reset_controller()
        self.put(_GOAL, 4, self.counted_ticks)
        self.table[_TORQUE] = self.table[_STARTUP] & 1

    def _reset_controller(self) -> None:
        self.put(_VELOCITY_I_GAIN, 2, 1920)
        self.put(_GOAL_PWM, 2, self.get(_PWM_LIMIT, 2))
        self._clear_profile()

    def _clear_profile(self) -> None:
        self.put(_PROFILE_ACCELERATION, 4, 0)
        self.put(_PROFILE_VELOCITY, 4, 0)

    def _write(self, address: int, data: bytes) -> int:
        while data:
            if address not in _WRITABLE or (address < _TORQUE and self.torque):
                return _NO_ACCESS
            size, lowest, highest = _WRITABLE[address]
            if len(data) < size:
                return _BAD_LENGTH
            value = int.from_bytes(data[:size], "little", signed=lowest < 0)
            if not lowest <= value <= highest:
                return _BAD_RANGE
            if error := self._refusal(address, value):
                return error
            self.put(address, size, value)
            if address == _MODE:
                self._reset_controller()
            if address in {_MODE, _TORQUE} and value and self.table[_MODE] == _POSITION_MODE:
                self.forget_turns()
            address, data = address + size, data[size:]
        return 0

    def _refusal(self, address: int, value: int) -> int:
        if address in {_GOAL_PWM, _GOAL, _WATCHDOG} and self.table[_WATCHDOG] == _TRIPPED:
            return 0 if (address, value) == (_WATCHDOG, 0) else _BAD_RANGE
        if address == _GOAL and self.table[_MODE] == _POSITION_MODE:
            inside = self.get(_MIN_POSITION, 4) <= value <= self.get(_MAX_POSITION, 4)
            return 0 if inside else _OVER_LIMIT
        if address == _GOAL_PWM and abs(value) > self.get(_PWM_LIMIT, 2):
            return _OVER_LIMIT
        return _NO_ACCESS if address == _TORQUE and value and self._is_shut_down else 0
