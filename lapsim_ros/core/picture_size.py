"""The size of a picture that a program asks for."""

import operator
from typing import Any

from lapsim_ros.core.errors import LapsimError

_LONGEST_SIDE = 4096  # px


def picture_size(size: Any) -> tuple[int, int]:
    """Return a width and a height in pixels, or raise `LapsimError`."""
    try:
        width, height = map(operator.index, size)
    except (TypeError, ValueError):
        width = height = 0
    if not (0 < width <= _LONGEST_SIDE and 0 < height <= _LONGEST_SIDE):
        raise LapsimError(
            f"the size is {size!r}; give (width, height) in whole pixels, up to {_LONGEST_SIDE}"
        )
    return width, height
