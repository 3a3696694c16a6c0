"""What a sewing exercise is laid out with, and how much the aids do at each level."""

import math
from collections.abc import Callable
from typing import NamedTuple

from lapsim_ros.core.geometry.shapes import Points
from lapsim_ros.core.types.basics import Point, Quaternion
from lapsim_ros.sim.settings import PRACTICE, STANDARD

UNROLLED_TURN = math.radians(-50)  # of a seated needle, which then takes a bite of 10 mm
TAIL = 0.04  # m of thread that stay before the stitch


class Handling(NamedTuple):
    """The aids' sizes, and the tolerances."""

    reach: float  # m from the jaws, within which they take the needle or the thread
    swivel: float  # rad by which a needle in tissue can turn in the jaws, either way
    give: float  # m that tissue stretches before it tears
    tolerance: float  # m from a dot, beyond which a hole earns a penalty
    limit: float  # m from a dot, beyond which a stitch does not count


HANDLING = {
    PRACTICE: Handling(reach=0.006, swivel=math.inf, give=0.004, tolerance=0.002, limit=0.005),
    STANDARD: Handling(
        reach=0.0045, swivel=math.radians(90), give=0.0025, tolerance=0.001, limit=0.0035
    ),
}


class Sewing(NamedTuple):
    """The needle as it lies at first, and the tissue, which is level with the point `top`."""

    centre: Point
    orientation: Quaternion
    top: Points
    has_tissue: Callable[[Points], bool]  # under a point
    handling: Handling
    bites: int  # how many of the latest keep their holes


def needle_aids(level: str) -> list[str]:
    """Return the names of the aids for handling a needle."""
    swivel = "free swivel" if level == PRACTICE else "limited swivel"
    return ["grasp aid", "self-seating needle", swivel, "aiming spots"]
