"""A hand as the detector saw it in one frame, before anyone knows whose it is."""

from dataclasses import dataclass
from functools import cached_property

import numpy as np
from numpy.typing import NDArray

from lapsim_ros.core.types.basics import Side

_WRIST = 0
_KNUCKLES = [5, 9, 13, 17]
_SMALLEST_PALM = 1e-3  # image heights; keeps ratios finite


@dataclass(frozen=True, kw_only=True, eq=False)
class Detection:
    """One hand in an unmirrored picture.

    Attributes:
        label: The side that the detector takes it for, from this frame alone.
        confidence: How sure it is of the label, 0.5..1.
        landmarks: MediaPipe's normalised x, y and z, of shape (21, 3).
        aspect: The picture's width over its height.
    """

    label: Side
    confidence: float
    landmarks: NDArray[np.float64]
    aspect: float

    @cached_property
    def points(self) -> NDArray[np.float64]:
        """The landmarks with every axis in image heights, of shape (21, 3)."""
        return np.asarray(self.landmarks * np.array([self.aspect, 1.0, self.aspect]), np.float64)

    @cached_property
    def centre(self) -> NDArray[np.float64]:
        """The middle of the palm in image heights, of shape (2,)."""
        return np.asarray(self.points[[_WRIST, *_KNUCKLES], :2].mean(axis=0))

    @cached_property
    def palm(self) -> float:
        """The length from wrist to knuckles in image heights, however the hand is turned."""
        lengths = np.linalg.norm(self.points[_KNUCKLES] - self.points[_WRIST], axis=1)
        return max(float(lengths.mean()), _SMALLEST_PALM)

    @cached_property
    def is_whole(self) -> bool:
        """Whether every landmark is in the picture. If not, the size of the palm is a guess."""
        return bool((np.abs(self.landmarks[:, :2] - 0.5) <= 0.5).all())

    def vote_for(self, side: Side) -> float:
        """Return how strongly the label speaks for a side, -1..1."""
        certainty = max(0.0, 2 * self.confidence - 1)
        return certainty if side is self.label else -certainty
