"""The state of `lapsim reach`: a surface, its picked points, and how each tool reaches them."""

import math
from dataclasses import replace
from pathlib import Path

from lapsim_ros.core.errors import LapsimError
from lapsim_ros.core.geometry.reach import Reach
from lapsim_ros.core.types.basics import Side
from lapsim_ros.core.types.description import Description
from lapsim_ros.reach.routes import Routes
from lapsim_ros.reach.sequence import MAX_POINTS, PickedPoint, PointSequence, save_sequence
from lapsim_ros.reach.surface import Surface
from lapsim_ros.reach.uv_table import Pixel, Spot, UvTable

_SAME_PLACE = 1e-6  # m


class Picker:
    """The points picked on a surface, and the edits that a user can make to them.

    Every change is saved at once, if there is a `file`. A refusal raises `LapsimError`.

    Attributes:
        side: The tool that the pictures show, and that new points are for.
        selected: The index of the point in hand; None if there are no points.
    """

    def __init__(
        self, description: Description, surface: Surface, sequence: PointSequence, file: Path | None
    ) -> None:
        self.description = description
        self.table = UvTable(surface)
        self.sequence = sequence
        self.file = file
        self.side = Side.LEFT
        self.selected: int | None = None
        self._routes = Routes(description, surface)
        self._reaches: dict[tuple[PickedPoint, Side], Reach] = {}
        self.select(len(sequence.points) - 1)

    @property
    def point(self) -> PickedPoint | None:
        """The selected point."""
        return None if self.selected is None else self.sequence.points[self.selected]

    def reach(self, point: PickedPoint, side: Side) -> Reach:
        """Return a tool's best attempt at a point."""
        if (point, side) not in self._reaches:
            target = self.sequence.target(point)
            self._reaches[point, side] = self._routes.assess(side, target, point.normal)
        return self._reaches[point, side]

    def spot(self, point: PickedPoint) -> Spot | None:
        """Return the map's entry for a point, unless it was typed in or the surface has changed."""
        try:
            spot = self.table.look_up(point.pixel) if point.pixel else None
        except LapsimError:
            return None
        return spot if spot and math.dist(spot.position, point.position) < _SAME_PLACE else None

    def pick(self, *pixels: Pixel) -> None:
        """Add the points under some pixels, all or none."""
        points = (*self.sequence.points, *map(self._point_at, pixels))
        if len(points) > MAX_POINTS:
            raise LapsimError(f"a file holds {MAX_POINTS} points; start another with --points")
        self._keep(points, len(points) - 1)

    def select(self, index: int) -> None:
        """Take up a point, or the nearest to that index, and show its tool."""
        count = len(self.sequence.points)
        self.selected = min(max(index, 0), count - 1) if count else None
        self.side = self.point.tool if self.point else self.side

    def nudge(self, columns: int, rows: int) -> None:
        """Move the selected point by some pixels."""
        if (point := self.point) and point.pixel and self.spot(point):
            moved = self._point_at((point.pixel[0] + columns, point.pixel[1] + rows))
            self._replace_selected(replace(moved, tool=point.tool))

    def hand_over(self) -> None:
        """Give the selected point to the other tool."""
        if point := self.point:
            self._replace_selected(replace(point, tool=point.tool.other))

    def remove(self) -> None:
        """Forget the selected point."""
        self._replace_selected()

    def _point_at(self, pixel: Pixel) -> PickedPoint:
        spot = self.table.look_up(pixel)
        return PickedPoint(tool=self.side, position=spot.position, normal=spot.normal, pixel=pixel)

    def _replace_selected(self, *new: PickedPoint) -> None:
        if (index := self.selected) is not None:
            points = self.sequence.points
            self._keep((*points[:index], *new, *points[index + 1 :]), index)

    def _keep(self, points: tuple[PickedPoint, ...], selected: int) -> None:
        sequence = replace(self.sequence, points=points)
        if self.file:  # first, so that the window never shows a point that the file lacks
            save_sequence(self.file, sequence)
        self.sequence = sequence
        self.select(selected)
