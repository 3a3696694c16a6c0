"""Hide a bystander's hand from the detector now and then.

The detector stops searching while it follows two hands. If one of them is not the operator's,
the operator's second hand would never be found.
"""

from collections.abc import Sequence

import numpy as np
from numpy.typing import NDArray

from lapsim_ros.vision.detection import Detection
from lapsim_ros.vision.trail import Trail

_SIGHTINGS_BETWEEN_LOOKS = 10
_HIDDEN_FRAMES = 3  # one for the detector to let go, and the others to search
_MARGIN_PALMS = 0.25
_GREY = 128


class BystanderMask:
    """A grey patch that is drawn over a stranger for a few frames at a time."""

    def __init__(self) -> None:
        self._box = np.zeros((2, 2))
        self._frames_left = 0

    def update(self, strangers: Sequence[Trail], detections: Sequence[Detection]) -> None:
        """After a frame, decide whether to hide one of its hands that have no side."""
        self._frames_left = max(0, self._frames_left - 1)
        for stranger in strangers:
            if stranger.sightings % _SIGHTINGS_BETWEEN_LOOKS:
                continue
            box = _box_around(stranger.last)
            others = [_box_around(found) for found in detections if found is not stranger.last]
            if others and not any(_overlap(box, other) for other in others):
                self._box, self._frames_left = box, _HIDDEN_FRAMES

    def over(self, pixels: NDArray[np.uint8]) -> NDArray[np.uint8]:
        """Return the picture for the detector: the same one, or a copy with the patch."""
        if not self._frames_left:
            return pixels
        (left, top), (right, bottom) = np.maximum(self._box * len(pixels), 0).astype(int)
        covered = pixels.copy()
        covered[top:bottom, left:right] = _GREY
        return covered


def _box_around(detection: Detection) -> NDArray[np.float64]:
    """Return the top left and bottom right corners in image heights, of shape (2, 2)."""
    points, margin = detection.points[:, :2], _MARGIN_PALMS * detection.palm
    return np.array([points.min(axis=0) - margin, points.max(axis=0) + margin])


def _overlap(first: NDArray[np.float64], second: NDArray[np.float64]) -> bool:
    return bool((first[0] < second[1]).all() and (second[0] < first[1]).all())
