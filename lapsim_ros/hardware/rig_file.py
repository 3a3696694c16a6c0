"""Read a rig file, or say which entry is wrong. Nothing here opens a port."""

import os
import re
from collections.abc import Callable, Iterable, Mapping
from dataclasses import dataclass
from functools import partial
from pathlib import Path
from typing import Any

from lapsim_ros.core.errors import LapsimError
from lapsim_ros.core.parameter_values import Rule, coerce
from lapsim_ros.core.parameters import param, parameters
from lapsim_ros.core.types.basics import Joints, Side
from lapsim_ros.core.yaml_file import prefix_errors, read_mapping
from lapsim_ros.hardware.families import FAMILIES, bus_type
from lapsim_ros.hardware.rig import (
    EMULATED_PORT,
    HIGHEST_ID,
    ROS_DRIVER,
    TICKS_PER_TURN,
    Emulation,
    Rig,
    RigJoint,
    RosTopics,
    default_max_error,
)
from lapsim_ros.hardware.rig_entries import check_keys, read_section
from lapsim_ros.hardware.so101.joints import FAMILY, ArmJointEntry, arm_joint
from lapsim_ros.hardware.so101.kinematics import Angles
from lapsim_ros.hardware.so101.placement import Placement

FORMAT_VERSION = 1
DIRECT, SO101 = "direct", "so101"
FOLLOWER, LEADER = "follower", "leader"
_DRIVERS = (*FAMILIES, ROS_DRIVER)
_LOWEST_RATE = 20.0  # Hz; any slower, and a rig could not be held within 200 ms
_FASTEST_INSERTION = 0.5  # m/s; more is a slip of the unit
_TOPIC_NAME = re.compile(r"/?[A-Za-z_]\w*(/[A-Za-z_]\w*)*", re.ASCII)


@dataclass(frozen=True)
class _RigSection:
    rate: float = param(100.0, "Cycles a second", unit="Hz", low=_LOWEST_RATE, high=250.0)


@dataclass(frozen=True)
class _BusSection(_RigSection):
    port: str = param("", "The serial device, or 'emulated'")
    baud: int = param(1_000_000, "The bus's speed", unit="baud")
    torque_at_exit: str = param("hold", "What the servos do at exit", choices=("hold", "release"))
    role: str = param(FOLLOWER, "Whether it is driven, or steers", choices=(FOLLOWER, LEADER))


@dataclass(frozen=True)
class _BusTool:
    port: str = param("", "This tool's own serial device, or 'emulated'")
    mechanism: str = param(DIRECT, "What moves the tool", choices=(DIRECT, SO101))
    emulated_backlash: float = param(0.0, "Play in each servo", unit="rad", low=0.0, high=0.1)
    emulated_sag: float = param(0.0, "An arm's give", unit="rad/(N m)", low=0.0, high=0.5)


@dataclass(frozen=True)
class _RosSection(_RigSection):
    command_topic: str = param("", "Where the driver takes positions")
    command_type: str = param("", "Their message", choices=("Float64MultiArray", "JointState"))
    command_order: tuple[str, ...] = param((), "The controller's joints, for Float64MultiArray")
    state_topic: str = param("", "Where the driver publishes JointState")


@dataclass(frozen=True)
class _Joint:
    direction: int = param(1, "1 if the reading grows with the position, else -1", low=-1, high=1)
    range: tuple[float, ...] = param((), "Lowest and highest position", low=-7, high=7, length=2)
    max_speed: float = param(0.0, "The speed limit, in rad/s or m/s", low=1e-4, high=20.0)
    max_error: float = param(0.0, "The following error that is a fault", low=1e-4, high=2.0)


@dataclass(frozen=True)
class _BusJoint(_Joint):
    id: int = param(0, "The servo's id", low=0, high=HIGHEST_ID)
    known_tick: int = param(0, "The servo's tick at the known pose")
    known_position: float = param(0.0, "The known pose, in rad or m", low=-7.0, high=7.0)
    ticks_per_unit: float = param(0.0, "Ticks per radian, or per metre", low=1.0, high=1e8)
    max_torque: float = param(0.0, "The fraction of the servo's full drive", low=0.01, high=1.0)
    multi_turn: bool = param(False, "Whether the servo passes the end of a turn")


@dataclass(frozen=True)
class _RosJoint(_Joint):
    name: str = param("", "The driver's name for the joint")
    offset: float = param(0.0, "The driver's value where the position is zero")
    scale: float = param(1.0, "The driver's units per radian, or per metre", low=1e-6)


def load_rig(path: Path) -> Rig:
    """Read and check a rig file."""
    entries = read_mapping(path)
    with prefix_errors(path):
        return parse_rig(entries)


