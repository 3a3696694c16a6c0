"""Tell whether a surface stands in a tool's way. The simulator knows only the board."""

import numpy as np

from lapsim_ros.core.geometry.reach import Floats, end_length
from lapsim_ros.core.types.basics import Side
from lapsim_ros.core.types.description import Description
from lapsim_ros.reach.surface import Surface, circle_about, unit

_OUTLINE_LINES = 12  # 1.6 mm apart around the shaft
_TOUCH = 1e-5  # m; an end that only touches the surface is not in its way
_PARALLEL = 1e-18


class Obstruction:
    """Finds where a surface blocks a closed tool, by lines along the tool's axis and outline."""

    def __init__(self, description: Description, surface: Surface) -> None:
        self._description = description
        self._corners = surface.corners
        self._top = surface.bounds[1, 2]
        self._centres = surface.corners.mean(axis=1)
        self._radii = np.linalg.norm(surface.corners - self._centres[:, None], axis=2).max(axis=1)

    def blocks(self, side: Side, end: Floats) -> bool:
        """Tell whether a tool passes through the surface when its end is at a point."""
        tool = self._description
        pivot = np.array(tool.pivot(side))
        thickest = max(tool.shaft_radius, tool.hinge_offset + tool.jaw_radius)
        if min(pivot[2], end[2]) - thickest > self._top:
            return False
        axis = unit(end - pivot)
        off_axis = np.linalg.norm(np.cross(self._centres - pivot, axis), axis=1)
        near = self._corners[off_axis <= self._radii + thickest]
        rim = circle_about(axis, _OUTLINE_LINES)
        shaft, jaws = rim * tool.shaft_radius, rim * (tool.hinge_offset + tool.jaw_radius)
        tip, jaw_ends = end - axis * end_length(tool), end - axis * tool.jaw_radius
        starts = np.vstack([pivot, pivot + shaft, tip + jaws])
        ends = np.vstack([end - axis * _TOUCH, tip + shaft, jaw_ends + jaws])
        return _any_crossing(starts, ends, near)


def _any_crossing(starts: Floats, ends: Floats, corners: Floats) -> bool:
    """Tell whether any segment meets any triangle, by Möller and Trumbore's method."""
    steps, offsets = (ends - starts)[:, None], starts[:, None] - corners[:, 0]
    first, second = corners[:, 1] - corners[:, 0], corners[:, 2] - corners[:, 0]
    across, behind = np.cross(steps, second), np.cross(offsets, first)
    volume = (across * first).sum(axis=2)
    volume[np.abs(volume) < _PARALLEL] = np.nan
    u, v, share = (
        (a * b).sum(axis=2) / volume
        for a, b in ((offsets, across), (steps, behind), (second, behind))
    )
    return bool(((u >= 0) & (v >= 0) & (u + v <= 1) & (share >= 0) & (share <= 1)).any())
