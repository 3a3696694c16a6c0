import grp
import os

import pytest

from lapsim_ros.doctor.devices import check_camera, check_serial_ports
from lapsim_ros.doctor.finding import Verdict


@pytest.fixture
def adapter(tmp_path):
    """A USB serial adapter's device file, and its folder as sysfs has it."""
    (tmp_path / "ttyUSB0").touch()
    timer = tmp_path / "sys" / "ttyUSB0" / "latency_timer"
    timer.parent.mkdir(parents=True)
    timer.write_text("1\n")
    return timer


def serial_findings(folder):
    return list(check_serial_ports(folder, folder / "sys"))


def test_no_serial_port_is_fine(tmp_path):
    assert [finding.verdict for finding in serial_findings(tmp_path)] == [Verdict.OK]


def test_a_quick_adapter_and_one_with_no_timer_are_fine(tmp_path, adapter):
    (tmp_path / "ttyACM0").touch()
    assert [finding.verdict for finding in serial_findings(tmp_path)] == [Verdict.OK] * 2


def test_a_slow_latency_timer_gets_the_command_that_sets_it(tmp_path, adapter):
    adapter.write_text("16\n")
    [finding] = serial_findings(tmp_path)
    assert finding.verdict is Verdict.WARNING
    assert f"16 ms; run `echo 1 | sudo tee {adapter}`" in finding.detail


@pytest.mark.parametrize(("group", "fix"), [("dialout", "-aG dialout"), ("root", "udev rule")])
def test_a_forbidden_port_names_the_way_in(monkeypatch, tmp_path, adapter, group, fix):
    entry = grp.struct_group((group, "x", adapter.stat().st_gid, []))
    monkeypatch.setattr(grp, "getgrall", lambda: [entry])
    monkeypatch.setattr(os, "access", lambda path, mode: False)
    [finding] = serial_findings(tmp_path)
    assert finding.verdict is Verdict.WARNING
    assert fix in finding.detail


def test_no_webcam_is_only_a_warning(tmp_path):
    assert check_camera(None, tmp_path).verdict is Verdict.WARNING


def test_the_lowest_numbered_device_is_tried(tmp_path):
    for name in ("video10", "video2"):
        (tmp_path / name).touch()
    finding = check_camera(None, tmp_path)
    assert finding.verdict is Verdict.FAILED
    assert "video2" in finding.detail
