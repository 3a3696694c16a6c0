"""Keep the native libraries' chatter off the terminal. Their failures are reported in our words."""

import os
import sys
from collections.abc import Iterator
from contextlib import contextmanager

import cv2

_STDERR = 2
_FFMPEG_QUIET = "-8"


def quieten_opencv() -> None:
    """Silence OpenCV and its FFmpeg, unless the user has asked for their logs."""
    os.environ.setdefault("OPENCV_FFMPEG_LOGLEVEL", _FFMPEG_QUIET)
    if "OPENCV_LOG_LEVEL" not in os.environ:
        # Where this function lives depends on the version of OpenCV.
        logging = getattr(cv2.utils, "logging", cv2)
        logging.setLogLevel(0)


@contextmanager
def native_stderr_discarded() -> Iterator[None]:
    """Discard all that this process writes to standard error, for code with no log switch."""
    sys.stderr.flush()
    original = os.dup(_STDERR)
    sink = os.open(os.devnull, os.O_WRONLY)
    try:
        os.dup2(sink, _STDERR)
        yield
    finally:
        os.dup2(original, _STDERR)
        os.close(original)
        os.close(sink)
