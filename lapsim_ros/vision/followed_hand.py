"""Carry a hand's landmarks from one run of the landmark network to the next, by optical flow."""

import cmath

import cv2
import numpy as np

from lapsim_ros.core.types.basics import Side
from lapsim_ros.vision.detection import Detection
from lapsim_ros.vision.networks import Landmarks, crop_around_hand
from lapsim_ros.vision.patch import Pixels, Placement, Points, correlation, cut

_SIDE = 112  # patch pixels across a crop; a palm is about 40
_MIDDLE = (1 + 1j) * (_SIDE - 1) / 2
_WINDOW, _LEVELS = (11, 11), 2
_STOP = (cv2.TERM_CRITERIA_COUNT | cv2.TERM_CRITERIA_EPS, 8, 0.05)
_PALM = np.array([0, 1, 5, 9, 13, 17])
_OUTLIER = 1.0  # patch pixels off the whole hand's motion, beyond which a point is left out of it

# The flow has lost a hand unless it looks as it did, and has moved as a hand can.
_LEAST_LIKENESS = 0.6
_LARGEST_STEP = 0.2  # of the log scale and the angle

_FINGER_MOVE = 2.0  # patch pixels against the rest of the hand
_CROP_MISFIT = 0.08  # of a crop's side; the network reads a hand badly from a crop that fits badly
_SAME_HAND = 0.2  # of the palm's length; two hands are one if half their landmarks are this near


class FollowedHand:
    """One hand, from a frame in which the network saw it until the network looks again.

    Attributes:
        points: Its landmarks in the latest frame, in pixels.
        age: The seconds since the network saw it.
        frames: The frames since then.
        has_changed: Whether its shape may no longer be the one that the network saw.
        is_lost: Whether the flow failed to find it in the latest frame.
    """

    def __init__(self, pixels: Pixels, landmarks: Landmarks, seen_in: Placement) -> None:
        """Start from the landmarks that the network found in the crop `seen_in` of a picture."""
        self.points = landmarks.points
        self.age = 0.0
        self.frames = 0
        crop = self.crop
        misfit = (crop.origin - seen_in.origin) / seen_in.axis, cmath.log(crop.axis / seen_in.axis)
        self.has_changed = max(map(abs, misfit)) >= _CROP_MISFIT
        self.is_lost = False
        self._landmarks = landmarks
        self._zoom = 1.0
        # Every later frame is compared with this one, so errors do not add up.
        self._placement = crop._replace(axis=crop.axis / _SIDE)
        self._key = _grey_patch(pixels, self._placement)
        self._key_points = self._placement.to_patch(landmarks.points)

    @property
    def crop(self) -> Placement:
        """Where the network should look for it in the latest frame."""
        return crop_around_hand(self.points)

    def carry(self, pixels: Pixels, elapsed: float) -> None:
        """Move the landmarks to where they are in the next frame, `elapsed` seconds on."""
        self.age += elapsed
        self.frames += 1
        match = _match(self._key, _grey_patch(pixels, self._placement), self._key_points)
        self.is_lost = match is None
        if match is None:
            return
        points, motion = match
        rigid = motion.to_picture(self._key_points)
        points[_PALM] = rigid[_PALM]  # or moving fingers would drag the knuckles along
        self.points = self._placement.to_picture(points)
        self.has_changed |= bool(np.abs(points - rigid).max() >= _FINGER_MOVE)
        self._placement = self._placement.moved(motion)
        self._zoom *= abs(motion.axis)

    def is_same_as(self, other: "FollowedHand") -> bool:
        """Tell whether two crops have come to hold one hand."""
        near = np.abs(self.points - other.points) < _SAME_HAND * abs(
            self.points[9] - self.points[0]
        )
        return bool(2 * near.sum() > len(near))

    def detection(self, pixels: Pixels) -> Detection:
        """Return the hand as it is in the latest frame."""
        height, width = pixels.shape[:2]
        points, rightness = self.points, self._landmarks.rightness
        depths = self._landmarks.depths * self._zoom
        return Detection(
            label=Side.RIGHT if rightness > 0.5 else Side.LEFT,
            confidence=max(rightness, 1 - rightness),
            landmarks=np.array((points.real / width, points.imag / height, depths / width)).T,
            aspect=width / height,
        )


def _grey_patch(pixels: Pixels, placement: Placement) -> Pixels:
    grey = cv2.cvtColor(cut(pixels, placement, (_SIDE, _SIDE)), cv2.COLOR_RGB2GRAY)
    return np.asarray(grey, np.uint8)


def _match(key: Pixels, patch: Pixels, points: Points) -> tuple[Points, Placement] | None:
    """Return where the key's points are in a patch, and the motion of the hand as a whole."""
    start = (points + _MIDDLE).astype(np.complex64).view(np.float32).reshape(-1, 1, 2)
    end, found, _ = cv2.calcOpticalFlowPyrLK(
        key, patch, start, start.copy(), winSize=_WINDOW, maxLevel=_LEVELS, criteria=_STOP
    )
    followed = found.ravel() > 0
    if 2 * followed.sum() < len(followed):
        return None
    matrix, _ = cv2.estimateAffinePartial2D(
        start[followed], end[followed], ransacReprojThreshold=_OUTLIER, maxIters=50, refineIters=2
    )
    if matrix is None:
        return None
    axis, shift = complex(*matrix[:, 0]), complex(*matrix[:, 2])
    if not (axis and abs(cmath.log(axis)) <= _LARGEST_STEP):
        return None
    motion = Placement(axis * _MIDDLE + shift - _MIDDLE, axis)
    aligned = cut(patch, motion._replace(origin=motion.origin + _MIDDLE), (_SIDE, _SIDE))
    left, top, width, height = cv2.boundingRect(start.clip(0, _SIDE - 1))
    box = np.s_[top : top + height, left : left + width]
    if not correlation(aligned[box], key[box]) >= _LEAST_LIKENESS:
        return None
    moved = end.view(np.complex64).ravel() - _MIDDLE
    return np.where(followed, moved, motion.to_picture(points)), motion
