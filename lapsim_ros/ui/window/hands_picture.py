"""The operator's hands as in a mirror: landmarks, over the camera's picture if there is one."""

import cv2
import numpy as np
from numpy.typing import NDArray

from lapsim_ros.control.rules import HOME_RADIUS
from lapsim_ros.core import palette
from lapsim_ros.core.types.calibration import HandCalibration
from lapsim_ros.core.types.hands import LANDMARK_COUNT, Hand, Hands
from lapsim_ros.core.types.standard import Image
from lapsim_ros.vision.features import INDEX_TIP, THUMB_TIP, palm_center

Pixels = NDArray[np.uint8]

_BONES = (
    [0, 1, 2, 3, 4],
    [0, 5, 6, 7, 8],
    [9, 10, 11, 12],
    [13, 14, 15, 16],
    [0, 17, 18, 19, 20],
    [5, 9, 13, 17],
)
_USUAL_SHAPE = (640, 480)
_CAMERA_BRIGHTNESS = 0.7  # so that the landmarks stand out
_STROKES_ACROSS = 170
_FARTHEST = 10.0  # picture sizes


def hands_picture(
    room: tuple[int, int],
    hands: Hands | None,
    camera: Image | None,
    homes: tuple[HandCalibration, ...],
    *,
    camera_mirrored: bool,
) -> Pixels:
    """Return an RGB picture of the camera's shape that fits in `room` (width, height) pixels."""
    sized = hands and hands.image_width and hands.image_height
    shape = (hands.image_width, hands.image_height) if hands and sized else _USUAL_SHAPE
    scale = min(room[0] / shape[0], room[1] / shape[1])
    width, height = (max(1, round(scale * side)) for side in shape)
    picture = np.empty((height, width, 3), np.uint8)
    if camera:
        cv2.resize(camera.pixels, (width, height), picture)
        cv2.convertScaleAbs(picture, picture, _CAMERA_BRIGHTNESS)
        if not camera_mirrored:
            cv2.flip(picture, 1, picture)
    else:
        cv2.rectangle(picture, (0, 0), (width, height), palette.PANEL, cv2.FILLED)
    stroke = max(1, round(room[0] / _STROKES_ACROSS))
    for home in homes:
        centre = (round(home.center_x * width), round(home.center_y * height))
        axes = (round(HOME_RADIUS * width), round(HOME_RADIUS * height))
        cv2.ellipse(picture, centre, axes, 0, 0, 360, palette.TEXT, stroke, cv2.LINE_AA)
    for hand in hands.hands if hands else ():
        _draw_hand(picture, hand, stroke, with_centre=bool(homes))
    return picture


def _draw_hand(picture: Pixels, hand: Hand, stroke: int, *, with_centre: bool) -> None:
    landmarks = np.array(hand.landmarks)
    if landmarks.shape != (LANDMARK_COUNT, 3) or not (np.abs(landmarks) < _FARTHEST).all():
        return
    height, width = picture.shape[:2]
    mirrored = np.column_stack(((1.0 - landmarks[:, 0]) * width, landmarks[:, 1] * height))
    points, colour = mirrored.round().astype(np.int32), palette.SIDES[hand.side]
    cv2.polylines(picture, [points[bone] for bone in _BONES], False, colour, stroke, cv2.LINE_AA)
    for index, point in enumerate(points.tolist()):
        radius = 2 * stroke if index in (THUMB_TIP, INDEX_TIP) else stroke
        cv2.circle(picture, point, radius, palette.TEXT, cv2.FILLED, cv2.LINE_AA)
    if with_centre:
        centre = palm_center(mirrored).round().astype(int).tolist()
        cv2.circle(picture, centre, 3 * stroke, colour, cv2.FILLED, cv2.LINE_AA)
