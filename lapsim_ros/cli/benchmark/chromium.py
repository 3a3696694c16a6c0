"""Headless Chromium whose camera plays a video, for the benchmark and the tests."""

import os
import shutil
from collections.abc import Iterable
from pathlib import Path

import cv2

from lapsim_ros.core.types.standard import Image

_NAMES = ("chromium", "chromium-browser", "google-chrome")
_OFFLINE = ("background-networking", "component-update", "quic", "sync")


def find_chromium() -> str | None:
    """Return the browser's path, if one is installed."""
    return next(filter(None, map(shutil.which, _NAMES)), None)


def chromium_flags(profile: Path, camera: Path | None = None) -> list[str]:
    """Return the flags for a browser that contacts no other host. It may use its `camera`."""
    flags = ["--headless", "--disable-gpu", "--no-first-run", "--window-size=1366,900"]
    flags += [f"--user-data-dir={profile}", *(f"--disable-{name}" for name in _OFFLINE)]
    flags.append("--host-resolver-rules=MAP * ~NOTFOUND, EXCLUDE 127.0.0.1")
    if os.geteuid() == 0:
        flags.append("--no-sandbox")  # It will not start as root otherwise.
    if camera:
        flags += ["--use-fake-device-for-media-stream", "--use-fake-ui-for-media-stream"]
        flags.append(f"--use-file-for-fake-video-capture={camera}")
    return flags


def write_camera_file(path: Path, frames: Iterable[Image], rate: float) -> Path:
    """Save frames as raw Y4M, which Chromium plays in a loop from when a page opens its camera."""
    with path.open("wb") as file:
        for frame in frames:
            height, width = (side // 2 * 2 for side in frame.pixels.shape[:2])
            if not file.tell():
                size = f"W{width} H{height} F{round(1000 * rate)}:1000"
                file.write(f"YUV4MPEG2 {size} Ip A1:1 C420jpeg\n".encode())
            planes = cv2.cvtColor(frame.pixels[:height, :width], cv2.COLOR_RGB2YUV_I420)
            file.write(b"FRAME\n" + planes.tobytes())
    return path
