import json
import subprocess
import sys

import numpy as np
import pytest

from lapsim_ros.api import load_run


@pytest.fixture(scope="module")
def run(run_folder):
    return load_run(run_folder)


def test_the_arrays_hold_every_scene_and_agree_with_the_result(run, run_folder):
    samples = run.samples
    assert run.result == json.loads((run_folder / "result.json").read_text())
    assert set(np.diff(samples.step)) == {1}
    assert samples.left.tip.shape == (samples.step.size, 3)
    assert samples.ring_positions.shape == (samples.step.size, 6, 3)
    assert samples.active_seconds[-1] == pytest.approx(run.result["active_seconds"])


def test_run_metrics_leave_out_the_pause(run):
    metrics = run.metrics
    assert metrics["left_path"] == metrics["path"] == pytest.approx(0.24, rel=0.01)
    assert metrics["left_peak_speed"] == pytest.approx(0.04 * np.pi / 2, rel=0.02)
    assert (metrics["drops"], metrics["collisions"], metrics["handoffs"]) == (1, 1, 1)
    assert (metrics["left_peak_force"], metrics["right_peak_force"]) == (1.5, 0.0)
    assert (metrics["left_tracking_loss"], metrics["tracking_loss"]) == (0, pytest.approx(1.0))
    assert metrics["frame_rate"] == pytest.approx(30, abs=0.2)
    assert metrics["latency"] == pytest.approx(0.025)
    assert metrics["right_sparc"] is metrics["bimanual_dexterity"] is None


def test_each_transfer_has_its_own_figures(run):
    assert [transfer["drops"] for transfer in run.transfers] == [0, 1, 0, 0, 0, 0]
    assert [transfer["handoffs"] for transfer in run.transfers] == [0, 0, 1, 0, 0, 0]
    first = run.transfers[0]
    assert first["time"] == pytest.approx(31 / 30)
    assert first["left_path"] == pytest.approx(0.04, rel=0.01)
    assert -2 < first["left_sparc"] < -1


def test_snap_has_no_forces(record, tmp_path):
    metrics = load_run(record(tmp_path, grasp="snap", stop=True)).metrics
    assert metrics["peak_force"] is metrics["left_peak_force"] is None


def test_loading_and_analysis_import_nothing_heavy(run_folder):
    program = (
        "import sys, lapsim_ros.api, lapsim_ros.cli.report, lapsim_ros.cli.export;"
        "lapsim_ros.api.load_run(sys.argv[1]);"
        "print(sorted({'rclpy', 'mediapipe', 'mujoco'} & sys.modules.keys()))"
    )
    assert subprocess.check_output([sys.executable, "-c", program, run_folder]) == b"[]\n"
