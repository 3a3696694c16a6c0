"""A physical rig: its driver, and how each joint's readings map to the trainer's joints."""

import os
from collections.abc import Mapping
from dataclasses import dataclass, field, replace
from typing import NamedTuple

from lapsim_ros.core.errors import LapsimError
from lapsim_ros.core.types.basics import Joints, Side
from lapsim_ros.hardware.so101.placement import Placement

EMULATED_PORT = "emulated"
ROS_DRIVER = "ros"
TICKS_PER_TURN = 4096  # in every servo family
HIGHEST_ID = 252
_SLACK = 0.01  # of a joint's range
_MAX_ERRORS = Joints(yaw=0.1, pitch=0.1, insertion=0.015, roll=0.5, jaw=0.5)


class StoredCalibration(NamedTuple):
    """What LeRobot keeps in a servo, under its names and in ticks. It is checked, never written."""

    homing_offset: int
    range_min: int
    range_max: int


class Emulation(NamedTuple):
    """The flaws of a tool's servos when they are emulated."""

    backlash: float = 0.0  # rad of play in all, at the servo's shaft
    sag: float = 0.0  # rad for each N m of an arm's weight


@dataclass(frozen=True, kw_only=True)
class RigJoint:
    """One joint. Positions are in rad, or m for insertion; readings are in the driver's units.

    The range only ever limits: it plays no part in turning readings into positions.
    """

    side: Side
    axis: str
    id: int = 0  # on a servo bus
    ros_name: str = ""  # to a ROS driver
    known_reading: float
    known_position: float
    readings_per_unit: float  # negative where the reading falls as the position grows
    low: float
    high: float
    max_speed: float
    max_error: float
    max_torque: float = 1.0  # a fraction of the servo's most
    multi_turn: bool = False
    tick_setting: int | None = None  # its value at calibration, if that is known
    model: str = ""  # the only one that fits, if any
    calibration: StoredCalibration | None = None
    sags: bool = False  # an arm's weight pulls it towards higher positions

    @property
    def name(self) -> str:
        """The name in messages and commands; a direct joint has the same in `joint_states`."""
        return f"{self.side}_{self.axis}"

    @property
    def grips(self) -> bool:
        """Whether it closes the jaws, and so may be meant to stall."""
        return self.axis in ("jaw", "gripper")

    @property
    def unit(self) -> str:
        """The unit of its positions."""
        return unit_of(self.axis)

    @property
    def slack(self) -> float:
        """How far past its range it may be found, as when it rests against a stop."""
        return _SLACK * (self.high - self.low)

    @property
    def reading_range(self) -> tuple[float, float]:
        """The lowest and highest reading inside the range."""
        ends = self.to_reading(self.low), self.to_reading(self.high)
        return min(ends), max(ends)

    def to_reading(self, position: float) -> float:
        """Return what the driver reads at a position."""
        return self.known_reading + self.readings_per_unit * (position - self.known_position)

    def to_position(self, reading: float) -> float:
        """Return the position at which the driver gives a reading."""
        return self.known_position + (reading - self.known_reading) / self.readings_per_unit

    def clamp(self, position: float) -> float:
        """Bring a position inside the range."""
        return min(max(position, self.low), self.high)

    def clamp_from(self, start: float, position: float) -> float:
        """Limit a move to the range. A joint found past it may come back, but go no further."""
        return min(max(position, min(self.low, start)), max(self.high, start))


@dataclass(frozen=True, kw_only=True)
class RosTopics:
    """Where a ROS driver listens and answers."""

    command_topic: str
    command_type: str
    command_order: tuple[str, ...]
    state_topic: str


@dataclass(frozen=True, kw_only=True)
class Rig:
    """One or two real tools. Each one's `joints` are in the order of `Joints`, or of `Angles`."""

    driver: str
    joints: tuple[RigJoint, ...]
    rate: float = 100.0  # Hz
    port: str = ""  # of the tools that have none of their own
    own_ports: Mapping[Side, str] = field(default_factory=dict)
    arms: Mapping[Side, Placement] = field(default_factory=dict)  # the tools that are SO-101s
    emulation: Mapping[Side, Emulation] = field(default_factory=dict)
    baud: int = 1_000_000
    release_at_exit: bool = False
    leads: bool = False  # they are leader arms, which must never get torque
    ros: RosTopics | None = None

    @property
    def tools(self) -> tuple[Side, ...]:
        """The tools that are real."""
        return tuple(side for side in Side if self.joints_of(side))

    def joints_of(self, side: Side) -> tuple[RigJoint, ...]:
        """Return one tool's joints."""
        return tuple(joint for joint in self.joints if joint.side is side)

    @property
    def devices(self) -> tuple[str, ...]:
        """The serial ports that are not emulated."""
        ports = (part.port for part in self.by_port())
        return tuple(port for port in ports if port not in ("", EMULATED_PORT))

    def refuse_leaders(self) -> None:
        """Raise `LapsimError` if these servos are not to be driven."""
        if self.leads:
            raise LapsimError("these are leader arms, which get no torque; give them to --leaders")

    def by_port(self) -> list["Rig"]:
        """Return the part on each bus. An emulated arm has one to itself, as a real one does."""
        buses: dict[str, list[Side]] = {}
        for side in self.tools:
            port = self.own_ports.get(side, self.port)
            alone = port == EMULATED_PORT and (side in self.own_ports or side in self.arms)
            buses.setdefault(side if alone else os.path.realpath(port), []).append(side)
        return [
            replace(
                self,
                joints=tuple(joint for joint in self.joints if joint.side in sides),
                port=self.own_ports.get(sides[0], self.port),
                own_ports={},
                arms={side: self.arms[side] for side in sides if side in self.arms},
            )
            for sides in buses.values()
        ]


def unit_of(axis: str) -> str:
    """Return the unit of one of `Joints`' fields."""
    return "m" if axis == "insertion" else "rad"


def default_max_error(axis: str) -> float:
    """Return the following error that is a fault, unless the rig file says otherwise."""
    return float(getattr(_MAX_ERRORS, axis))
