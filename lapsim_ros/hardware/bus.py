"""What the servo families' buses share: retried sync reads, and sync writes that are checked."""

import operator
import time
from abc import ABC, abstractmethod
from collections.abc import Callable, Iterable, Iterator, Mapping, Sequence
from typing import ClassVar, NamedTuple

from lapsim_ros.core.errors import LapsimError
from lapsim_ros.core.parameters import Parameter
from lapsim_ros.hardware.rig import RigJoint
from lapsim_ros.hardware.serial_port import SerialPort

SPEED_HEADROOM = 1.25  # of a servo's own speed limit over the bridge's, so that it can catch up
_READ_TRIES = 3
_WRITE_TRIES = 8
_RETRY_PAUSE = 0.02  # s; a servo is deaf while it stores a setting

Check = Callable[[int, int], bool]  # whether a value was taken, given it and what was read back


class Register(NamedTuple):
    """A place in a servo's control table."""

    name: str
    address: int
    size: int = 1
    signed: bool = False  # in two's complement

    def through(self, last: "Register") -> "Register":
        """Return the span from this register to the end of a later one."""
        return Register(self.name, self.address, last.address + last.size - self.address)


class Block(NamedTuple):
    """Registers read in one go, and the error byte that came with them."""

    address: int
    data: bytes
    error: int

    def get(self, register: Register) -> int:
        """Return a register's value."""
        start = register.address - self.address
        data = self.data[start : start + register.size]
        return int.from_bytes(data, "little", signed=register.signed)


class ServoStatus(NamedTuple):
    """One servo's state. `home_turn` is the turn in which it was homed, unless it has forgotten."""

    ticks: int
    torque: bool
    home_turn: int | None
    alarm: str
    needs_arming: bool = False
    goal: int | None = None  # in ticks, if it comes with the same read


class ServoError(LapsimError):
    """One servo is silent, refuses a value, or is unfit."""

    def __init__(self, servo_id: int, problem: str) -> None:
        super().__init__(f"servo {servo_id} {problem}")
        self.servo_id = servo_id
        self.problem = problem


NO_ANSWER = "does not answer; check its power, cable, id and baud rate"


