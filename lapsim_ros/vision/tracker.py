"""From a camera's pictures to the operator's two hands."""

import math

import cv2
import numpy as np

from lapsim_ros.core.types.basics import Point
from lapsim_ros.core.types.hands import Hand, Hands
from lapsim_ros.core.types.standard import Image
from lapsim_ros.vision.bystander_mask import BystanderMask
from lapsim_ros.vision.capture import shrunk
from lapsim_ros.vision.detectors import open_detector
from lapsim_ros.vision.flow import PalmFlow
from lapsim_ros.vision.identity import HandIdentity
from lapsim_ros.vision.model import find_model
from lapsim_ros.vision.tracker_settings import HandTrackerSettings

_USUAL_STEP_SECONDS = 1 / 30  # assumed where the stamps give none
_SHORTEST_STEP_SECONDS = 1e-3


class HandTracker:
    """Finds the hands in successive pictures, and keeps each on its own side."""

    def __init__(self, settings: HandTrackerSettings) -> None:
        """Get ready for the first picture, or raise `LapsimError` if the model is unusable."""
        self._mirrored = settings.mirrored
        self._detector = open_detector(settings.detector, find_model(settings.model))
        self._identity = HandIdentity()
        self._mask = BystanderMask()
        self._flow = PalmFlow()
        self._last_stamp = -math.inf

    @property
    def network_runs(self) -> int:
        """How often the landmark network has run so far."""
        return self._detector.network_runs

    def track(self, image: Image) -> Hands:
        """Return the hands in a picture, always unmirrored, under the picture's stamp."""
        pixels = shrunk(image.pixels)
        if self._mirrored:
            pixels = np.asarray(cv2.flip(pixels, 1), np.uint8)
        elapsed = self._step_to(image.stamp)
        detections = self._detector.detect(self._mask.over(pixels), elapsed)
        sides = self._identity.assign(detections, elapsed)
        self._mask.update(self._identity.strangers(), detections)
        hands = tuple(
            Hand(
                side=side,
                confidence=detection.confidence,
                landmarks=tuple(map(Point._make, detection.landmarks.tolist())),
            )
            for side, detection in sides.items()
        )
        height, width = pixels.shape[:2]
        found = Hands(stamp=image.stamp, image_width=width, image_height=height, hands=hands)
        return self._flow.update(pixels, found)

    def prepare(self) -> None:
        """Use the time until the next picture, so that `track` has less to do."""
        self._detector.prepare()

    def close(self) -> None:
        """Release the detector."""
        self._detector.close()

    def _step_to(self, stamp: float) -> float:
        step, self._last_stamp = stamp - self._last_stamp, stamp
        return step if step >= _SHORTEST_STEP_SECONDS else _USUAL_STEP_SECONDS
