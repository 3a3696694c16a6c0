"""MediaPipe's Hand Landmarker, following up to two hands from frame to frame."""

import importlib
import sys
from contextlib import ExitStack
from pathlib import Path
from types import ModuleType
from typing import Any

import numpy as np
from numpy.typing import NDArray

from lapsim_ros.errors import LapsimError
from lapsim_ros.signals.basics import Side
from lapsim_ros.vision.detection import Detection
from lapsim_ros.vision.quiet import native_stderr_discarded

MOST_HANDS = 2  # with room for a third, the palm detector would run on every frame
_FRAME_MILLISECONDS = 33
_BLANK = np.zeros((64, 64, 3), np.uint8)
_PLOTTING = ("matplotlib", "matplotlib.pyplot")


class HandDetector:
    """Finds hands in successive unmirrored pictures."""

    def __init__(self, model: Path) -> None:
        """Load the model and run it once, so that the first real frame is as quick as the rest."""
        self._mediapipe = _import_mediapipe()
        self._frames = 0
        self._has_seen_hand = False
        tasks = self._mediapipe.tasks
        options = tasks.vision.HandLandmarkerOptions(
            base_options=tasks.BaseOptions(model_asset_buffer=model.read_bytes()),
            running_mode=tasks.vision.RunningMode.VIDEO,
            num_hands=MOST_HANDS,
        )
        try:
            with native_stderr_discarded():
                self._landmarker = tasks.vision.HandLandmarker.create_from_options(options)
                self.detect(_BLANK)
        except (OSError, RuntimeError, ValueError) as error:
            cause = str(error).partition("\n")[0]
            raise LapsimError(
                f"MediaPipe cannot run {model} ({cause}); run `lapsim doctor`"
            ) from error

    def detect(self, pixels: NDArray[np.uint8]) -> list[Detection]:
        """Return the hands in RGB pixels of shape (height, width, 3)."""
        image = self._mediapipe.Image(
            self._mediapipe.ImageFormat.SRGB, np.ascontiguousarray(pixels)
        )
        # MediaPipe needs its times only to rise, so it gets a count that no bad stamp can upset.
        self._frames += 1
        with ExitStack() as stack:
            if not self._has_seen_hand:  # the first hand makes it print a harmless warning
                stack.enter_context(native_stderr_discarded())
            result = self._landmarker.detect_for_video(image, self._frames * _FRAME_MILLISECONDS)
        self._has_seen_hand |= bool(result.hand_landmarks)
        return [
            Detection(
                label=Side(labels[0].category_name.lower()),
                confidence=labels[0].score,
                landmarks=np.array([(point.x, point.y, point.z) for point in landmarks]),
                aspect=pixels.shape[1] / pixels.shape[0],
            )
            for labels, landmarks in zip(result.handedness, result.hand_landmarks, strict=True)
        ]

    def close(self) -> None:
        """Stop MediaPipe's threads."""
        self._landmarker.close()


def _import_mediapipe() -> Any:
    """Import MediaPipe without Matplotlib, which only its plots use, and which doubles the time."""
    if "mediapipe" in sys.modules or "matplotlib" in sys.modules:
        return importlib.import_module("mediapipe")
    sys.modules.update({name: ModuleType(name) for name in _PLOTTING})
    try:
        return importlib.import_module("mediapipe")
    finally:
        for name in _PLOTTING:
            del sys.modules[name]
