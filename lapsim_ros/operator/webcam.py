"""A pinhole camera and a hand tracker in one: postures in, landmarks and flow out, with errors.

The camera's frame has x to the picture's right, y down and z away from the camera.
"""

import math
from collections.abc import Mapping

import numpy as np

from lapsim_ros.core.types.basics import Point, Side
from lapsim_ros.core.types.hands import LANDMARK_COUNT, Flow, Hand, Hands
from lapsim_ros.operator.faults import Wander
from lapsim_ros.operator.flow_model import FlowModel
from lapsim_ros.operator.hand_model import PALM_WEIGHTS, Array, Posture, skeleton

IMAGE_WIDTH, IMAGE_HEIGHT = 640, 480  # px
FOCAL_LENGTH = 554.0  # px; 60 degrees across
PALM_SIZE = 0.085  # m
_HOME = Point(-0.18, 0.03, 0.67)  # m; the right palm's centre, which is on the picture's left
_LEAN = math.radians(18)  # of the fingers, away from the other hand
_CONFIDENCE = 0.97
_FLOW_QUALITY = 0.9

# How much smaller MediaPipe sees the palm, and how far towards the thumb, in palm sizes.
PINCH_SHRINK = (0.04, 0.11)
_FIST_SHRINK = (0.25, 0.31)
_CLOSED_SHIFT = 0.05

# Landmark noise of a still hand: standard deviations in palm sizes, and its memory in seconds.
_SHIFT_NOISE = (0.0031, 0.0039)  # the whole hand, in x and y
_ZOOM_NOISE = 0.0045  # the whole hand's size
_PALM_NOISE, _MIDDLE_NOISE, _TIP_NOISE = 0.0026, 0.0057, 0.0077  # each landmark's own, in x and y
_DEPTH_NOISE = (0.0064, 0.0103, 0.0127)  # the same three in z, where all move as one
_DIGIT_CORRELATION = 0.6  # in x and y, between the landmarks of one digit
_NOISE_MEMORY = 0.09


class Webcam:
    """Turns the operator's postures into `Hands`."""

    def __init__(self, random: np.random.Generator) -> None:
        self._hands = {side: _TrackedHand(side, random) for side in Side}

    def capture(self, postures: Mapping[Side, Posture], stamp: float, seconds: float) -> Hands:
        """Return the frame taken `seconds` after the last one."""
        hands = tuple(self._hands[side].track(pose, seconds) for side, pose in postures.items())
        return Hands(stamp=stamp, image_width=IMAGE_WIDTH, image_height=IMAGE_HEIGHT, hands=hands)


def palm_centre(posture: Posture) -> Point:
    """Return a right palm's centre in the camera's frame, in metres."""
    return Point(_HOME.x + posture.inward, _HOME.y - posture.up, _HOME.z + posture.back)


class _TrackedHand:
    def __init__(self, side: Side, random: np.random.Generator) -> None:
        self._side = side
        self._random = random
        self._mixing = _noise_mixing()
        self._noise = Wander(self._mixing.shape[1] + 1, _NOISE_MEMORY, random)
        self._severity = random.random()  # 0..1, through the range of shrinks
        self._flow = FlowModel(random.spawn(1)[0])

    def track(self, posture: Posture, seconds: float) -> Hand:
        noise = self._noise.advance(seconds)
        joints = self._as_misread(posture) @ _orientation(posture.twist)
        joints *= 1 + _ZOOM_NOISE * noise[-1]
        joints += (self._mixing @ noise[:-1]).reshape(LANDMARK_COUNT, 3)
        landmarks = _project(PALM_SIZE * joints, palm_centre(posture))
        if self._side is Side.LEFT:
            landmarks[:, 0] = 1 - landmarks[:, 0]
        points = tuple(map(Point._make, landmarks.tolist()))
        flow = self._measure_flow(posture, seconds)
        return Hand(side=self._side, confidence=_CONFIDENCE, landmarks=points, flow=flow)

    def _measure_flow(self, posture: Posture, seconds: float) -> Flow:
        centre = palm_centre(posture)
        zoom = FOCAL_LENGTH / centre.z
        place = np.array([zoom * centre.x, zoom * centre.y, math.log(zoom)])
        x, y, log_scale = self._flow.measure(place, zoom * PALM_SIZE, posture, seconds).tolist()
        return Flow(
            track=1,
            x=(-x if self._side is Side.LEFT else x) / IMAGE_WIDTH,
            y=y / IMAGE_HEIGHT,
            log_scale=log_scale,
            quality=_FLOW_QUALITY,
        )

    def _as_misread(self, posture: Posture) -> Array:
        """Shrink and shift a closing hand, by an amount that differs each time it closes."""
        closure = max(posture.pinch, posture.fist)
        if closure == 0:
            self._severity = self._random.random()
        least, most = _FIST_SHRINK if posture.fist > posture.pinch else PINCH_SHRINK
        shrink = least + self._severity * (most - least)
        joints = skeleton(posture.pinch, posture.fist) * (1 - shrink * closure)
        joints[:, 0] += _CLOSED_SHIFT * closure
        return joints


def _orientation(twist: float) -> Array:
    """Return a right hand's axes in the camera's frame, one in each row."""
    sin_lean, cos_lean = math.sin(_LEAN), math.cos(_LEAN)
    sin_twist, cos_twist = math.sin(twist), math.cos(twist)
    return np.array(
        [
            (cos_twist * cos_lean, -cos_twist * sin_lean, sin_twist),
            (-sin_lean, -cos_lean, 0.0),
            (sin_twist * cos_lean, -sin_twist * sin_lean, -cos_twist),
        ]
    )


def _project(joints: Array, centre: Point) -> Array:
    """Project as MediaPipe reports: one scale for the whole hand, and depth from the wrist."""
    pixels: Array = (joints + centre) * (FOCAL_LENGTH / centre.z)
    pixels[:, 2] -= pixels[0, 2]
    pixels += (IMAGE_WIDTH / 2, IMAGE_HEIGHT / 2, 0.0)
    pixels /= (IMAGE_WIDTH, IMAGE_HEIGHT, IMAGE_WIDTH)
    return pixels


def _noise_mixing() -> Array:
    """Return the matrix that turns independent noise into that of the 63 coordinates."""
    index = np.arange(LANDMARK_COUNT)
    digit, joint = np.divmod(index - 1, 4)
    own = np.interp(joint, (0, 1, 3), (_PALM_NOISE, _MIDDLE_NOISE, _TIP_NOISE))
    depth = np.interp(joint, (0, 1, 3), _DEPTH_NOISE)
    own[0], depth[0] = _PALM_NOISE, 0.0
    together = _DIGIT_CORRELATION * (digit[:, None] == digit)
    np.fill_diagonal(together, 1.0)
    flat = own[:, None] * np.linalg.cholesky(together)
    # The whole hand's shift is measured at the palm's centre, so nothing else may move that.
    flat -= sum(weight * flat[landmark] for landmark, weight in PALM_WEIGHTS.items())

    width = LANDMARK_COUNT + 1
    mixing = np.zeros((LANDMARK_COUNT, 3, 2 * width + 1))
    for axis, shift in enumerate(_SHIFT_NOISE):
        columns = slice(axis * width, (axis + 1) * width)
        mixing[:, axis, columns] = np.column_stack((flat, np.full(LANDMARK_COUNT, shift)))
    mixing[:, 2, -1] = depth
    return mixing.reshape(3 * LANDMARK_COUNT, -1)
