"""The set-up under other versions of Python than the one that runs the tests."""

import runpy
import sys
from pathlib import Path

import pytest
from packaging.requirements import Requirement

ROOT = Path(__file__).parents[2]


def pins(lock, python):
    lines = (ROOT / "requirements" / f"{lock}.txt").read_text().splitlines()
    pinned = [Requirement(line.rstrip(" \\")) for line in lines if line[:1].isalpha()]
    markers = {"python_version": python, "python_full_version": f"{python}.0"}
    return {
        each.name: str(each.specifier)
        for each in pinned
        if not each.marker or each.marker.evaluate(markers)
    }


@pytest.mark.parametrize(("python", "numpy"), [("3.12", "1.26."), ("3.13", "2."), ("3.14", "2.")])
def test_a_distribution_gets_the_numpy_that_its_ros_is_built_for(python, numpy):
    assert pins("distribution", python)["numpy"].startswith(f"=={numpy}")


@pytest.mark.parametrize("lock", ["jazzy", "kilted", "distribution"])
def test_python_3_14_is_spared_the_back_port_that_it_cannot_build(lock):
    assert "backports-zstd" not in pins(lock, "3.14")


def test_humbles_python_is_not_told_to_build_with_another(monkeypatch):
    monkeypatch.setattr(sys, "argv", ["environment.py", "deps"])
    monkeypatch.setattr(sys, "version_info", (3, 10, 12))
    with pytest.raises(SystemExit, match=r"Humble .* cannot build this package; run `make demo"):
        runpy.run_path(str(ROOT / "scripts" / "environment.py"))
