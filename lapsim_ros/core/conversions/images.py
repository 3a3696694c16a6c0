"""Pixels to image messages and back.

Every node imports this module, so OpenCV and Pillow are loaded only when a picture needs them.
"""

import array
from collections.abc import Callable
from contextlib import suppress
from io import BytesIO
from typing import Any

import numpy as np
from numpy.typing import NDArray

MAX_IMAGE_SIDE = 4096  # px; larger pictures are refused, from a file or from a topic
JPEG_FORMAT = "rgb8; jpeg compressed bgr8"  # as image_transport names a colour JPEG
# Bytes in a pixel, and OpenCV's conversion to RGB.
_ENCODINGS = {
    "rgb8": (3, None),
    "bgr8": (3, "COLOR_BGR2RGB"),
    "rgba8": (4, "COLOR_RGBA2RGB"),
    "bgra8": (4, "COLOR_BGRA2RGB"),
    "mono8": (1, "COLOR_GRAY2RGB"),
    "yuv422": (2, "COLOR_YUV2RGB_UYVY"),
    "uyvy": (2, "COLOR_YUV2RGB_UYVY"),
    "yuv422_yuy2": (2, "COLOR_YUV2RGB_YUY2"),
    "yuyv": (2, "COLOR_YUV2RGB_YUY2"),
}
_JPEG_QUALITY = 90


def message_of(make: Callable[..., Any], header: Any, pixels: NDArray[np.uint8]) -> Any:
    """Return a `sensor_msgs/Image` of RGB pixels, of the class that `make` builds."""
    height, width, channels = pixels.shape
    layout = {"height": height, "width": width, "step": width * channels}
    message = make(header=header, encoding="rgb8", is_bigendian=0, data=[], **layout)
    if isinstance(message.data, array.array):  # rclpy's constructor would copy it twice more
        message.data.frombytes(np.ascontiguousarray(pixels).data.cast("B"))
    else:
        message.data = pixels.ravel()
    return message


def pixels_of(message: Any) -> NDArray[np.uint8]:
    """Return the RGB pixels of an image message; raise `ValueError` if they cannot be read."""
    encoding, width, height = message.encoding.lower(), message.width, message.height
    if encoding not in _ENCODINGS:
        raise ValueError(
            f"encoding '{message.encoding}' is not supported; use one of: {', '.join(_ENCODINGS)}"
        )
    _check_size(width, height)
    depth, conversion = _ENCODINGS[encoding]
    data = np.frombuffer(message.data, np.uint8)
    step = message.step or width * depth
    half_a_pair = depth == 2 and width % 2  # two YUV pixels share their colour
    if step < width * depth or data.size < step * height or half_a_pair:
        raise ValueError(
            f"{data.size} bytes in rows of {step} are not a {width} x {height} {encoding} picture; "
            "check the camera driver's pixel format"
        )
    rows = data[: step * height].reshape(height, step)
    pixels = rows[:, : width * depth].reshape(height, width, depth)
    return _converted(pixels, conversion) if conversion else np.ascontiguousarray(pixels)


def jpeg_of(pixels: NDArray[np.uint8], quality: int = _JPEG_QUALITY) -> bytes:
    """Return RGB pixels as JPEG."""
    import cv2

    options = [cv2.IMWRITE_JPEG_QUALITY, quality]
    _, jpeg = cv2.imencode(".jpg", _converted(pixels, "COLOR_RGB2BGR"), options)
    return jpeg.tobytes()


def pixels_of_compressed(message: Any) -> NDArray[np.uint8]:
    """Return the RGB pixels of a JPEG or PNG message; raise `ValueError` if it is neither."""
    import cv2

    data = np.frombuffer(message.data, np.uint8)
    size = _stated_size(data.tobytes())
    if size is not None:
        _check_size(*size)
    flags = cv2.IMREAD_COLOR | cv2.IMREAD_IGNORE_ORIENTATION
    decoded = cv2.imdecode(data, flags) if size else None
    if decoded is None:
        raise ValueError(
            f"a '{message.format}' picture is damaged, or is not JPEG or PNG; "
            "set the camera driver to send JPEG"
        )
    return _converted(decoded, "COLOR_BGR2RGB")


def _converted(pixels: NDArray[Any], conversion: str) -> NDArray[np.uint8]:
    import cv2

    return np.asarray(cv2.cvtColor(pixels, getattr(cv2, conversion)), np.uint8)


def _check_size(width: int, height: int) -> None:
    if min(width, height) < 1 or max(width, height) > MAX_IMAGE_SIDE:
        raise ValueError(
            f"a picture is {width} x {height} pixels; set the camera driver to a mode "
            f"of 1 to {MAX_IMAGE_SIDE} a side"
        )


def _stated_size(data: bytes) -> tuple[int, int] | None:
    """Read width and height from a PNG or JPEG header, so that a huge one is never unpacked."""
    from PIL.JpegImagePlugin import JpegImageFile
    from PIL.PngImagePlugin import PngImageFile

    # `PIL.Image.open` would apply a size limit of its own, and not tell the size.
    for reader in (JpegImageFile, PngImageFile):
        with suppress(SyntaxError, OSError, ValueError), reader(BytesIO(data)) as picture:
            return picture.size
    return None
