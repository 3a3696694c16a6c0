import os
import tempfile

from lapsim_ros.hardware.first_start import is_first_start


def test_only_a_nodes_first_start_under_one_parent_counts(tmp_path, monkeypatch):
    monkeypatch.setattr(tempfile, "tempdir", str(tmp_path))
    starts = [is_first_start(name) for name in ("/a/bridge", "/b/bridge", "/a/bridge")]
    assert starts == [True, True, False]
    monkeypatch.setattr(os, "getppid", os.getpid)
    assert is_first_start("/a/bridge")


def test_with_nowhere_to_remember_it_every_start_may_be_a_restart(tmp_path, monkeypatch):
    monkeypatch.setattr(tempfile, "tempdir", str(tmp_path / "absent"))
    assert not is_first_start("/a/bridge")
