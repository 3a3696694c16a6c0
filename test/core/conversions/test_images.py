import cv2
import numpy as np
import pytest
from sensor_msgs.msg import CompressedImage, Image

from lapsim_ros.core.conversions import images

ORANGE = [200, 100, 50]
Y, U, V = 122, 91, 175  # that orange in BT.601
PIXEL_PAIRS = {
    "rgb8": ORANGE * 2,
    "bgr8": ORANGE[::-1] * 2,
    "rgba8": [*ORANGE, 255] * 2,
    "bgra8": [*ORANGE[::-1], 255] * 2,
    "yuv422": [U, Y, V, Y],
    "uyvy": [U, Y, V, Y],
    "yuv422_yuy2": [Y, U, Y, V],
    "yuyv": [Y, U, Y, V],
    "mono8": [70, 70],
}


@pytest.mark.parametrize("padding", [0, 5])
@pytest.mark.parametrize("encoding", PIXEL_PAIRS)
def test_every_encoding_gives_rgb(encoding, padding):
    row = bytes(PIXEL_PAIRS[encoding] * 2 + [255] * padding)
    pixels = images.pixels_of(
        Image(width=4, height=3, encoding=encoding, step=len(row), data=row * 3)
    )
    assert pixels.shape == (3, 4, 3)
    assert pixels.flags.c_contiguous
    assert np.allclose(pixels, 70 if encoding == "mono8" else ORANGE, atol=3)


def test_a_picture_survives_the_round_trip():
    pixels = np.random.default_rng(0).integers(0, 256, (6, 8, 3), np.uint8)[:, ::-1]
    assert np.array_equal(
        images.pixels_of(images.message_of(Image, Image().header, pixels)), pixels
    )


@pytest.mark.parametrize(
    ("changes", "cause"),
    [
        ({"encoding": "16UC1"}, "'16UC1' is not supported; use one of: rgb8"),
        ({"data": bytes(35)}, "35 bytes in rows of 12"),
        ({"step": 11}, "in rows of 11"),
        ({"width": 3, "encoding": "yuv422"}, "not a 3 x 3 yuv422 picture"),
        ({"height": 0}, "4 x 0 pixels"),
        ({"width": 5000}, "1 to 4096 a side"),
    ],
)
def test_a_picture_that_makes_no_sense_is_refused(changes, cause):
    fields = {"width": 4, "height": 3, "encoding": "rgb8", "step": 12, "data": bytes(36)}
    with pytest.raises(ValueError, match=cause):
        images.pixels_of(Image(**fields | changes))


def compressed(extension, width=32, options=()):
    bgr = np.full((16, width, 3), ORANGE[::-1], np.uint8)
    return cv2.imencode(extension, bgr, options)[1].tobytes()


@pytest.mark.parametrize(
    "data",
    [
        compressed(".jpg"),
        compressed(".jpg", options=[cv2.IMWRITE_JPEG_PROGRESSIVE, 1]),
        compressed(".png"),
        images.jpeg_of(np.full((16, 32, 3), ORANGE, np.uint8)),
    ],
    ids=["jpeg", "progressive", "png", "our own"],
)
def test_compressed_pictures_give_rgb(data):
    pixels = images.pixels_of_compressed(CompressedImage(data=data))
    assert pixels.shape == (16, 32, 3)
    assert np.allclose(pixels, ORANGE, atol=3)


@pytest.mark.parametrize("extension", [".jpg", ".png"])
def test_a_huge_compressed_picture_is_refused_by_its_header(extension):
    whole = compressed(extension, width=5000)
    header = whole[: len(whole) // 2]
    with pytest.raises(ValueError, match="5000 x 16 pixels"):
        images.pixels_of_compressed(CompressedImage(data=header))


@pytest.mark.parametrize("data", [b"", b"\0\0\0\1h264", b"\xff\xd8" + bytes(99), b"\x89PNG"])
def test_other_compressed_data_is_refused(data):
    with pytest.raises(ValueError, match="is not JPEG or PNG"):
        images.pixels_of_compressed(CompressedImage(format="h264", data=data))
