import shutil

import pytest

from lapsim_ros.cli.checks.finding import Verdict
from lapsim_ros.cli.checks.middleware import check_shared_memory
from lapsim_ros.cli.checks.software import check_display, single_opencv
from lapsim_ros.core.errors import LapsimError


def site_packages(folder, *names):
    for name in names:
        info = folder / f"{name.replace('-', '_')}-4.11.0.86.dist-info"
        info.mkdir(parents=True)
        (info / "METADATA").write_text(f"Name: {name}\nVersion: 4.11.0.86\n")
    return str(folder)


def test_two_opencv_wheels_are_both_removed_and_one_put_back(tmp_path):
    doubled = site_packages(tmp_path, "opencv-python", "opencv-contrib-python", "numpy")
    fix = r"uninstall -y opencv-contrib-python opencv-python && .* opencv-contrib-python==4\.11"
    with pytest.raises(LapsimError, match=fix):
        single_opencv([doubled])


def test_an_opencv_that_the_environment_hides_does_no_harm(tmp_path):
    own = site_packages(tmp_path / "venv", "opencv-contrib-python")
    hidden = site_packages(tmp_path / "system", "opencv-python")
    assert single_opencv([own, hidden]) == "opencv-contrib-python 4.11.0.86"


def test_no_opencv_is_a_failure(tmp_path):
    with pytest.raises(LapsimError, match="install opencv-contrib-python"):
        single_opencv([str(tmp_path)])


@pytest.mark.parametrize(("megabytes", "verdict"), [(64, Verdict.WARNING), (512, Verdict.OK)])
def test_a_containers_default_shared_memory_is_too_small(monkeypatch, tmp_path, megabytes, verdict):
    usage = shutil.disk_usage(tmp_path)._replace(free=megabytes * 2**20)
    monkeypatch.setattr(shutil, "disk_usage", lambda folder: usage)
    assert check_shared_memory(tmp_path).verdict is verdict


def test_no_display_is_only_a_warning(monkeypatch):
    monkeypatch.delenv("WAYLAND_DISPLAY", raising=False)
    monkeypatch.delenv("DISPLAY", raising=False)
    assert check_display().verdict is Verdict.WARNING
    monkeypatch.setenv("DISPLAY", ":0")
    assert check_display().verdict is Verdict.OK