class ServoBus(ABC):
    """One family's protocol and control table, on an open port."""

    MODELS: ClassVar[Mapping[int, str]]
    # In the order of the register's values. A gap is a rate that the SDK cannot open.
    BAUD_RATES: ClassVar[tuple[int | None, ...]]
    CYCLE_BITS: ClassVar[tuple[int, int]]  # on the wire in a cycle: for the bus, and for each servo
    MODEL: ClassVar[Register]
    ID: ClassVar[Register]
    BAUD: ClassVar[Register]
    TORQUE: ClassVar[Register]
    # A volatile register that position control does not use. Homing leaves `HOME_BASE` plus the
    # turn in it, so a servo that loses its count of turns loses that mark in the same instant.
    HOME: ClassVar[Register]
    HOME_BASE: ClassVar[int]
    MOST_TURNS: ClassVar[int]  # that it counts, either way
    USABLE_TURNS: ClassVar[int]  # that a joint may span, wherever it was switched on
    TICK_SETTING: ClassVar[Parameter]  # a joint's entry in the rig file for `tick_setting`
    GOAL_CLEARS_ALARM: ClassVar[bool]

    def __init__(self, port: SerialPort) -> None:
        self.port = port

    @classmethod
    def baud_rates(cls) -> list[int]:
        """Return the baud rates on offer, slowest first."""
        return sorted(filter(None, cls.BAUD_RATES))

    @abstractmethod
    def scan(self) -> Iterator[int]:
        """Yield the id of every servo that answers at the port's baud rate."""

    @abstractmethod
    def wanted_settings(self, servo_id: int, limits: tuple[int, int] | None) -> dict[Register, int]:
        """Return the stored settings that must change. A multi-turn joint has no `limits`."""

    @abstractmethod
    def tick_setting(self, servo_id: int) -> int:
        """Return the stored setting that changes which tick the servo reads at an angle."""

    @abstractmethod
    def position_limits(self, servo_id: int) -> tuple[int, int]:
        """Return the lowest and highest tick that the servo itself allows."""

    @abstractmethod
    def poll(self, ids: Sequence[int]) -> dict[int, ServoStatus]:
        """Read each servo's state; a silent one is left out."""

    @abstractmethod
    def arm(self, goals: Mapping[RigJoint, int]) -> None:
        """Set and check the goals, the limits on speed and torque, and the watchdog if any."""

    @abstractmethod
    def set_goals(self, goals: Mapping[int, int]) -> None:
        """Send goals in ticks, in one packet that nobody answers."""

    @abstractmethod
    def clear_alarm(self, servo_id: int, status: ServoStatus) -> None:
        """Clear a servo's alarm if its cause has gone, and leave it without torque."""

    @abstractmethod
    def _sync_read(self, ids: Sequence[int], span: Register) -> Iterator[tuple[int, Block]]:
        """Ask once, and yield the replies whose checksum is right."""

    @abstractmethod
    def _sync_write(self, register: Register, parameters: list[int]) -> None:
        """Send a sync write's parameters: each id, then its bytes."""

    def read(self, ids: Iterable[int], span: Register) -> dict[int, Block]:
        """Read from several servos, and ask again those whose reply was lost or corrupt."""
        blocks: dict[int, Block] = {}
        missing = list(ids)
        for _ in range(_READ_TRIES):
            if not missing:
                break
            blocks |= {
                servo_id: block
                for servo_id, block in self._sync_read(missing, span)
                # A late answer to an earlier question is not this one's.
                if servo_id in missing and len(block.data) == span.size
            }
            missing = [servo_id for servo_id in missing if servo_id not in blocks]
            # Servos may wait for the one before them, so the likely culprit goes last.
            missing = missing[1:] + missing[:1]
        return blocks

    def read_one(self, servo_id: int, span: Register) -> Block:
        """Read from a servo that must answer, and wait for one that is busy or starting."""
        for _ in range(_WRITE_TRIES):
            if block := self.read([servo_id], span).get(servo_id):
                return block
        raise ServoError(servo_id, NO_ANSWER)

    def send(self, register: Register, values: Mapping[int, int]) -> None:
        """Write one register of several servos, unchecked."""
        parameters: list[int] = []
        for servo_id, value in values.items():
            parameters += [
                servo_id,
                *value.to_bytes(register.size, "little", signed=register.signed),
            ]
        if parameters:
            self._sync_write(register, parameters)

    def write(
        self, register: Register, values: Mapping[int, int], is_taken: Check = operator.eq
    ) -> None:
        """Write one register of several servos, and read it back, since a refusal is silent."""
        left, blocks = dict(values), {}
        for _ in range(_WRITE_TRIES):
            self.send(register, left)
            blocks = self.read(left, register)
            left = {
                servo_id: value
                for servo_id, value in left.items()
                if servo_id not in blocks or not is_taken(value, blocks[servo_id].get(register))
            }
            if not left:
                return
            time.sleep(_RETRY_PAUSE)
        servo_id, value = next(iter(left.items()))
        refusal = f"refuses {value} as its {register.name}; switch its power off and on"
        raise ServoError(servo_id, refusal if servo_id in blocks else NO_ANSWER)

    def store(self, servo_id: int, settings: Mapping[Register, int]) -> None:
        """Write settings that outlast a power-off. The servo's torque must be off."""
        self.lock_settings(servo_id, locked=False)
        for register, value in settings.items():
            self.write(register, {servo_id: value})
        self.lock_settings(servo_id, locked=True)

    def ease(self, joint: RigJoint, *, eased: bool) -> None:  # noqa: B027
        """Lower a stalled joint's drive or restore it, in a family whose protection would trip."""

    def lock_settings(self, servo_id: int, *, locked: bool) -> None:  # noqa: B027
        """Guard the stored settings or open them to change, in a family that has such a lock."""

    def model_name(self, servo_id: int, needed: str = "") -> str:
        """Return a servo's model. Refuse any but the `needed` one, or one that is unknown."""
        number = self.read_one(servo_id, self.MODEL).get(self.MODEL)
        if needed and self.MODELS.get(number) != needed:
            found = self.MODELS.get(number, number)
            raise ServoError(
                servo_id, f"is of model {found}, not {needed}; check the port, or replace the servo"
            )
        if number not in self.MODELS:
            known = ", ".join(sorted(set(self.MODELS.values())))
            raise ServoError(servo_id, f"is of unknown model {number}; use one of: {known}")
        return self.MODELS[number]

    def describe(self, servo_id: int) -> str:
        """Return a servo's model and state in words."""
        number = self.read_one(servo_id, self.MODEL).get(self.MODEL)
        if number not in self.MODELS or not (status := self.poll([servo_id]).get(servo_id)):
            return f"model {number}, which is not supported"
        words = [self.MODELS[number], f"tick {status.ticks}", "torque on" if status.torque else ""]
        return ", ".join(filter(None, [*words, status.alarm]))

    def _home_turn(self, block: Block) -> int | None:
        turn = block.get(self.HOME) - self.HOME_BASE
        return turn if abs(turn) <= self.MOST_TURNS else None


def name_alarms(flags: int, names: Mapping[int, str]) -> str:
    """Put a servo's error flags in words."""
    if not flags:
        return ""
    return " and ".join(name for bit, name in names.items() if flags & bit) or f"error {flags:#04x}"
