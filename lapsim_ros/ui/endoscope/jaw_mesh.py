"""The shape of each instrument's jaw, as a skin over a row of cross-sections.

A jaw runs along -z from its hinge and faces -x. The other jaw is the same, turned round z.
"""

from collections.abc import Callable, Sequence
from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from lapsim_ros.core.geometry.shapes import Points
from lapsim_ros.core.types.description import Description
from lapsim_ros.ui.instruments import Instrument

Part = Sequence[Points]  # sections, each anticlockwise as seen from the one before

_TEETH = 7
_TOOTH_HEIGHT = 0.00045  # m
_SHANK = 0.3  # the share of the length, from the hinge, that has no teeth
_TAPER = (1.55, 1.0)  # times the jaw's radius, at the hinge and at the end
_THICKEST = 0.0014  # m; the thick jaws of `snap` would hide what they hold
_BACK = np.radians([-90, -55, -20, 20, 55, 90])
_ROUND = np.radians(np.arange(0, 360, 30))
_TIP = 0.02  # of a section's size, where a part closes
# A blade's share of its greatest width and thickness, at shares of its length.
_BLADE = (
    (-0.1, _TIP),
    (0.0, 0.85),
    (0.25, 1.0),
    (0.5, 0.88),
    (0.75, 0.58),
    (0.92, 0.24),
    (1.0, _TIP),
)
_BLADE_OVERLAP = 0.0002  # m by which a closed edge has passed the middle
_EYE_RADIUS = 0.001  # m


class Mesh(NamedTuple):
    """Vertices (n, 3) in metres, and triangles (m, 3) of their indices."""

    vertices: Points
    faces: NDArray[np.int64]


def jaw_mesh(instrument: Instrument) -> Mesh:
    """Return an instrument's jaw, which is a grasper's if its name is unknown."""
    vertices, faces = np.empty((0, 3)), np.empty((0, 3), np.int64)
    for part in _JAWS.get(instrument.name, _grasper)(instrument.box):
        faces = np.concatenate((faces, len(vertices) + _skin(len(part), len(part[0]))))
        vertices = np.concatenate((vertices, *part))
    return Mesh(vertices, faces)


def _grasper(box: Description) -> list[Part]:
    """Return a tapered jaw with a rounded back and a toothed face."""
    radius = min(box.jaw_radius, _THICKEST)
    # The teeth are drawn where the simulated jaw grips.
    face = -min(box.jaw_radius, box.hinge_offset)
    shares = np.concatenate(([0.0], np.linspace(_SHANK, 1.0, 2 * _TEETH + 1)))
    sections = [
        _half_round(0.05 * radius, face / 2, 1.5 * radius),
        _half_round(radius, face, radius),
    ]
    sections += [
        _half_round(
            radius * float(np.interp(share, (0.0, 1.0), _TAPER)),
            face + (_TOOTH_HEIGHT / 2 if index % 2 == 0 else -_TOOTH_HEIGHT / 2),
            -share * box.jaw_length,
        )
        for index, share in enumerate(shares)
    ]
    end = box.jaw_length
    sections.append(_half_round(0.6 * radius, face, -end - 0.7 * box.jaw_radius))
    sections.append(_half_round(0.05 * radius, face / 2, -end - box.jaw_radius))
    return [sections]


def _scissors(box: Description) -> list[Part]:
    """Return a pointed blade that lies to one side of the plane in which the jaws open."""
    edge, width = -box.hinge_offset - _BLADE_OVERLAP, box.hinge_offset + 1.4 * box.jaw_radius
    wedge = np.array(((0.0, 0.0), (1.0, 0.0), (1.0, 0.6), (0.85, 1.0), (0.45, 0.9)))
    size = np.array((width, 0.8 * box.jaw_radius))
    length = box.jaw_length + box.jaw_radius
    return [[_at(wedge * size * share + (edge, 0.0), -along * length) for along, share in _BLADE]]


def _needle_driver(box: Description) -> list[Part]:
    """Return a stout, blunt jaw with a flat face."""
    radius, end = box.jaw_radius, box.jaw_length
    face = -min(radius, box.hinge_offset)
    block = np.array(((0, -1), (1.6, -1), (2, -0.55), (2, 0.55), (1.6, 1), (0, 1))) * radius
    sizes = [(_TIP, radius), (1.0, radius), (1.15, -0.3 * end), (0.85, -end)]
    sizes += [(0.65, -end - radius), (_TIP, -end - radius)]
    return [[_at(block * size + (face, 0.0), z) for size, z in sizes]]


def _knot_pusher(box: Description) -> list[Part]:
    """Return a slim prong, with an eye round the end of the jaw."""
    radius, end = box.jaw_radius, box.jaw_length
    prong = [_round(1.5 * radius, 0.0), _round(radius, -0.4 * end)]
    prong.append(_round(0.7 * radius, _EYE_RADIUS - end))
    x, y, _ = _round(0.55 * radius, 0.0)[::2].T
    eye = [
        np.column_stack(
            ((_EYE_RADIUS + x) * np.cos(turn), y, -end - (_EYE_RADIUS + x) * np.sin(turn))
        )
        for turn in (*_ROUND, 0.0)
    ]
    return [prong, eye]


def _loop_applicator(box: Description) -> list[Part]:
    """Return a rod that narrows from the shaft, and ends at the jaw's length."""
    radius, end = box.jaw_radius, box.jaw_length
    sizes = ((0.9 * box.shaft_radius, 0.0), (1.15 * radius, -0.3 * end), (radius, 2 * radius - end))
    return [[_round(*size) for size in (*sizes, (0.6 * radius, -end), (_TIP * radius, -end))]]


_JAWS: dict[str, Callable[[Description], list[Part]]] = {
    "scissors": _scissors,
    "needle_driver": _needle_driver,
    "knot_pusher": _knot_pusher,
    "loop_applicator": _loop_applicator,
}


def _at(outline: Points, z: float) -> Points:
    return np.column_stack((outline, np.full(len(outline), z)))


def _round(radius: float, z: float) -> Points:
    return _at(radius * np.column_stack((np.cos(_ROUND), np.sin(_ROUND))), z)


def _half_round(radius: float, face: float, z: float) -> Points:
    back = [(radius * np.cos(angle), radius * np.sin(angle), z) for angle in _BACK]
    return np.array([*back, (face, radius, z), (face, -radius, z)])


def _skin(sections: int, corners: int) -> NDArray[np.int64]:
    faces = []
    for section in range(sections - 1):
        for corner in range(corners):
            here, beside = section * corners + corner, section * corners + (corner + 1) % corners
            faces += [(here, here + corners, beside), (beside, here + corners, beside + corners)]
    return np.array(faces, dtype=np.int64)
