"""Pixels to image messages and back."""

import array
from typing import Any

import numpy as np
from numpy.typing import NDArray


def fields_of(pixels: NDArray[np.uint8]) -> dict[str, Any]:
    """Return the fields of a `sensor_msgs/Image` for RGB pixels, all but the header."""
    height, width, channels = pixels.shape
    data = array.array("B")
    data.frombytes(np.ascontiguousarray(pixels).data.cast("B"))
    return {
        "height": height,
        "width": width,
        "encoding": "rgb8",
        "is_bigendian": 0,
        "step": width * channels,
        "data": data,
    }


def pixels_of(message: Any) -> NDArray[np.uint8]:
    """Return the RGB pixels of an image message; raise `ValueError` if they cannot be read."""
    if message.encoding != "rgb8":
        raise ValueError(f"encoding '{message.encoding}' is not supported")
    return np.frombuffer(message.data, np.uint8).reshape(message.height, message.width, 3)
