"""The window on native Wayland, and the endoscope whatever `MUJOCO_GL` says."""

import os
import shutil
import subprocess
import sys
import tempfile
import time
from contextlib import contextmanager
from ctypes.util import find_library
from pathlib import Path

import cv2
import pytest

from lapsim_ros.core.errors import LapsimError
from lapsim_ros.ui.endoscope import graphics

TESTS = Path(__file__).parents[1]
GREEN = (0, 255, 0)
WITH_OSMESA = pytest.mark.skipif(not find_library("OSMesa"), reason="needs Debian's libosmesa6")
RENDER = "from lapsim_ros.cli.checks.probes import render; render()"


@contextmanager
def running(*command, env):
    with subprocess.Popen(command, env=env) as process:
        try:
            yield process
        finally:
            process.kill()


def until(condition, process):
    while not condition():
        assert process.poll() is None
        time.sleep(0.1)


@pytest.fixture
def wayland():
    """The environment of a desktop with no X server."""
    if not shutil.which("weston"):
        pytest.skip("needs Debian's weston")
    with tempfile.TemporaryDirectory() as folder:  # short, as a socket's path must be
        env = {k: v for k, v in os.environ.items() if not k.startswith(("DISPLAY", "SDL_"))}
        env |= {"XDG_RUNTIME_DIR": folder, "WAYLAND_DISPLAY": "test", "PYTHONPATH": str(TESTS)}
        options = ("--backend=headless-backend.so", "--use-pixman", "--socket=test", "--debug")
        with running("weston", *options, "--no-config", env=env) as weston:
            until(Path(folder, "test").exists, weston)
            yield env


def screenshot(wayland, folder):
    subprocess.run(["weston-screenshooter"], env=wayland, cwd=folder, check=True)
    (file,) = folder.glob("*.png")
    screen = cv2.imread(str(file))
    file.unlink()
    return screen


@pytest.mark.timeout(90)
def test_on_wayland_the_reach_window_shows_its_map(wayland, tmp_path):
    def shows_green():
        _, green, red = screenshot(wayland, tmp_path).astype(int).T
        return ((green > 3 * red) & (green > 100)).sum() > 20_000

    command = (sys.executable, "-m", "lapsim_ros.cli.main", "reach")
    with running(*command, env=wayland | {"XDG_DATA_HOME": str(tmp_path)}) as window:
        until(shows_green, window)


@pytest.mark.timeout(90)
@pytest.mark.parametrize("back_end", ["egl", pytest.param("osmesa", marks=WITH_OSMESA)])
def test_on_wayland_the_window_goes_on_showing_new_frames(wayland, back_end, tmp_path):
    def shows_a_late_frame():
        screen = screenshot(wayland, tmp_path)
        return tuple(screen[-1, -1]) == GREEN and screen[:200, :300].std() > 30

    # A DISPLAY that cannot be used, as where XWayland is off, must not mislead it.
    env = wayland | {"MUJOCO_GL": back_end, "DISPLAY": ""}
    with running(sys.executable, "-m", "support.show_endoscope", env=env) as window:
        until(shows_a_late_frame, window)


@pytest.mark.parametrize(
    "variables", [{"MUJOCO_GL": "osmesa"}, {"MUJOCO_GL": "glfw", "PYOPENGL_PLATFORM": "glx"}]
)
def test_the_endoscope_is_drawn_under_another_programs_settings(variables):
    env = {k: v for k, v in os.environ.items() if k != "PYOPENGL_PLATFORM"} | variables
    done = subprocess.run([sys.executable, "-c", RENDER], env=env, capture_output=True, check=False)
    assert done.returncode == 0, done.stderr


@pytest.mark.parametrize(
    ("library", "fix"), [("libOSMesa.so.8", "OSMesa.*unset MUJOCO_GL"), (None, "EGL.*libegl1")]
)
def test_the_advice_fits_the_back_end_that_failed(monkeypatch, library, fix):
    monkeypatch.setenv("MUJOCO_GL", "osmesa")
    monkeypatch.setenv("PYOPENGL_PLATFORM", "")
    monkeypatch.setattr(graphics, "find_library", lambda _: library)
    for module in ("mujoco.osmesa", "mujoco.egl"):
        monkeypatch.setitem(sys.modules, module, None)
    with pytest.raises(LapsimError, match=fix):
        graphics.open_context()


@pytest.mark.parametrize(("system", "back_end"), [("Darwin", "cgl"), ("Windows", "glfw")])
def test_a_system_without_egl_draws_its_own_way(monkeypatch, system, back_end):
    monkeypatch.setattr(graphics.platform, "system", lambda: system)
    monkeypatch.setenv("MUJOCO_GL", "egl")
    monkeypatch.setenv("PYOPENGL_PLATFORM", "egl")
    assert graphics.choose_back_end() == os.environ["MUJOCO_GL"] == back_end
    assert "PYOPENGL_PLATFORM" not in os.environ
