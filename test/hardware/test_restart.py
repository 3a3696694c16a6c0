import os
import tempfile

import pytest

from lapsim_ros.core import topics
from lapsim_ros.core.types.servos import BridgeState
from lapsim_ros.hardware.bridge import EMERGENCY_STOP
from lapsim_ros.hardware.restart import StoredFault, is_first_start, is_stopped
from support.rig import ROLL


@pytest.fixture(autouse=True)
def _own_temporary_folder(tmp_path, monkeypatch):
    monkeypatch.setattr(tempfile, "tempdir", str(tmp_path))


def test_only_a_nodes_first_start_under_one_parent_counts(monkeypatch):
    starts = [is_first_start(name) for name in ("/a/bridge", "/b/bridge", "/a/bridge")]
    assert starts == [True, True, False]
    monkeypatch.setattr(os, "getppid", os.getpid)
    assert is_first_start("/a/bridge")


def test_with_nowhere_to_remember_it_every_start_may_be_a_restart(tmp_path, monkeypatch):
    monkeypatch.setattr(tempfile, "tempdir", str(tmp_path / "absent"))
    assert not is_first_start("/a/bridge")


@pytest.mark.parametrize(
    ("fault", "ports", "in_the_next_run"),
    [
        (EMERGENCY_STOP, ["/dev/ttyUSB0"], EMERGENCY_STOP),
        (EMERGENCY_STOP, ["/dev/ttyACM0", "/dev/ttyACM1"], EMERGENCY_STOP),
        (EMERGENCY_STOP, [], ""),  # emulated servos
        ("left_yaw does not answer", ["/dev/ttyUSB0"], ""),  # switched off before the trainer
    ],
)
def test_a_fault_outlasts_the_bridge_and_a_real_rigs_stop_the_run(
    monkeypatch, fault, ports, in_the_next_run
):
    StoredFault("/a/bridge", *ports).save(fault)
    assert StoredFault("/a/bridge", *ports).load() == fault
    assert StoredFault("/b/bridge", "/dev/ttyUSB1").load() == ""
    monkeypatch.setattr(os, "getppid", os.getpid)
    assert StoredFault("/c/bridge", *ports[-1:]).load() == in_the_next_run


def test_a_stop_holds_under_any_name_of_the_port(tmp_path):
    by_id, device = tmp_path / "by-id", tmp_path / "ttyUSB0"
    by_id.symlink_to(device)
    StoredFault("/a/bridge", str(by_id)).save(EMERGENCY_STOP)
    assert is_stopped(str(device))
    StoredFault("/b/bridge", str(device)).save("")
    assert not is_stopped(str(by_id))


def test_a_bridge_starts_with_the_stored_stop_until_it_is_reset(make_bench):
    stored = StoredFault("/a/bridge", "/dev/ttyUSB0")
    stored.save(EMERGENCY_STOP)
    bench = make_bench().start(stored=stored, enable_at_start=True)
    bench.run(1.2)
    assert (bench.state.state, bench.torques) == (BridgeState.FAULT, {False})
    assert "reset" in bench.call(topics.ENABLE_SERVOS).message
    assert bench.call(topics.RESET_SERVOS).success
    bench.enable()
    assert stored.load() == ""

    bench.servos.call(ROLL, "set_flag", "overheat", True)
    bench.run_until(BridgeState.FAULT)
    assert "overheating" in stored.load()
    bench.call(topics.STOP_SERVOS)
    assert stored.load() == EMERGENCY_STOP
