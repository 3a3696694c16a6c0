"""How far an SO-101 arm is from the table and from its own base, in metres.

Only the wrist and the gripper can reach either. They are spheres at the corners of the makers'
meshes, and the base with the shoulder is a cylinder about the pan axis.
"""

import cmath
import math
from typing import NamedTuple

from lapsim_ros.hardware.so101.kinematics import Angles, skeleton

_WRIST_RADIUS, _CORNER_RADIUS = 0.026, 0.004
# Each corner is along the roll axis + towards the moving jaw * 1j, and then to the side.
_FIXED_CORNERS = (
    (0.1655 - 0.01j, 0.0),
    *(
        (complex(along, across), side)
        for along in (0.069, 0.098)
        for across in (-0.033, 0.028)
        for side in (-0.025, 0.021)
    ),
)
_JAW_HINGE = 0.0845 + 0.0202j
_JAW_CORNERS = (  # from its hinge, when closed
    *((0.079 - 0.023j, 0.0), (0.059 - 0.007j, 0.0)),
    *((0.005 + 0.009j, 0.022), (0.005 + 0.009j, -0.022)),
)
_JAW_UP = 0.04868  # the wrist's roll at which the jaw opens in the arm's plane
_BASE_RADIUS, _BASE_HEIGHT = 0.052, 0.13


class Clearance(NamedTuple):
    """The gaps of a part of an arm. A negative one may be a touch."""

    table: float
    base: float


def clearances(angles: Angles, base_height: float) -> list[Clearance]:
    """Return each sphere's gaps, for an arm whose base stands `base_height` above the table."""
    wrist = skeleton(angles).wrist
    pointing = cmath.rect(1, angles.tilt - math.pi / 2)
    rolled, opened = cmath.rect(1, angles.wrist_roll - _JAW_UP), cmath.rect(1, angles.gripper)
    jaw = [(_JAW_HINGE + corner * opened, side) for corner, side in _JAW_CORNERS]
    spheres = [(wrist, 0.0, _WRIST_RADIUS)]
    for corner, side in (*_FIXED_CORNERS, *jaw):
        across = complex(corner.imag, side) * rolled
        in_plane = wrist + pointing * complex(corner.real, across.real)
        spheres.append((in_plane, across.imag, _CORNER_RADIUS))
    return [
        Clearance(
            table=base_height + centre.imag - radius,
            base=max(math.hypot(centre.real, side) - _BASE_RADIUS, centre.imag - _BASE_HEIGHT)
            - radius,
        )
        for centre, side, radius in spheres
    ]
