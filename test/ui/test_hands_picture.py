import math

import numpy as np
import pytest

from lapsim_ros.core import palette
from lapsim_ros.core.types.basics import Point, Side
from lapsim_ros.core.types.hands import Hand, Hands
from lapsim_ros.core.types.standard import Image
from lapsim_ros.ui.window.hands_picture import hands_picture

ROOM = (320, 240)


def frame(x, size=(640, 480)):
    landmarks = tuple(Point(x, 0.1 + 0.04 * index, 0.0) for index in range(21))
    hand = Hand(side=Side.LEFT, confidence=1.0, landmarks=landmarks)
    return Hands(stamp=1.0, image_width=size[0], image_height=size[1], hands=(hand,))


def test_a_hand_is_mirrored_and_has_its_tools_colour():
    picture = hands_picture(ROOM, frame(0.75), None, (), camera_mirrored=False)
    _, columns = np.nonzero((picture == palette.SIDES[Side.LEFT]).all(axis=2))
    assert columns.mean() == pytest.approx(0.25 * ROOM[0], abs=1)


@pytest.mark.parametrize("mirrored", [False, True])
def test_the_camera_is_flipped_unless_it_mirrors_already(mirrored):
    pixels = np.zeros((480, 640, 3), np.uint8)
    pixels[:, :320] = 200
    picture = hands_picture(
        ROOM, None, Image(stamp=1.0, pixels=pixels), (), camera_mirrored=mirrored
    )
    assert (picture[0, 0].any(), picture[0, -1].any()) == (mirrored, not mirrored)


@pytest.mark.parametrize(
    ("size", "shape"), [((1280, 720), (180, 320)), ((480, 640), (240, 180)), ((0, 0), (240, 320))]
)
def test_the_picture_keeps_the_cameras_shape(size, shape):
    assert hands_picture(ROOM, frame(0.5, size), None, (), camera_mirrored=False).shape[:2] == shape


def test_landmarks_that_are_not_numbers_are_left_out():
    picture = hands_picture(ROOM, frame(math.nan), None, (), camera_mirrored=False)
    assert (picture == palette.PANEL).all()
