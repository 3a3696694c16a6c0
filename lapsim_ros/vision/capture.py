"""Pictures from a video file."""

import logging
import math
import os
import sys
from collections.abc import Iterator
from pathlib import Path
from typing import Any

import cv2
import numpy as np
from numpy.typing import NDArray

from lapsim_ros.core.conversions.images import MAX_IMAGE_SIDE
from lapsim_ros.core.errors import LapsimError
from lapsim_ros.core.types.standard import Image
from lapsim_ros.core.user_path import user_path
from lapsim_ros.vision.losses import Losses
from lapsim_ros.vision.quiet import quieten_opencv

USEFUL_SIDE = 1920  # px; more helps no tracker, and overflows the transport's shared memory
_FALLBACK_RATE = 30.0  # Hz, for a file that states none
_HIGHEST_RATE = 240.0  # Hz; above this the file states its time base, not its rate
_TEXT_CODEC = "ansi"  # FFmpeg offers to play any text file as a film
# A bad packet and the end of the file fail alike, but a read at the end costs only microseconds.
_FEWEST_RETRIES, _MOST_RETRIES = 1000, 100_000
_MOST_LATE_FRAMES = 4  # in a row; more means that the file's clock has started again
# For a stream with no start time, OpenCV 4.11 subtracts FFmpeg's "no value", which is -2**63 ticks.
_EARLIEST_TIME = -1e9  # s
_logger = logging.getLogger("lapsim")


def shrunk(pixels: NDArray[Any]) -> NDArray[np.uint8]:
    """Return a picture reduced by a whole factor to at most `USEFUL_SIDE`, or else itself."""
    height, width = pixels.shape[:2]
    factor = math.ceil(max(height, width) / USEFUL_SIDE)
    if factor > 1:
        size = (max(1, width // factor), max(1, height // factor))
        return np.asarray(cv2.resize(pixels, size, interpolation=cv2.INTER_AREA), np.uint8)
    return pixels


def to_rgb(frame: NDArray[Any]) -> NDArray[np.uint8]:
    """Return a frame from OpenCV as RGB pixels of a useful size."""
    return np.asarray(cv2.cvtColor(shrunk(frame), cv2.COLOR_BGR2RGB), np.uint8)


def codec_of(capture: cv2.VideoCapture) -> str:
    """Return the four-letter name of a capture's pixel format or codec."""
    code = int(capture.get(cv2.CAP_PROP_FOURCC)) & 0xFFFFFFFF
    return code.to_bytes(4, "little").decode("ascii", "replace").strip("\0 ")


class VideoFile:
    """An open video, turned upright as its metadata says, and read on past any damage.

    Attributes:
        rate: The nominal frames a second. Each frame's own time is in its stamp.
        size: Width and height of the pictures that it gives, in pixels.
    """

    def __init__(self, path: str | Path) -> None:
        """Open a file and decode its first frame, or raise `LapsimError`."""
        self.path = user_path(path)
        self._capture = _open(self.path)
        rate = self._capture.get(cv2.CAP_PROP_FPS)
        self.rate = rate if 0 < rate <= _HIGHEST_RATE else _FALLBACK_RATE
        stated = max(0, int(self._capture.get(cv2.CAP_PROP_FRAME_COUNT)))
        self._retries = min(max(stated, _FEWEST_RETRIES), _MOST_RETRIES)
        self._losses = Losses(self.path, self.rate, stated, stated / rate if rate > 0 else 0.0)
        first = self._read()
        if first is None:
            self.close()
            raise _unreadable(self.path)
        self._first = first
        self._origin = 0.0 if self.damage else first.stamp  # lost first frames keep their time
        self.size = (first.pixels.shape[1], first.pixels.shape[0])

    @property
    def damage(self) -> str:
        """One line on what was lost, or empty. It is complete once `frames` has ended."""
        return self._losses.describe()

    def frames(self) -> Iterator[Image]:
        """Yield each frame that decodes, stamped in rising seconds from the start of the video."""
        last = -math.inf
        for frame in self._in_order():
            time = frame.stamp - self._origin
            # Raw streams have no times, and some decoders give none for their last frames.
            last = time if time > last else last + 1 / self.rate
            self._losses.add_frame(last)
            yield Image(stamp=last, pixels=frame.pixels)
        self._losses.finish()

    def close(self) -> None:
        """Release the file."""
        self._capture.release()

    def _in_order(self) -> Iterator[Image]:
        """Yield frames without those from before a gap, which a decoder may give out after it."""
        newest = self._first.stamp
        late: list[Image] = []
        yield self._first
        while frame := self._read():
            if 0 < frame.stamp < newest and len(late) < _MOST_LATE_FRAMES:
                late.append(frame)
                continue
            if frame.stamp <= newest:
                yield from late
            late, newest = [], frame.stamp
            yield frame
        yield from late

    def _read(self) -> Image | None:
        """Return the next frame that decodes, with the file's own time; None at the end."""
        for failures in range(self._retries):
            decoded, frame = self._capture.read()
            if decoded:
                if failures:
                    self._losses.add_error(failures)
                time = self._capture.get(cv2.CAP_PROP_POS_MSEC) / 1000
                return Image(stamp=time if time > _EARLIEST_TIME else 0.0, pixels=to_rgb(frame))
        return None


def read_video(path: str | Path) -> Iterator[Image]:
    """Return a file's frames as fast as they decode, and log a warning if any were lost.

    A file that cannot be read at all raises `LapsimError` at once.
    """
    return _frames_then_warning(VideoFile(path))


def _frames_then_warning(video: VideoFile) -> Iterator[Image]:
    try:
        yield from video.frames()
    finally:
        video.close()
        if damage := video.damage:
            _logger.warning(damage)


def _open(path: Path) -> cv2.VideoCapture:
    if not os.path.isfile(path):  # noqa: PTH113 - Path.is_file raises on names that are too long
        raise LapsimError(f"there is no video file at {path}; check the path")
    if not os.access(path, os.R_OK):
        raise LapsimError(f"you may not read {path}; change its permissions")
    quieten_opencv()
    # This reads an AVI by its index. Otherwise each lost frame makes all later ones early.
    os.environ.setdefault("OPENCV_FFMPEG_CAPTURE_OPTIONS", "fflags;+sortdts")
    # OpenCV crashes on names that are not UTF-8, which Linux allows. FFmpeg takes `a:b` for a URL.
    with path.open("rb") as file:
        name = f"/dev/fd/{file.fileno()}" if sys.platform == "linux" else str(path.absolute())
        capture = cv2.VideoCapture(name, cv2.CAP_FFMPEG)
    if not capture.isOpened() or codec_of(capture) == _TEXT_CODEC:
        raise _unreadable(path)
    width = int(capture.get(cv2.CAP_PROP_FRAME_WIDTH))
    height = int(capture.get(cv2.CAP_PROP_FRAME_HEIGHT))
    if max(width, height) > MAX_IMAGE_SIDE:
        raise LapsimError(
            f"{path} is {width} x {height} pixels; scale it to at most {MAX_IMAGE_SIDE} a side"
        )
    capture.set(cv2.CAP_PROP_ORIENTATION_AUTO, 1)
    return capture


def _unreadable(path: Path) -> LapsimError:
    return LapsimError(
        f"{path} is not a video that can be decoded, or its recording was cut off; "
        "convert it to H.264 in an .mp4 file"
    )
