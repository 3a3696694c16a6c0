import grp
import os

import pytest

from lapsim_ros.cli.checks import devices
from lapsim_ros.cli.checks.devices import check_cameras, check_serial_ports
from lapsim_ros.cli.checks.finding import Verdict
from support.video_nodes import plug_in
from support.videos import red_ramp, write_video, zero_frames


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


def test_no_webcam_is_only_a_warning(monkeypatch, tmp_path):
    plug_in(monkeypatch, tmp_path)
    assert [finding.verdict for finding in check_cameras(None)] == [Verdict.WARNING]


@pytest.mark.parametrize(("source", "tried"), [(None, "video2"), ("c920", "video4")])
def test_cameras_are_listed_and_the_first_or_named_one_tried(monkeypatch, tmp_path, source, tried):
    plug_in(monkeypatch, tmp_path, "Gone", "Brio", "C920")
    (tmp_path / "video0").unlink()  # which leaves a metadata node as the lowest
    monkeypatch.setattr(devices, "run_isolated", lambda _check, device, fix: device)
    details = [finding.detail for finding in check_cameras(source)]
    assert details[0] == "2 'Brio', 4 'C920'"
    assert details[1].endswith(f"/{tried}")


def test_an_unknown_name_fails(monkeypatch, tmp_path):
    plug_in(monkeypatch, tmp_path, "Brio")
    *_, finding = check_cameras("c920")
    assert finding.verdict is Verdict.FAILED
    assert "no camera or video file named 'c920'" in finding.detail


def test_a_damaged_video_is_a_warning(tmp_path):
    clip = zero_frames(write_video(tmp_path / "clip.mov", red_ramp(20), rate=25), 10, 12)
    *_, finding = check_cameras(str(clip))
    assert finding.verdict is Verdict.WARNING
    assert "about 3 frames are missing from 0.40 to 0.52 s" in finding.detail