def parse_rig(entries: Mapping[str, Any]) -> Rig:
    """Check the content of a rig file."""
    top = dict(entries)
    if "version" not in top:
        raise LapsimError(
            f"'version' is missing; start a rig file with 'version: {FORMAT_VERSION}'"
        )
    if (version := coerce("version", top.pop("version"), int, Rule())) != FORMAT_VERSION:
        raise LapsimError(f"'version' is {version}; this release reads version {FORMAT_VERSION}")
    if "driver" not in top:
        raise LapsimError(f"'driver' is missing; use one of: {', '.join(_DRIVERS)}")
    driver = coerce("driver", top.pop("driver"), str, Rule(choices=_DRIVERS))
    tools = {side: top.pop(side) for side in Side if side in top}
    return _ros_rig(top, tools) if driver == ROS_DRIVER else _bus_rig(driver, top, tools)


def check_new_file(path: Path) -> None:
    """Refuse to write a rig file over another, or where it cannot be made."""
    if os.path.lexists(path) or not (path.parent.is_dir() and os.access(path.parent, os.W_OK)):
        raise LapsimError(f"{path} exists or cannot be made; name a new file in a folder of yours")


def check_baud(driver: str, baud: int) -> None:
    """Refuse a baud rate that a servo family does not offer."""
    if baud not in (offered := bus_type(driver).baud_rates()):
        rates = ", ".join(map(str, offered))
        raise LapsimError(f"'baud' is {baud}; {driver} servos take {rates}")


def check_bandwidth(driver: str, baud: int, servos: int) -> None:
    """Refuse a baud rate at which the bridge would be too slow to be safe."""
    fixed, each = bus_type(driver).CYCLE_BITS
    if baud < _LOWEST_RATE * (fixed + each * servos):
        raise LapsimError(
            f"'baud' is {baud}, too slow to drive {servos} servos safely; "
            "give each 1000000 with 'lapsim rig set --new-baud'"
        )


def _bus_rig(driver: str, entries: Mapping[str, Any], tools: Mapping[Side, Any]) -> Rig:
    top = read_section(_BusSection, entries, also=tuple(Side))
    check_baud(driver, top.baud)
    _check_any(tools)
    joints: list[RigJoint] = []
    own_ports, arms, emulation = {}, {}, {}
    for side, section in tools.items():
        with prefix_errors(side):
            tool, placement = _bus_tool(driver, section)
            if not (tool.port or top.port):
                raise LapsimError("'port' is missing; add it here, or at the top for both tools")
        if tool.port:
            own_ports[side] = _port(tool.port)
        emulation[side] = Emulation(tool.emulated_backlash, tool.emulated_sag)
        if placement:
            arms[side] = placement
            joints += _joints(side, section, Angles._fields, _arm_joint)
        else:
            joints += _joints(side, section, Joints._fields, partial(_bus_joint, driver))
    rig = Rig(
        driver=driver,
        joints=tuple(joints),
        rate=top.rate,
        port=_port(top.port),
        own_ports=own_ports,
        arms=arms,
        emulation=emulation,
        baud=top.baud,
        release_at_exit=top.torque_at_exit == "release",
        leads=top.role == LEADER,
    )
    for part in rig.by_port():
        if part.arms and len(part.tools) > 1:
            raise LapsimError(
                f"both tools are on port '{part.port}'; give an arm a port of its own"
            )
        _refuse_duplicates(part.joints, "id", lambda joint: joint.id)
    check_bandwidth(driver, top.baud, len(joints))  # the ports are read in turn
    return rig


def _bus_tool(driver: str, entries: Any) -> tuple[_BusTool, Placement | None]:
    """Return a tool's own entries, and its placement if it is an arm."""
    given = entries.get("mechanism", DIRECT) if isinstance(entries, Mapping) else DIRECT
    own_keys = parameters(_BusTool)
    if own_keys["mechanism"].check(given) == DIRECT:
        if isinstance(entries, Mapping) and Angles._fields[0] in entries:
            raise LapsimError(f"these are an arm's joints; add 'mechanism: {SO101}'")
        check_keys(entries, (*Joints._fields, *own_keys), required=Joints._fields)
        return read_section(_BusTool, entries, also=Joints._fields), None
    if driver != FAMILY:
        raise LapsimError(f"an SO-101 has Feetech servos; write 'driver: {FAMILY}'")
    keys = (*Angles._fields, *own_keys, *parameters(Placement))
    check_keys(entries, keys, required=Angles._fields)
    return read_section(_BusTool, entries, also=keys), read_section(Placement, entries, also=keys)


def _port(text: str) -> str:
    return EMULATED_PORT if text.lower() == EMULATED_PORT else text


