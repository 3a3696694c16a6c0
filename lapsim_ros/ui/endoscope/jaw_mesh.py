"""The shape of a grasper's jaw: a tapered blade with a rounded back and a toothed face."""

from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from lapsim_ros.core.types.description import Description

_TEETH = 7
_TOOTH_HEIGHT = 0.00045  # m
_SHANK = 0.3  # the share of the length, from the hinge, that has no teeth
_TAPER = (1.55, 1.0)  # times the jaw's radius, at the hinge and at the end
_THICKEST = 0.0014  # m; the thick jaws of `snap` would hide what they hold
_BACK = np.radians([-90, -55, -20, 20, 55, 90])


class Mesh(NamedTuple):
    """Vertices (n, 3) in metres, and triangles (m, 3) of their indices."""

    vertices: NDArray[np.float64]
    faces: NDArray[np.int64]


def jaw_mesh(description: Description) -> Mesh:
    """Return a jaw that runs along -z from its hinge, with its teeth towards -x."""
    radius = min(description.jaw_radius, _THICKEST)
    # The teeth are drawn where the simulated jaw grips.
    face = -min(description.jaw_radius, description.hinge_offset)
    shares = np.concatenate(([0.0], np.linspace(_SHANK, 1.0, 2 * _TEETH + 1)))
    sections = [_section(0.05 * radius, face / 2, 1.5 * radius), _section(radius, face, radius)]
    sections += [
        _section(
            radius * float(np.interp(share, (0.0, 1.0), _TAPER)),
            face + (_TOOTH_HEIGHT / 2 if index % 2 == 0 else -_TOOTH_HEIGHT / 2),
            -share * description.jaw_length,
        )
        for index, share in enumerate(shares)
    ]
    end = description.jaw_length
    sections.append(_section(0.6 * radius, face, -end - 0.7 * description.jaw_radius))
    sections.append(_section(0.05 * radius, face / 2, -end - description.jaw_radius))
    return Mesh(np.concatenate(sections), _skin(len(sections), len(sections[0])))


def _section(radius: float, face: float, z: float) -> NDArray[np.float64]:
    back = [(radius * np.cos(angle), radius * np.sin(angle), z) for angle in _BACK]
    return np.array([*back, (face, radius, z), (face, -radius, z)])


def _skin(sections: int, corners: int) -> NDArray[np.int64]:
    faces = []
    for section in range(sections - 1):
        for corner in range(corners):
            here, beside = section * corners + corner, section * corners + (corner + 1) % corners
            faces += [(here, here + corners, beside), (beside, here + corners, beside + corners)]
    return np.array(faces, dtype=np.int64)
