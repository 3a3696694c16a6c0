"""A V4L2 webcam, read on a thread of its own so that no frame ever waits in a queue."""

import contextlib
import os
import threading
import time
from collections.abc import Callable
from dataclasses import dataclass
from typing import Any

import cv2
import numpy as np
from numpy.typing import NDArray

from lapsim_ros.core.errors import LapsimError
from lapsim_ros.vision.camera_settings import CameraSettings
from lapsim_ros.vision.cameras import how_to_choose, node_at, stable_path
from lapsim_ros.vision.capture import codec_of, to_rgb
from lapsim_ros.vision.quiet import quieten_opencv

FROZEN_SECONDS = 2.0
_GAP_SECONDS = 0.5  # reads may fail for this long before the camera counts as lost
_REREAD_SECONDS = 0.005  # an unplugged camera fails at once, and must not take a whole core
_RETRY_SECONDS = 0.5
_CLOSING_SECONDS = 1.0
_DRIVER_BUFFERS = 2  # with one, many cameras deliver only every other frame
_USB2_BYTES_PER_SECOND = 24e6  # the most that one isochronous endpoint carries
_YUYV_BYTES = 2
_OLDEST_FRAME_SECONDS = 1.0
_SAMPLE_STRIDE = 8

Opener = Callable[[str, CameraSettings], cv2.VideoCapture]


@dataclass(frozen=True)
class Mode:
    """What a camera really delivers: pixels, frames a second, and a format such as MJPG."""

    width: int
    height: int
    rate: float
    pixel_format: str

    def __str__(self) -> str:
        return f"{self.width}x{self.height} {self.pixel_format} at {self.rate:.4g} fps"


def open_device(device: str, settings: CameraSettings) -> cv2.VideoCapture:
    """Open a camera in the mode nearest to the settings, or raise `LapsimError`."""
    if not os.path.exists(device):  # noqa: PTH110 - Path.exists raises on names that are too long
        raise LapsimError(f"there is no camera at {device}; {how_to_choose()}")
    if not os.access(device, os.R_OK | os.W_OK):
        raise LapsimError(
            f"you may not use {device}; run `sudo usermod -aG video $USER` and log in again"
        )
    quieten_opencv()
    os.environ.setdefault("OPENCV_VIDEOIO_V4L_SELECT_TIMEOUT", "5")  # s; then it is opened afresh
    capture = cv2.VideoCapture(device, cv2.CAP_V4L2)
    if not capture.isOpened():
        raise _not_delivering(device)
    # Uncompressed frames need no decoding, but USB 2 carries large ones only at a few a second.
    if settings.width * settings.height * settings.rate * _YUYV_BYTES > _USB2_BYTES_PER_SECOND:
        capture.set(cv2.CAP_PROP_FOURCC, cv2.VideoWriter.fourcc(*"MJPG"))
    capture.set(cv2.CAP_PROP_FRAME_WIDTH, settings.width)
    capture.set(cv2.CAP_PROP_FRAME_HEIGHT, settings.height)
    capture.set(cv2.CAP_PROP_FPS, settings.rate)
    capture.set(cv2.CAP_PROP_BUFFERSIZE, _DRIVER_BUFFERS)
    return capture


