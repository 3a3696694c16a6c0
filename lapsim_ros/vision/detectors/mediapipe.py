"""The `mediapipe` back end: Google's Hand Landmarker, which runs its network on every hand."""

from contextlib import ExitStack
from pathlib import Path

import mediapipe
import numpy as np

from lapsim_ros.core.errors import LapsimError
from lapsim_ros.core.types.basics import Side
from lapsim_ros.vision.detection import Detection
from lapsim_ros.vision.detectors import MOST_HANDS
from lapsim_ros.vision.patch import Pixels
from lapsim_ros.vision.quiet import native_stderr_discarded

_FRAME_MILLISECONDS = 33
_BLANK = np.zeros((64, 64, 3), np.uint8)


class MediaPipeDetector:
    """Finds hands in successive unmirrored pictures."""

    def __init__(self, model: Path) -> None:
        """Load the model and run it once, so that the first real frame is as quick as the rest."""
        self.network_runs = 0
        self._frames = 0
        self._has_seen_hand = False
        tasks = mediapipe.tasks
        options = tasks.vision.HandLandmarkerOptions(
            base_options=tasks.BaseOptions(model_asset_buffer=model.read_bytes()),
            running_mode=tasks.vision.RunningMode.VIDEO,
            num_hands=MOST_HANDS,
        )
        try:
            with native_stderr_discarded():
                self._landmarker = tasks.vision.HandLandmarker.create_from_options(options)
                self.detect(_BLANK, 0.0)
        except (OSError, RuntimeError, ValueError) as error:
            cause = str(error).partition("\n")[0]
            raise LapsimError(
                f"MediaPipe cannot run {model} ({cause}); run `lapsim doctor`"
            ) from error

    def detect(self, pixels: Pixels, elapsed: float) -> list[Detection]:  # noqa: ARG002
        """Return the hands in RGB pixels of shape (height, width, 3)."""
        image = mediapipe.Image(mediapipe.ImageFormat.SRGB, np.ascontiguousarray(pixels))
        # MediaPipe needs its times only to rise, so it gets a count that no bad stamp can upset.
        self._frames += 1
        with ExitStack() as stack:
            if not self._has_seen_hand:  # the first hand makes it print a harmless warning
                stack.enter_context(native_stderr_discarded())
            result = self._landmarker.detect_for_video(image, self._frames * _FRAME_MILLISECONDS)
        self._has_seen_hand |= bool(result.hand_landmarks)
        self.network_runs += len(result.hand_landmarks)
        return [
            Detection(
                label=Side(labels[0].category_name.lower()),
                confidence=labels[0].score,
                landmarks=np.array([(point.x, point.y, point.z) for point in landmarks]),
                aspect=pixels.shape[1] / pixels.shape[0],
            )
            for labels, landmarks in zip(result.handedness, result.hand_landmarks, strict=True)
        ]

    def prepare(self) -> None:
        """Do nothing, since the landmarker does all its work on the frame in hand."""

    def close(self) -> None:
        """Stop MediaPipe's threads."""
        self._landmarker.close()
