"""Tell which knot a thread makes, from the crossings of its shadow.

The Vassiliev invariants v2 and v3 do not depend on how a knot lies, and add up over its throws.
A single throw is a trefoil, (1, ±1), and a double one a cinquefoil, (3, ±5). The sign is its hand.
"""

from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from lapsim_ros.core.geometry.shapes import Points

_PARALLEL = 1e-9  # rad; pieces of one straight line would cross by rounding
_FAR = 1.0  # m at which an open thread is closed
# Any view will do that no straight piece of the layout lies along.
_VIEW = np.linalg.qr([[0.93, 0.29, 0.17], [-0.31, 0.91, 0.23], [-0.11, -0.27, 0.95]])[0]
_VIEW *= np.sign(np.linalg.det(_VIEW))


class Knot(NamedTuple):
    """A knot's invariants. Both are 0 for no knot."""

    v2: int = 0
    v3: int = 0


class _Crossings(NamedTuple):
    """For each crossing, how far along the thread it passes over and under, and its sign."""

    over: NDArray[np.float64]
    under: NDArray[np.float64]
    sign: NDArray[np.float64]


def knot_of(points: Points, centre: Points) -> Knot:
    """Return the knot of a piece of thread whose ends are pulled straight away from a centre."""
    crossings = _crossings(_closed(points, centre))
    return Knot(_v2(crossings), _v3(crossings))


def core_of(points: Points, centre: Points, inside: int) -> slice:
    """Return the shortest piece around particle `inside` that still makes the same knot."""
    whole = _v2(_crossings(_closed(points, centre)))

    def shortened(needed: int, spare: int, other_end: int) -> int:
        while abs(needed - spare) > 1:
            middle = (needed + spare) // 2
            piece = points[min(middle, other_end) : max(middle, other_end) + 1]
            if _v2(_crossings(_closed(piece, centre))) == whole:
                needed = middle
            else:
                spare = middle
        return needed

    first = shortened(0, inside, len(points) - 1)
    return slice(first, shortened(len(points) - 1, inside, first) + 1)


def _closed(points: Points, centre: Points) -> Points:
    """Return a closed line: out from both ends, and round at a great distance."""
    ends = points[[-1, 0]] - centre
    ends /= np.linalg.norm(ends, axis=1, keepdims=True) + 1e-12
    between = ends.sum(axis=0) + 0.1 * _VIEW[2]
    around = np.array([ends[0], between / np.linalg.norm(between), ends[1]])
    return np.vstack([points, centre + _FAR * around, points[0]])


def _crossings(line: Points) -> _Crossings:
    x, y, height = (line @ _VIEW).T
    dx, dy, rise = np.diff(x), np.diff(y), np.diff(height)
    to_x, to_y = x[:-1] - x[:-1, None], y[:-1] - y[:-1, None]
    turn = dx[:, None] * dy - dy[:, None] * dx
    with np.errstate(divide="ignore", invalid="ignore"):
        shares = (to_x * dy - to_y * dx) / turn  # along the row's piece, to the column's
    lengths = np.hypot(dx, dy)
    is_on = (shares >= 0) & (shares < 1) & (np.abs(turn) > _PARALLEL * np.outer(lengths, lengths))
    first, second = np.nonzero(np.triu(is_on & is_on.T, 2))
    apart = second - first < len(dx) - 1  # The last piece ends where the first begins.
    pieces = np.array([first[apart], second[apart]])
    along = shares[pieces, pieces[::-1]]
    heights, places = height[pieces] + along * rise[pieces], pieces + along
    first_is_over = heights[0] > heights[1]
    over, under = np.where(first_is_over, places, places[::-1])
    return _Crossings(over, under, np.sign(turn[*pieces]) * np.where(first_is_over, 1, -1))


def _v2(crossings: _Crossings) -> int:
    """Sum over the pairs that are met in the order over, under, under, over (Polyak and Viro)."""
    over, under, sign = crossings
    pairs = (over[:, None] < under) & (under < under[:, None]) & (under[:, None] < over)
    return round(float(sign @ pairs @ sign))


def _v3(crossings: _Crossings) -> int:
    """Switch crossings until the thread only descends, which is no knot, and sum their effects."""
    over, under, sign = (array.copy() for array in crossings)
    now, doubled = _Crossings(over, under, sign), 0.0
    for i in np.flatnonzero(under < over):
        within = np.array([(under[i] < place) & (place < over[i]) for place in (over, under)])
        outside = ~within.any(axis=0) & (np.arange(len(sign)) != i)
        loops = (_Crossings(over[k], under[k], sign[k]) for k in (within.all(axis=0), outside))
        linking = sign[within[0] ^ within[1]].sum() / 2
        both_ways = 2 * _v2(now) - sign[i] * linking
        doubled += sign[i] * (both_ways - 2 * sum(map(_v2, loops)) + linking**2)
        over[i], under[i], sign[i] = under[i], over[i], -sign[i]
    return round(doubled / 2)