def _ros_rig(entries: Mapping[str, Any], tools: Mapping[Side, Any]) -> Rig:
    top = read_section(_RosSection, entries, also=tuple(Side))
    _check_any(tools)
    joints: list[RigJoint] = []
    for side, section in tools.items():
        with prefix_errors(side):
            check_keys(section, Joints._fields, required=Joints._fields)
        joints += _joints(side, section, Joints._fields, _ros_joint)
    _refuse_duplicates(joints, "name", lambda joint: joint.ros_name)
    names = tuple(joint.ros_name for joint in joints)
    needs_order = top.command_type == "Float64MultiArray"
    if (needs_order or top.command_order) and sorted(top.command_order) != sorted(names):
        raise LapsimError(
            f"'command_order' must list {', '.join(names)} once each, in the controller's order"
        )
    for key, topic in (("command_topic", top.command_topic), ("state_topic", top.state_topic)):
        if not _TOPIC_NAME.fullmatch(topic):
            raise LapsimError(f"'{key}' is {topic!r}; write a topic name, such as /rig/commands")
    if top.state_topic in {"joint_states", top.command_topic}:
        raise LapsimError(
            f"'state_topic' is {top.state_topic}, which the trainer itself publishes; "
            "give the driver's topic in full, such as /joint_states"
        )
    topics = RosTopics(
        command_topic=top.command_topic,
        command_type=top.command_type,
        command_order=top.command_order or names,
        state_topic=top.state_topic,
    )
    return Rig(driver=ROS_DRIVER, joints=tuple(joints), rate=top.rate, ros=topics)


def _check_any(tools: Mapping[Side, Any]) -> None:
    if not tools:
        raise LapsimError("it describes no tool; add a 'left' or 'right' section")


def _joints(
    side: Side,
    entries: Mapping[str, Any],
    axes: Iterable[str],
    parse: Callable[[Side, str, Any], RigJoint],
) -> list[RigJoint]:
    joints = []
    for axis in axes:
        with prefix_errors(f"{side}.{axis}"):
            joints.append(parse(side, axis, entries[axis]))
    return joints


def _arm_joint(side: Side, axis: str, entries: Any) -> RigJoint:
    return arm_joint(side, axis, read_section(ArmJointEntry, entries))


def _bus_joint(driver: str, side: Side, axis: str, entries: Any) -> RigJoint:
    bus = bus_type(driver)
    setting, most_ticks = bus.TICK_SETTING, bus.USABLE_TURNS * TICKS_PER_TURN
    entry = read_section(_BusJoint, entries, also=(setting.name,))
    joint = RigJoint(
        **_common(side, axis, entry),
        id=entry.id,
        known_reading=entry.known_tick,
        known_position=entry.known_position,
        readings_per_unit=entry.direction * entry.ticks_per_unit,
        max_torque=entry.max_torque,
        multi_turn=entry.multi_turn,
        tick_setting=int(setting.check(entries[setting.name])) if setting.name in entries else None,
    )
    lowest, highest = map(round, joint.reading_range)
    span = f"'range' spans ticks {lowest} to {highest}"
    if not entry.multi_turn and not 0 <= lowest < highest < TICKS_PER_TURN:
        raise LapsimError(
            f"{span}, but one turn is 0 to {TICKS_PER_TURN - 1}; "
            "check the units, remount the horn, or set 'multi_turn: true'"
        )
    if highest - lowest > most_ticks:
        raise LapsimError(
            f"{span}, but {driver} servos count only {most_ticks}; "
            "check 'ticks_per_unit', or gear the joint lower"
        )
    return joint


def _ros_joint(side: Side, axis: str, entries: Any) -> RigJoint:
    entry = read_section(_RosJoint, entries)
    return RigJoint(
        **_common(side, axis, entry),
        ros_name=entry.name,
        known_reading=entry.offset,
        known_position=0.0,
        readings_per_unit=entry.direction * entry.scale,
    )


def _common(side: Side, axis: str, entry: _Joint) -> dict[str, Any]:
    low, high = entry.range
    if low >= high:
        raise LapsimError(f"'range' [{low:g}, {high:g}] is empty; give the lower position first")
    if not entry.direction:
        raise LapsimError("'direction' is 0; write 1 or -1")
    if axis == "insertion" and entry.max_speed > _FASTEST_INSERTION:
        raise LapsimError(
            f"'max_speed' is {entry.max_speed:g}; give it in m/s, {_FASTEST_INSERTION} at most"
        )
    limits = {"max_speed": entry.max_speed, "max_error": entry.max_error or default_max_error(axis)}
    return {"side": side, "axis": axis, "low": low, "high": high, **limits}


def _refuse_duplicates(
    joints: Iterable[RigJoint], key: str, of: Callable[[RigJoint], object]
) -> None:
    seen: dict[object, RigJoint] = {}
    for joint in joints:
        if (first := seen.setdefault(of(joint), joint)) is not joint:
            raise LapsimError(
                f"{joint.side}.{joint.axis}: '{key}' {of(joint)} is also that of "
                f"{first.side}.{first.axis}; give each joint its own"
            )
