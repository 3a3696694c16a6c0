"""Triangles that are made anew for each picture."""

from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from lapsim_ros.core.geometry.shapes import Points

Indices = NDArray[np.intp]


class Surface(NamedTuple):
    """Vertices (n, 3) in metres, their unit normals, and anticlockwise triangles (m, 3).

    A cloth also has `weave`: each vertex's place (n, 2) in its cell, from 0 to 1.
    """

    vertices: Points
    normals: Points
    triangles: NDArray[np.uint32]
    weave: NDArray[np.float32] | None = None


def lengths(vectors: Points) -> NDArray[np.float64]:
    """Return the length of each row."""
    return np.asarray(np.sqrt(np.einsum("ij,ij->i", vectors, vectors)))


def unit(vectors: Points) -> Points:
    """Return each row with length 1. One that has no length points up."""
    length = lengths(vectors)[:, None]
    return np.where(length > 0, vectors / np.maximum(length, np.finfo(float).tiny), (0.0, 0.0, 1.0))