class Webcam:
    """Delivers each frame as it arrives, and opens the camera again if reads keep failing.

    Attributes:
        mode: What the camera agreed to when it was last opened.
    """

    def __init__(self, device: str, settings: CameraSettings, opener: Opener = open_device) -> None:
        """Open the camera and see that it delivers, or raise `LapsimError`."""
        self._device = device
        self._settings = settings
        self._opener = opener
        self._closing = threading.Event()
        self._thread: threading.Thread | None = None
        self._sample = b""
        self._arrived_at = self._changed_at = time.monotonic()
        self._capture: cv2.VideoCapture | None = self._connect()
        self._device = stable_path(device)

    def start(self, deliver: Callable[[NDArray[np.uint8], float], object]) -> None:
        """Call `deliver` on the camera's thread with RGB pixels and their age in seconds."""
        self._thread = threading.Thread(target=self._run, args=(deliver,), daemon=True)
        self._thread.start()

    def fault(self, now: float) -> str:
        """Say what is wrong at a `time.monotonic()` and how to fix it; empty if all is well."""
        if self._capture is None:
            return f"lost the camera {self._device}; plug it in again"
        if now - self._arrived_at > FROZEN_SECONDS:
            return f"the camera {self._device} is frozen; unplug it and plug it in again"
        if now - self._changed_at > FROZEN_SECONDS:
            return f"the camera {self._device} is frozen on one picture; uncover or replug it"
        return ""

    def close(self) -> None:
        """Stop delivering. The thread releases the camera, unless the driver holds it up."""
        self._closing.set()
        if self._thread:
            self._thread.join(_CLOSING_SECONDS)
        elif self._capture is not None:
            self._capture.release()

    def _connect(self) -> cv2.VideoCapture:
        capture = self._opener(self._device, self._settings)
        frame = self._next_frame(capture)
        if frame is None:
            capture.release()
            raise _not_delivering(self._device)
        height, width = frame.shape[:2]
        self.mode = Mode(width, height, capture.get(cv2.CAP_PROP_FPS), codec_of(capture))
        self._arrived_at = self._changed_at = time.monotonic()
        return capture

    def _run(self, deliver: Callable[[NDArray[np.uint8], float], object]) -> None:
        while (capture := self._capture) is not None:
            while (frame := self._next_frame(capture)) is not None and not self._closing.is_set():
                deliver(to_rgb(frame), _age(capture))
                self._watch(frame)
            self._capture = None
            capture.release()
            self._capture = self._reconnect()

    def _next_frame(self, capture: cv2.VideoCapture) -> NDArray[Any] | None:
        """Read on past failed reads, as of a corrupt frame. None means that the camera is lost."""
        began = time.monotonic()
        frame = _read(capture)
        # Counted from the failure, since a first frame is slow. A read that timed out is no gap.
        deadline = min(time.monotonic() + _GAP_SECONDS, began + FROZEN_SECONDS)
        while frame is None and time.monotonic() < deadline:
            if self._closing.wait(_REREAD_SECONDS):
                break
            frame = _read(capture)
        return frame

    def _reconnect(self) -> cv2.VideoCapture | None:
        while not self._closing.is_set():
            with contextlib.suppress(LapsimError):
                return self._connect()
            self._closing.wait(_RETRY_SECONDS)
        return None

    def _watch(self, frame: NDArray[Any]) -> None:
        # A live sensor's noise changes some pixel in every frame.
        sample = frame[::_SAMPLE_STRIDE, ::_SAMPLE_STRIDE].tobytes()
        self._arrived_at = time.monotonic()
        if sample != self._sample:
            self._sample, self._changed_at = sample, self._arrived_at


def _read(capture: cv2.VideoCapture) -> NDArray[Any] | None:
    try:
        delivered, frame = capture.read()
    except cv2.error:  # as on an empty MJPEG frame
        return None
    return frame if delivered else None


def _age(capture: cv2.VideoCapture) -> float:
    """Return the seconds since the driver stamped the last frame; 0 if it uses another clock."""
    age = time.monotonic() - capture.get(cv2.CAP_PROP_POS_MSEC) / 1000
    return age if 0 <= age < _OLDEST_FRAME_SECONDS else 0.0


def _not_delivering(device: str) -> LapsimError:
    node = node_at(device)
    if node and node.is_camera:
        return LapsimError(
            f"{device} gives no pictures; close any program that is using it, or {how_to_choose()}"
        )
    if node and node.is_metadata:
        cause = f"is the metadata node of '{node.name}', and gives no pictures"
    else:
        cause = "is not a camera, and gives no pictures"
    return LapsimError(f"{device} {cause}; {how_to_choose()}")
