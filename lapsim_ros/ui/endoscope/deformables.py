"""A scene's cloth and thread as surfaces to draw, and as outlines that cast shadows."""

import functools
from collections.abc import Iterator
from typing import NamedTuple

import numpy as np

from lapsim_ros.core.geometry.shapes import Points, state_of
from lapsim_ros.core.types.model import DeformableModel, Rgba
from lapsim_ros.ui.endoscope.cloth import Cloth, Grid
from lapsim_ros.ui.endoscope.strand import Strand
from lapsim_ros.ui.endoscope.surface import Surface
from lapsim_ros.ui.scene_view import SceneView

_REMEMBERED = 32  # deformables, of which an exercise has a few


class Deformable(NamedTuple):
    """One cloth or strand. `outline` is quads (n, 4, 3) with `radius` 0, or links (n, 2, 3)."""

    surface: Surface
    rgba: Rgba
    outline: Points
    radius: float


def deformables(view: SceneView, slices: int) -> Iterator[Deformable]:
    """Yield those that can be seen, the translucent last. `slices` is the detail of a tube."""
    colours = [(view.tints.get(model.name, model.rgba), model) for model in view.model.deformables]
    for rgba, model in sorted(colours, key=lambda pair: -pair[0][-1]):
        state = state_of(model, view.objects)
        points = np.reshape(state.points, (-1, 3))
        if not rgba[-1] or not np.isfinite(points).all():
            continue
        shape = _shape(model, state.cut_links, state.cut_at, slices)
        if isinstance(shape, Cloth):
            surface = shape.surface(points)
            yield Deformable(surface, rgba, surface.vertices.reshape(-1, 4, 3), 0.0)
        elif len(shape.links):
            yield Deformable(shape.surface(points), rgba, points[shape.links], model.radius)


@functools.lru_cache(maxsize=_REMEMBERED)
def _shape(
    model: DeformableModel, cut_links: tuple[int, ...], cut_at: tuple[float, ...], slices: int
) -> Cloth | Strand:
    grid = _grid(model)
    return Cloth(grid, cut_links, cut_at) if grid.cells else Strand(model, cut_links, slices)


_grid = functools.lru_cache(maxsize=_REMEMBERED)(Grid)
