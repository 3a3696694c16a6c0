"""`lapsim rig`, on emulated servos that a scripted person moves."""

import math
import os
import re
from contextlib import ExitStack
from xml.etree import ElementTree as ET

import pytest

from lapsim_ros.cli import rig as command
from lapsim_ros.cli.main import main
from lapsim_ros.core.types.basics import Joints, Side
from lapsim_ros.hardware import serial_port
from lapsim_ros.hardware.bridge import EMERGENCY_STOP
from lapsim_ros.hardware.connect import open_bus, open_servos
from lapsim_ros.hardware.emulator.process import Emulator
from lapsim_ros.hardware.families import FAMILIES
from lapsim_ros.hardware.feetech import driver as feetech
from lapsim_ros.hardware.restart import StoredFault
from lapsim_ros.hardware.rig_calibration import RigCalibration
from lapsim_ros.hardware.rig_file import load_rig
from support.rig import INSERTION, NEUTRAL, ROLL, YAW, RigBench, left_tool

pytestmark = pytest.mark.graph


@pytest.fixture(autouse=True)
def _patient_port(monkeypatch):
    monkeypatch.setattr(serial_port, "_REPLY_MARGIN", 0.25)


@pytest.fixture
def lapsim_rig(capsys):
    def run(*words, code=0):
        assert main(["rig", *map(str, words)]) == code
        out, err = capsys.readouterr()
        return err if code else out

    return run


@pytest.fixture
def make_bench(tmp_path):
    with ExitStack() as stack:
        yield lambda family="dynamixel", **options: stack.enter_context(
            RigBench(tmp_path, left_tool(family), **options)
        )


@pytest.mark.parametrize("family", FAMILIES)
def test_a_new_servo_keeps_its_id_and_baud_rate_and_is_found(lapsim_rig, monkeypatch, family):
    monkeypatch.setattr(feetech, "HIGHEST_ID", 1)  # each absent id costs a wait
    with Emulator(family, 57_600, {1: 700}) as servos:
        bus = ("--driver", family, "--port", servos.port)
        lapsim_rig("set", *bus, "--baud=57600", "--id=1", "--new-id=0", "--new-baud=1000000")
        servos.call(1, "power_cycle")
        assert re.search(r"id 0: \w+, tick 700", lapsim_rig("scan", *bus, "--baud=1000000"))


def test_an_id_that_is_taken_is_refused(lapsim_rig):
    with Emulator("feetech", 1_000_000, {1: 0, 2: 0}) as servos:
        bus = ("--driver=feetech", "--port", servos.port)
        assert "id 2 is taken" in lapsim_rig("set", *bus, "--id=1", "--new-id=2", code=2)
        assert servos.look("id") == {1: 1, 2: 2}


def test_a_stopped_rig_does_not_jog(lapsim_rig, make_bench):
    bench = make_bench()
    StoredFault("bridge", bench.rig.port).save(EMERGENCY_STOP)
    assert "emergency stop" in lapsim_rig("jog", bench.file, "left_yaw", "--by=0.1", code=2)
    assert bench.torques == {False}


class Person:
    """Does what `calibrate` asks, on a tool whose true build is `truth`."""

    TRAVEL = Joints(math.radians(20), math.radians(20), 0.1, math.radians(90), math.radians(40))

    def __init__(self, servos, truth):
        self.servos, self.joints, self.joint = servos, iter(truth.joints), None
        self.slips = 1

    def __call__(self, prompt, meanwhile=None):
        if "Move it until" in prompt:
            self.joint = self.joint or next(self.joints)
            self.move(self.joint.known_position, meanwhile)
        elif "From the pivot" in prompt:
            return "110"
        elif "How far" in prompt:
            if self.slips:  # answers without moving anything
                self.slips -= 1
                return "20"
            travel = getattr(self.TRAVEL, self.joint.axis)
            self.move(self.joint.known_position + 1.04 * travel, meanwhile)  # measured by eye
            return str(round(1000 * travel if self.joint.unit == "m" else math.degrees(travel)))
        elif "exact figure" in prompt:
            return {"yaw": "2", "pitch": "2", "insertion": "125"}.get(self.joint.axis, "1")
        elif "Sweep" in prompt:
            self.move(self.joint.low, meanwhile)
            self.move(self.joint.high, meanwhile)
            self.joint = None
        return ""

    def move(self, position, meanwhile):
        start, end = self.servos.look("shaft")[self.joint.id], self.joint.to_reading(position)
        for step in range(1, 5):
            self.servos.alter(self.joint.id, shaft=start + (end - start) * step / 4)
            meanwhile()


@pytest.mark.parametrize("family", FAMILIES)
def test_calibrating_finds_how_the_tool_is_built(
    lapsim_rig, make_bench, monkeypatch, tmp_path, family
):
    monkeypatch.setattr(feetech, "HIGHEST_ID", 5)
    monkeypatch.setattr(serial_port, "_REPLY_MARGIN", 1.0)  # a scan asks only once
    bench, file = make_bench(family), tmp_path / "my rig.yaml"
    bench.place(Joints(*(joint.known_position for joint in bench.rig.joints)))
    monkeypatch.setattr(command, "_ask", Person(bench.servos, bench.rig))
    words = ("calibrate", file, "--driver", family, "--port", bench.servos.port, "--tools=left")
    said = lapsim_rig(*words)
    assert "No servo moved far enough" in said
    assert "Next: lapsim rig home" in said
    for found, true in zip(load_rig(file).joints, bench.rig.joints, strict=True):
        assert (found.id, found.multi_turn, found.tick_setting) == (true.id, true.multi_turn, 0)
        for end, true_end in ((found.low, true.low), (found.high, true.high)):
            assert end == pytest.approx(true_end, rel=0.002, abs=1e-4)
            assert found.to_reading(end) == pytest.approx(true.to_reading(end), abs=1)
    with open_servos(bench.rig) as driver:  # it was homed, but under another file
        assert not driver.read()["left_insertion"].homed
    assert "exists" in lapsim_rig(*words, code=2)


