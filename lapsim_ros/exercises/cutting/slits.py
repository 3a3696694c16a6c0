"""The cuts in the gauze as flat lines, and the aid that joins a new snip to them."""

import numpy as np
from numpy.typing import NDArray

from lapsim_ros.core.geometry.shapes import Points
from lapsim_ros.exercises.deformable.cloth import crossings

JOINING = 0.0035  # m; a gap that is smaller tears through
_OVERLAP = 1e-5  # m at each end of a join, so that no link slips between it and a cut


class Slits:
    """All that has been cut. Scissors cannot stab, so every cut leads back to an edge."""

    def __init__(self, size: float) -> None:
        corners = size / 2 * np.array([(-1, -1), (1, -1), (1, 1), (-1, 1)])
        self._openings = np.stack([corners, np.roll(corners, -1, axis=0)], axis=1)
        self.lines: Points = np.empty((0, 2, 2))

    def reaches(self, snip: Points) -> bool:
        """Tell whether a snip comes near enough to an edge or an earlier snip to bite."""
        return bool(self._crosses(snip).any() or len(_joins(snip, self._openings)))

    def add(self, snip: Points) -> Points:
        """Make a snip, and return the lines along which the gauze parts."""
        joins = _joins(snip, self._openings[~self._crosses(snip)])
        ways = joins[:, 1] - joins[:, 0]
        ways *= _OVERLAP / np.maximum(np.linalg.norm(ways, axis=1, keepdims=True), _OVERLAP)
        new = np.vstack([[snip], joins + np.stack([-ways, ways], axis=1)])
        self._openings = np.vstack([self._openings, [snip]])
        self.lines = np.vstack([self.lines, new])
        return new

    def _crosses(self, snip: Points) -> NDArray[np.bool_]:
        return np.asarray(np.isfinite(crossings(self._openings, snip[None])[:, 0]))


def _joins(snip: Points, others: Points) -> Points:
    """Return the shortest line from a snip to each other line that is near, and not crossed."""
    own = np.broadcast_to(snip, others.shape)
    starts = np.hstack([own, _nearest(others, own)])
    ends = np.hstack([_nearest(own, others), others])
    gaps = ((ends - starts) ** 2).sum(axis=2)
    (near,) = np.nonzero(gaps.min(axis=1) <= JOINING**2)
    shortest = gaps[near].argmin(axis=1)
    return np.stack([starts[near, shortest], ends[near, shortest]], axis=1)


def _nearest(ends: Points, lines: Points) -> Points:
    """Return, row by row, the points of a line that are nearest to two ends."""
    start, way = lines[:, :1], lines[:, 1:] - lines[:, :1]
    shares = ((ends - start) * way).sum(axis=2) / (way * way).sum(axis=2)
    return np.asarray(start + np.minimum(np.maximum(shares, 0.0), 1.0)[..., None] * way)
