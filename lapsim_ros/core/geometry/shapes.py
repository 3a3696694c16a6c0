"""Place a model's shapes, and outline them for flat drawings such as shadows and reports."""

import functools
import itertools
import math
from dataclasses import replace

import numpy as np
from numpy.typing import NDArray

from lapsim_ros.core.geometry import rotation
from lapsim_ros.core.geometry.kinematics import along
from lapsim_ros.core.types.basics import Point
from lapsim_ros.core.types.model import DeformableModel, Shape, ShapeKind
from lapsim_ros.core.types.objects import BodyState, DeformableState, ObjectStates

Points = NDArray[np.float64]  # (n, 3), in metres

_CIRCLE = np.array([(math.cos(a), math.sin(a), 0.0) for a in np.linspace(0.0, math.tau, 17)])
_CORNERS = np.array(list(itertools.product((-0.5, 0.5), repeat=3)))


def carried(shape: Shape, body: BodyState) -> Shape:
    """Return a body's shape in the trainer frame."""
    return replace(
        shape,
        position=along(body.position, rotation.rotate(body.orientation, shape.position), 1.0),
        orientation=rotation.compose(body.orientation, shape.orientation),
    )


def centre_line(shape: Shape) -> Points:
    """Return the closed line through a torus's tube, in its own frame."""
    return np.asarray(_CIRCLE * (shape.size.x - shape.size.z) / 2)


@functools.lru_cache(maxsize=128)  # Most things lie still from one picture to the next.
def outline(shape: Shape) -> tuple[Points, float]:
    """Return a shape as a line with a radius, or with radius 0 as the hull of the points."""
    width, depth, height = shape.size
    if shape.kind is ShapeKind.TORUS:
        points, radius = centre_line(shape), height / 2
    elif shape.kind is ShapeKind.BOX:
        points, radius = _CORNERS * shape.size, 0.0
    elif shape.kind is ShapeKind.CYLINDER and height < width:
        rim = _CIRCLE * width / 2
        points, radius = np.vstack([rim + np.array((0, 0, z * height)) for z in (-0.5, 0.5)]), 0.0
    else:
        *_, middle, longest = sorted((width, depth, height))
        axis = np.eye(3)[shape.size.index(longest)] * (longest - middle) / 2
        points, radius = np.array((-axis, axis)), middle / 2
    return points @ np.array(rotation.axes(shape.orientation)) + shape.position, radius


def state_of(model: DeformableModel, objects: ObjectStates) -> DeformableState:
    """Return a cloth or a thread as it is now, or as it starts if the objects are of another."""
    for state in objects.deformables:
        fits = len(state.points) == len(model.points)
        if (
            state.name == model.name
            and fits
            and 2 * max(state.cut_links, default=0) < len(model.links)
        ):
            return state
    return DeformableState(name=model.name, points=model.points)


def uncut_links(model: DeformableModel, objects: ObjectStates) -> list[tuple[Point, Point]]:
    """Return both ends of each link that a cloth or a thread still has."""
    state = state_of(model, objects)
    points = np.reshape(state.points, (-1, 3))
    links = np.delete(np.array(model.links, int).reshape(-1, 2), state.cut_links, axis=0)
    return [(Point(*a), Point(*b)) for a, b in points[links].tolist()]