def test_a_homing_offset_is_refused_before_it_gets_into_a_file(
    lapsim_rig, make_bench, monkeypatch, tmp_path
):
    monkeypatch.setattr(serial_port, "_REPLY_MARGIN", 1.0)
    bench, file = make_bench(), tmp_path / "new.yaml"
    bench.servos.call(ROLL, "put", 20, 4, 300)
    monkeypatch.setattr(command, "_ask", Person(bench.servos, bench.rig))
    words = ("calibrate", file, "--driver=dynamixel", "--port", bench.servos.port, "--tools=left")
    assert "servo 4 has a Homing Offset" in lapsim_rig(*words, code=2)
    assert not file.exists()


def test_a_cable_that_comes_out_in_calibration_repeats_that_joint(make_bench, monkeypatch):
    monkeypatch.setattr(serial_port, "_REPLY_MARGIN", 1.0)
    bench, told = make_bench("feetech"), []
    person = Person(bench.servos, bench.rig)

    def ask(prompt, meanwhile):
        if "exact figure" in prompt:
            bench.servos.alter(YAW, replies_to_corrupt=1000)
        if len(told) > 2:
            raise KeyboardInterrupt
        return person(prompt, meanwhile)

    person.slips = 0
    with open_bus("feetech", bench.servos.port, 1_000_000) as bus, pytest.raises(KeyboardInterrupt):
        RigCalibration(bus, [YAW], ask, told.append).tool(Side.LEFT)
    assert "Servo 1 stopped answering" in told[1]
    assert told[2] == told[0]


def test_homing_asks_before_a_tool_goes_limp_and_outlasts_the_command(
    lapsim_rig, make_bench, monkeypatch
):
    bench = make_bench()
    bench.servos.call(INSERTION, "power_cycle")
    assert "not homed" in lapsim_rig("jog", bench.file, "left_insertion", "--by=0.001", code=2)
    bench.servos.call(INSERTION, "put", 64, 1, 1)
    torques = []

    def ask(_prompt):
        torques.append(bench.servos.look("torque")[INSERTION])
        bench.place(NEUTRAL._replace(insertion=0.11))

    monkeypatch.setattr(command, "_ask", ask)
    lapsim_rig("home", bench.file)
    assert torques == [True, False]
    with open_servos(bench.rig) as driver:
        reading = driver.read()["left_insertion"]
    assert (reading.homed, reading.position) == (True, pytest.approx(0.11))


def test_jogging_moves_one_joint_inside_its_range_until_released(lapsim_rig, make_bench):
    bench = make_bench("feetech", real_time=True)
    assert "outside its range" in lapsim_rig("jog", bench.file, "left_yaw", "--by", "5", code=2)
    assert bench.torques == {False}
    assert "left_yaw went from" in lapsim_rig("jog", bench.file, "left_yaw", "--by", "-0.02")
    assert bench.pose == pytest.approx(NEUTRAL._replace(yaw=NEUTRAL.yaw - 0.02), abs=0.002)
    assert [key for key, on in bench.servos.look("torque").items() if on] == [YAW]
    lapsim_rig("release", bench.file)
    assert bench.torques == {False}


def test_a_jog_that_meets_an_obstacle_stops_pushing(lapsim_rig, make_bench, monkeypatch):
    monkeypatch.setattr("lapsim_ros.hardware.servo_setup.time.sleep", lambda _: None)
    bench = make_bench()
    bench.servos.alter(ROLL, jammed=True)
    assert "following error" in lapsim_rig("jog", bench.file, "left_roll", "--by=2", code=2)
    bench.servos.alter(ROLL, jammed=False)
    bench.servos.advance(0.15)
    assert bench.pose == pytest.approx(NEUTRAL, abs=0.002)


@pytest.mark.parametrize(
    ("words", "message"),
    [
        ("jog config/rigs/feetech_emulated.yaml left_yow --by 1", "did you mean 'left_yaw'"),
        ("jog config/rigs/ros2_control.yaml right_yaw --by 1", "that driver's own tools"),
        ("scan --driver feetech --port emulated --baud 9600", "feetech servos take"),
        ("scan --driver feetech --port absent", "port 'absent' does not exist"),
        ("set --driver feetech --port emulated --id 1", "nothing to set"),
        ("set --driver feetech --port emulated --id 1 --new-id 254", "--new-id"),
        ("calibrate new.yaml --driver feetech --port emulated", "cannot be moved by hand"),
        ("calibrate new.yaml --driver dynamixel --port absent --baud 57600", "too slow"),
    ],
)
def test_a_mistake_gets_one_line(lapsim_rig, monkeypatch, tmp_path, words, message):
    monkeypatch.chdir(tmp_path)
    [line] = lapsim_rig(*words.split(), code=2).splitlines()
    assert message in line


def test_answers_are_read_a_line_at_a_time_until_the_input_ends(lapsim_rig, monkeypatch):
    reading, writing = os.pipe()
    os.write(writing, b"\n")  # for the left tool, but none for the right
    os.close(writing)
    with os.fdopen(reading) as stdin:
        monkeypatch.setattr("sys.stdin", stdin)
        assert "in a terminal" in lapsim_rig("home", "config/rigs/feetech_emulated.yaml", code=2)


def test_the_urdf_is_printed(lapsim_rig):
    assert ET.fromstring(lapsim_rig("urdf")).find("joint[@name='left_insertion']") is not None
