import os
from contextlib import ExitStack

import pytest

from lapsim_ros.core.errors import LapsimError
from lapsim_ros.hardware.connect import open_servos
from lapsim_ros.hardware.rig_file import load_rig
from support.rig import left_tool, shipped, write_rig

GONE = object()
NOBODY = 65534


def changed(name, place, value):
    entries = section = shipped(name)
    *sections, key = place.split(".")
    for step in sections:
        section = section[step]
    if value is GONE:
        del section[key]
    else:
        section[key] = value
    return entries


@pytest.mark.parametrize(
    ("name", "tools"),
    [
        ("dynamixel_emulated", ("left", "right")),
        ("feetech_emulated", ("left", "right")),
        ("so101_emulated", ("left", "right")),
        ("ros2_control", ("right",)),
    ],
)
def test_the_shipped_files_load(tmp_path, name, tools):
    assert load_rig(write_rig(tmp_path, shipped(name))).tools == tools


@pytest.mark.parametrize(
    ("place", "value", "message"),
    [
        ("right.yaw.id", 2, "right.yaw: 'id' 2 is also that of left.pitch"),
        ("left.roll.range", [1, 1], r"left.roll: 'range' \[1, 1\] is empty"),
        ("left.jaw", GONE, "left: 'jaw' is missing"),
        ("left.jaw", None, "left.jaw: it needs entries"),
        ("left.yaw.max_speed", GONE, "left.yaw: 'max_speed' is missing"),
        ("left.yaw.max_sped", 1, "left.yaw: unknown key 'max_sped'; did you mean 'max_speed'"),
        ("rihgt", {}, "did you mean 'right'"),
        ("left.yaw.range", [-35, 35], "left.yaw: 'range' is -35"),
        ("left.yaw.direction", 0, "write 1 or -1"),
        ("left.yaw.max_torque", 50, "'max_torque' is 50"),
        ("left.insertion.multi_turn", False, "left.insertion: .* set 'multi_turn: true'"),
        ("left.insertion.ticks_per_unit", 1e6, "feetech servos count only"),
        ("baud", 9600, "feetech servos take 38400"),
        ("baud", 38400, "too slow to drive 10 servos"),
        ("left.insertion.max_speed", 10, "left.insertion: 'max_speed' is 10; give it in m/s"),
        ("version", 2, "this release reads version 1"),
        ("version", GONE, "'version' is missing"),
        ("driver", "fetech", "did you mean 'feetech'"),
    ],
)
def test_a_wrong_entry_is_named(tmp_path, place, value, message):
    with pytest.raises(LapsimError, match=f"rig.yaml: .*{message}"):
        load_rig(write_rig(tmp_path, changed("feetech_emulated", place, value)))


@pytest.mark.parametrize(
    ("place", "value", "message"),
    [
        ("left.mechanism", "so-101", "did you mean 'so101'"),
        ("left.mechanism", GONE, "left: these are an arm's joints; add 'mechanism: so101'"),
        ("left.port", GONE, "left: 'port' is missing"),
        ("driver", "dynamixel", "write 'driver: feetech'"),
        ("left.gripper", GONE, "left: 'gripper' is missing"),
        ("left.gripper.id", 1, "left.gripper: 'id' 1 is also that of left.shoulder_pan"),
        ("left.elbow_flex.range_max", 2000, "left.elbow_flex: its range spans 97 degrees"),
        ("left.board", [165, 0, -20], "left: 'board' is 165, which is out of range"),
        ("left.tilt", 30, "left: 'tilt' is 30"),
        ("left.hight", 0.1, "did you mean 'base_height'"),
    ],
)
def test_a_wrong_entry_of_an_arm_is_named(tmp_path, place, value, message):
    with pytest.raises(LapsimError, match=f"rig.yaml: .*{message}"):
        load_rig(write_rig(tmp_path, changed("so101_emulated", place, value)))


def test_two_arms_on_one_port_are_refused_under_any_of_its_names(tmp_path):
    (tmp_path / "by-id").symlink_to(tmp_path / "ttyACM0")
    entries = shipped("so101_emulated")
    entries["left"]["port"], entries["right"]["port"] = (
        str(tmp_path / name) for name in ("by-id", "ttyACM0")
    )
    with pytest.raises(LapsimError, match="give an arm a port of its own"):
        load_rig(write_rig(tmp_path, entries))


def test_direct_tools_share_a_bus_unless_one_has_a_port_of_its_own(tmp_path):
    entries = shipped("feetech_emulated")
    assert [part.tools for part in load_rig(write_rig(tmp_path, entries)).by_port()] == [
        ("left", "right")
    ]
    entries["right"] = entries["left"] | {"port": "/dev/ttyUSB1"}  # with the same ids
    parts = load_rig(write_rig(tmp_path, entries)).by_port()
    assert [(part.port, len(part.joints)) for part in parts] == [
        ("emulated", 5),
        ("/dev/ttyUSB1", 5),
    ]


@pytest.mark.parametrize(
    ("place", "value", "message"),
    [
        ("command_order", ["yaw_joint"], "once each"),
        ("command_order", GONE, "once each"),
        ("right.roll.name", "yaw_joint", "also that of right.yaw"),
        ("state_topic", "joint_states", "the trainer itself publishes"),
        ("command_topic", "/a b", "write a topic name"),
        ("port", "/dev/ttyUSB0", "unknown key 'port'"),
    ],
)
def test_a_wrong_ros_entry_is_named(tmp_path, place, value, message):
    with pytest.raises(LapsimError, match=message):
        load_rig(write_rig(tmp_path, changed("ros2_control", place, value)))


@pytest.mark.parametrize(
    ("mode", "message"),
    [(None, "does not exist"), (0o000, "no permission.*dialout"), (0o600, "is no serial port")],
)
def test_a_wrong_port_is_named(tmp_path, mode, message):
    port = tmp_path / "tty"
    if mode is not None:
        port.touch(mode)
    rig = load_rig(write_rig(tmp_path, left_tool("dynamixel", port=str(port))))
    with ExitStack() as stack:
        if mode == 0 and os.geteuid() == 0:  # root may open anything
            os.seteuid(NOBODY)
            stack.callback(os.seteuid, 0)
        with pytest.raises(LapsimError, match=f"port '{port}' .*{message}"), open_servos(rig):
            pass
