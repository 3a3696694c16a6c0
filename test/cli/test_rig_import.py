"""`lapsim rig import`, `check` and `jog`, on emulated SO-101 arms."""

import re

import pytest

from lapsim_ros.cli.main import main
from lapsim_ros.core.types.basics import Side
from lapsim_ros.hardware import serial_port
from lapsim_ros.hardware.emulated_rig import REST
from lapsim_ros.hardware.feetech import driver as feetech
from lapsim_ros.hardware.rig_file import load_rig
from support.arms import ArmBench, write_calibration
from support.rig import left_tool, shipped, write_rig

LEFT, RIGHT = Side


@pytest.fixture
def lab(tmp_path, monkeypatch, capsys):
    """Two folded arms and their calibration files, with `rig` to run a job."""
    monkeypatch.setattr(serial_port, "_REPLY_MARGIN", 1.0)
    monkeypatch.chdir(tmp_path)

    def rig(*words, code=0):
        assert main(["rig", *map(str, words)]) == code
        out, err = capsys.readouterr()
        assert len(err.splitlines()) == (1 if code else 0)
        return err if code else out

    def import_arms(code=0, **changes):
        flags = {side: f"my_{side}.json" for side in Side}
        flags |= {f"{side}_port": bench.arms[side].port for side in Side} | changes
        words = [f"--{name.replace('_', '-')}={value}" for name, value in flags.items() if value]
        said = rig("import", "arms.yaml", *words, code=code)
        assert (tmp_path / "arms.yaml").exists() == (code == 0)
        assert not any(any(arm.look("written").values()) for arm in bench.arms.values())
        assert bench.torques == {False}
        return said

    with ArmBench(tmp_path, shipped("so101_emulated"), real_time=True) as bench:
        for side in Side:
            write_calibration(tmp_path, side)
            bench.place_arm(side, REST)
        bench.job, bench.import_arms = rig, import_arms
        yield bench


def test_imported_arms_pass_the_check_on_a_bare_table(lab, tmp_path):
    assert "lapsim rig check arms.yaml" in lab.import_arms()
    imported = load_rig(tmp_path / "arms.yaml")
    assert [joint.calibration for joint in imported.joints] == [
        joint.calibration for joint in lab.rig.joints
    ]
    said = lab.job("check", "arms.yaml")
    assert re.search(r"right_elbow_flex +95\.1 degrees \(-54 to 97\)", said)
    assert re.search(r"left fingertip is 1[45] mm above the table, 15[34] mm ahead", said)
    assert said.endswith("The rig can be enabled.\n")
    assert "exists" in lab.job("import", "arms.yaml", code=2)


def test_one_arm_can_be_imported_alone(lab, tmp_path):
    lab.import_arms(left=None, left_port=None)
    assert load_rig(tmp_path / "arms.yaml").tools == (RIGHT,)


def test_each_mistake_gets_one_line_and_writes_nothing(lab, tmp_path):
    text = (tmp_path / "my_left.json").read_text()
    (tmp_path / "torn.json").write_text(text[:300])
    (tmp_path / "empty.json").write_text("")
    (tmp_path / "old.json").write_text('{"homing_offset": [1, 2], "motor_names": ["a", "b"]}')
    for flags, message in [
        ({"left": "my_right.json", "right": "my_left.json"}, "the arms are swapped"),
        ({"left": "my_right.json"}, "hold the same calibration"),
        ({"left": "my_right.json", "right": None, "right_port": None}, "another arm's or an old"),
        ({"right_port": lab.servos.port}, "a port of its own"),
        ({"right_port": tmp_path / "ttyACM9"}, "ttyACM9' does not exist"),
        ({"right_port": None}, "--right needs --right-port"),
        ({"left": "lost.json"}, "lost.json: there is no such file"),
        ({"left": "torn.json"}, "torn.json: .*lerobot-calibrate"),
        ({"left": "empty.json"}, "empty.json: it is damaged"),
        ({"left": "old.json"}, "old.json: it has no joint 'shoulder_pan'"),
    ]:
        assert re.search(message, lab.import_arms(code=2, **flags))


def test_a_calibration_that_cannot_be_an_so101s_is_refused(lab, tmp_path):
    for changes, message in [
        ({"range_min": 0, "range_max": 4095}, "shoulder_lift: its range spans 360 degrees"),
        ({"range_max": 2500}, "shoulder_lift: its range spans 145 degrees"),
        ({"drive_mode": 1}, "no stock SO-101"),
        ({"homing_offset": None}, "'homing_offset' has no value"),
        ({"id": 1}, "two joints have the same id"),
    ]:
        write_calibration(tmp_path, LEFT, shoulder_lift=changes)
        assert message in lab.import_arms(code=2)


def test_the_check_names_what_would_keep_the_arms_from_being_enabled(lab, tmp_path):
    lab.import_arms()
    (tmp_path / "box.yaml").write_text("simulator: {box: {board: {size: [0.2, 0.3, 0.008]}}}")
    assert "cannot reach" in lab.job("check", "arms.yaml", "--config=box.yaml", code=2)
    lab.place_arm(RIGHT, REST._replace(elbow_flex=-1.5))
    assert "right_elbow_flex is at -1.5" in lab.job("check", "arms.yaml", code=2)


def test_a_jog_keeps_the_gripper_off_the_table(lab):
    lab.import_arms()
    assert "too near the table" in lab.job(
        "jog", "arms.yaml", "left_wrist_flex", "--by=0.2", code=2
    )
    assert lab.torques == {False}
    lab.job("jog", "arms.yaml", "left_wrist_flex", "--by=-0.05")
    assert lab.angles() == pytest.approx(REST._replace(wrist_flex=0.9)[:], abs=0.015)
    assert set(lab.servos.look("torque").values()) == {True}

    lab.arms[RIGHT].unplug()
    assert "does not exist" in lab.job("release", "arms.yaml", code=2)
    assert lab.torques == {False}


def test_leaders_are_checked_but_never_jogged(lab):
    lab.import_arms(role="leader")
    assert "The leaders can steer" in lab.job("check", "arms.yaml")
    assert "no torque" in lab.job("jog", "arms.yaml", "left_gripper", "--by=0.1", code=2)


def test_a_direct_tools_file_leaves_an_arms_servos_alone(lab, tmp_path):
    entries = left_tool("feetech", port=lab.servos.port)
    for joint in entries["left"].values():
        del joint["position_offset"]
    file = write_rig(tmp_path, entries)
    assert "leads to an SO-101" in lab.job("jog", file, "left_yaw", "--by=0.01", code=2)
    assert not any(lab.servos.look("written").values())


def test_calibrating_by_hand_leaves_an_arms_servos_alone(lab, monkeypatch):
    monkeypatch.setattr(feetech.FeetechBus, "scan", lambda _: iter(range(1, 6)))  # a loose gripper
    words = ("--driver=feetech", "--port", lab.servos.port, "--tools=left")
    assert "use 'lapsim rig import'" in lab.job("calibrate", "new.yaml", *words, code=2)
    assert not any(lab.servos.look("written").values())
