"""Find the pixels that triangles cover. Pixel (column, row) is centred on (column + ½, row + ½)."""

from collections.abc import Iterator
from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from lapsim_ros.core.geometry.reach import Floats

Indices = NDArray[np.intp]

_BATCH = 1 << 18  # rows or pixels at a time, which bounds the memory
_NO_AREA = 1e-9  # square pixels


class Fragments(NamedTuple):
    """Covered pixels, in the order of their triangles. `weights` (N, 3) blends the corners."""

    triangles: Indices
    columns: Indices
    rows: Indices
    weights: Floats


def areas(corners: Floats) -> Floats:
    """Return the signed area of each flat triangle of shape (N, 3, 2)."""
    first, second = corners[:, 1] - corners[:, 0], corners[:, 2] - corners[:, 0]
    return np.asarray(first[:, 0] * second[:, 1] - first[:, 1] * second[:, 0]) / 2


def with_area(corners: Floats) -> Indices:
    """Return the indices of the flat triangles that are more than a line."""
    return np.flatnonzero(np.abs(areas(corners)) > _NO_AREA)


def scan(corners: Floats, size: int) -> Iterator[Fragments]:
    """Yield the pixels of a square picture whose centres lie in triangles of shape (N, 3, 2).

    A centre on an edge that two triangles share belongs to exactly one of them.
    """
    visible = with_area(corners)
    corners = corners[visible]
    # Sorted downwards, so that both owners of an edge compute it from the same end.
    downwards = np.take_along_axis(corners, np.argsort(corners[..., 1])[..., None], axis=1)
    homogeneous = np.concatenate([corners, np.ones((len(corners), 3, 1))], axis=2)
    to_weights = np.linalg.inv(homogeneous)
    for owners, rows in _between(downwards[:, 0, 1], downwards[:, 2, 1], size):
        top, middle, bottom = downwards[owners].transpose(1, 0, 2)
        y = rows.astype(np.float64) + 0.5
        upper = (y < middle[:, 1])[:, None]
        long_edge = _crossing(top, bottom, y)
        short_edge = _crossing(np.where(upper, top, middle), np.where(upper, middle, bottom), y)
        slopes = to_weights[owners, 0]
        at_left = to_weights[owners, 1] * y[:, None] + to_weights[owners, 2]
        left, right = np.minimum(long_edge, short_edge), np.maximum(long_edge, short_edge)
        for spans, columns in _between(left, right, size):
            weights = slopes[spans] * (columns + 0.5)[:, None] + at_left[spans]
            yield Fragments(visible[owners[spans]], columns, rows[spans], weights)


def blend(values: Floats, triangles: Indices, weights: Floats) -> Floats:
    """Interpolate values of shape (triangles, 3, K) at fragments; the result is (N, K)."""
    return np.asarray(np.einsum("nc,nck->nk", weights, values[triangles]))


def _crossing(start: Floats, end: Floats, y: Floats) -> Floats:
    share = (y - start[:, 1]) / (end[:, 1] - start[:, 1])
    return np.asarray(start[:, 0] + share * (end[:, 0] - start[:, 0]))


def _between(low: Floats, high: Floats, size: int) -> Iterator[tuple[Indices, Indices]]:
    """Yield, in batches, each interval's index beside each pixel with low <= centre < high."""
    first, last = (np.clip(np.ceil(edge - 0.5), 0, size).astype(np.intp) for edge in (low, high))
    counts = last - first
    cuts = np.searchsorted(np.cumsum(counts), np.arange(_BATCH, counts.sum(), _BATCH))
    for intervals in np.split(np.arange(len(counts)), cuts):
        lengths = counts[intervals]
        starts = np.cumsum(lengths) - lengths
        pixels = np.arange(lengths.sum()) + np.repeat(first[intervals] - starts, lengths)
        yield np.repeat(intervals, lengths), pixels
