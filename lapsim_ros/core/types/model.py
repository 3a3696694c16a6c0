"""What an exercise has put in the box: all that stays the same during an attempt."""

import functools
from collections.abc import Mapping
from dataclasses import dataclass, replace
from enum import StrEnum

from lapsim_ros.core.types.basics import Point, Quaternion, Side
from lapsim_ros.core.types.description import Description

Rgba = tuple[float, ...]  # four values from 0 to 1


class ShapeKind(StrEnum):
    """The solids that a model is reduced to. A cylinder and a torus have their axis along z."""

    BOX = "box"
    ELLIPSOID = "ellipsoid"
    CYLINDER = "cylinder"
    TORUS = "torus"


@dataclass(frozen=True, slots=True, kw_only=True)
class Shape:
    """A visible solid, posed in its `body` if it has one. `size` is its full extent, in metres."""

    name: str
    body: str = ""
    kind: ShapeKind
    position: Point
    orientation: Quaternion = Quaternion()  # noqa: RUF009 - a tuple
    size: Point
    rgba: Rgba


@dataclass(frozen=True, slots=True, kw_only=True)
class Tool:
    """The instrument in one hand, with its jaws' dimensions in metres."""

    name: str
    jaw_radius: float
    jaw_length: float
    contact_depth: float


@dataclass(frozen=True, slots=True, kw_only=True)
class DeformableModel:
    """A cloth or a thread. `points` has x, y, z of each particle, and `links` pairs of indices."""

    name: str
    points: tuple[float, ...]
    links: tuple[int, ...]
    radius: float
    rgba: Rgba


@dataclass(frozen=True, slots=True, kw_only=True)
class SceneModel:
    """The one description of an exercise's things, for physics, pictures and markers."""

    stamp: float = 0.0
    simulator_id: int = 0
    first_step: int = 0
    exercise: str
    level: str
    seed: int = 0
    has_object_states: bool
    mjcf: str
    shapes: tuple[Shape, ...] = ()
    tools: tuple[Tool, ...] = ()
    deformables: tuple[DeformableModel, ...] = ()


@functools.lru_cache(maxsize=4)
def with_tools(description: Description, tools: tuple[Tool, ...]) -> Mapping[Side, Description]:
    """Return the geometry as each hand has it: with the jaws of its own tool, if one is given."""
    return dict.fromkeys(Side, description) | {
        side: replace(
            description,
            jaw_radius=tool.jaw_radius,
            jaw_length=tool.jaw_length,
            contact_depth=tool.contact_depth,
        )
        for side, tool in zip(Side, tools, strict=False)
    }
