"""A square of cloth that can be cut. Places on it are flat: metres from its middle, as woven."""

from collections.abc import Sequence

import numpy as np
from numpy.typing import ArrayLike, NDArray

from lapsim_ros.core.geometry.shapes import Points
from lapsim_ros.exercises.deformable.particles import Indices, Particles

_PARTICLE_MASS = 0.0002  # kg
_SHEAR_COMPLIANCE = 0.006  # m/N
_STIFFNESS = 0.3  # against bending; without any, a loose piece crumples


def crossings(lines: Points, others: Points) -> Points:
    """Return the share of each flat line at which each of the others crosses it, or else NaN.

    Both have the shape (n, 2, 2), and the result has a row for each line.
    """
    way, other_way = (lines[:, 1] - lines[:, 0])[:, None], others[:, 1] - others[:, 0]
    apart = others[:, 0] - lines[:, None, 0]
    with np.errstate(divide="ignore", invalid="ignore"):
        turn = _cross(way, other_way)
        share, other_share = _cross(apart, other_way) / turn, _cross(apart, way) / turn
    return np.where((abs(share - 0.5) <= 0.5) & (abs(other_share - 0.5) <= 0.5), share, np.nan)


def _cross(a: Points, b: Points) -> Points:
    return a[..., 0] * b[..., 1] - a[..., 1] * b[..., 0]


class Weave:
    """The grid of a cloth, with `count` particles along each side.

    Attributes:
        flat: The place of each particle.
        numbers: The particles by row, which runs along x, and column.
        links: Pairs of particles: first all along x, and then all along y.
    """

    def __init__(self, count: int, size: float) -> None:
        self.size, self.spacing = size, size / (count - 1)
        steps = np.linspace(-size / 2, size / 2, count)
        self.flat: Points = np.stack(np.meshgrid(steps, steps), axis=2).reshape(-1, 2)
        self.numbers = grid = np.arange(count * count).reshape(count, count)
        along = (_pairs(grid[:, :-1], grid[:, 1:]), _pairs(grid[:-1], grid[1:]))
        self.links: Indices = np.vstack(along)

    def nearest(self, places: ArrayLike) -> Indices:
        """Return the particle nearest to each place."""
        steps = np.rint((np.asarray(places) + self.size / 2) / self.spacing).astype(np.int64)
        steps = np.minimum(np.maximum(steps, 0), len(self.numbers) - 1)
        return np.asarray(self.numbers[steps[..., 1], steps[..., 0]])

    def places_on(self, links: Sequence[int], shares: Sequence[float]) -> Points:
        """Return the places that lie so far along some links."""
        start, end = self.flat[self.links[list(links)].T]
        return np.asarray(start + np.reshape(shares, (-1, 1)) * (end - start))

    def piece(self, particle: int, cut_links: Sequence[int]) -> NDArray[np.bool_]:
        """Tell for each particle whether it still hangs together with this one."""
        a, b = np.delete(self.links, list(cut_links), axis=0).T
        joined = np.arange(len(self.flat)) == particle
        while (growing := joined[a] != joined[b]).any():
            joined[a[growing]] = joined[b[growing]] = True
        return np.asarray(joined)


class Drape:
    """Finds flat places in space, from the way that the uncut links at a particle run."""

    def __init__(self, weave: Weave, cut_links: Sequence[int] = ()) -> None:
        self._weave = weave
        whole = np.delete(np.arange(len(weave.links)), list(cut_links))
        (a, b), axis = weave.links[whole].T, whole * 2 // len(weave.links)
        own = np.arange(len(weave.flat)).repeat(2).reshape(-1, 2)
        self._before, self._after = own.copy(), own.copy()  # each particle's neighbours, by axis
        self._before[b, axis], self._after[a, axis] = a, b
        for beside in (self._before[:, ::-1].copy(), self._after[:, ::-1].copy()):
            lone, axis = np.nonzero(self._before == self._after)  # These borrow from a neighbour.
            for ends in (self._before, self._after):
                ends[lone, axis] = ends[beside[lone, axis], axis]
        spans = np.linalg.norm(weave.flat[self._after] - weave.flat[self._before], axis=2)
        self._scales = (1 / np.maximum(spans, weave.spacing))[..., None]
        self._level = np.eye(2, 3) * (spans == 0)[..., None]  # how a lone scrap is taken to lie

    def axes(self, points: Points, particles: Indices | int) -> Points:
        """Return the directions that flat x and y have at some particles."""
        spans = points[self._after[particles]] - points[self._before[particles]]
        return np.asarray(spans * self._scales[particles] + self._level[particles])

    def locate(self, points: Points, places: Points, anchors: Indices | None = None) -> Points:
        """Return where some places are. Each goes with its anchor, or else the nearest particle."""
        anchors = self._weave.nearest(places) if anchors is None else anchors
        offsets = (places - self._weave.flat[anchors])[..., None]
        return np.asarray(points[anchors] + (offsets * self.axes(points, anchors)).sum(axis=-2))


class Cloth:
    """A weave among particles.

    Attributes:
        own: Its particles, in the weave's order.
        cuts: Pairs of a link and a share of it. A link that was cut twice is there twice.
    """

    def __init__(self, particles: Particles, weave: Weave, points: Points, floor: float) -> None:
        self.weave, self.drape, self._particles = weave, Drape(weave), particles
        self.own = particles.add(points, _PARTICLE_MASS, floor)
        self.cuts: list[tuple[int, float]] = []
        self._outermost = np.full((2, len(weave.links)), np.nan)  # shares of each link's cuts
        grid = self.own[weave.numbers]
        self._threads = particles.link(*self.own[weave.links].T)
        shear = {"compliance": _SHEAR_COMPLIANCE}
        self._braces = np.concatenate(
            [
                particles.link(grid[:-1, :-1], grid[1:, 1:], **shear),
                particles.link(grid[:-1, 1:], grid[1:, :-1], **shear),
            ]
        )
        self._row_bends = np.array([particles.stiffen(row, _STIFFNESS) for row in grid])
        self._column_bends = np.array([particles.stiffen(line, _STIFFNESS) for line in grid.T]).T
        self._middles = weave.flat[weave.links].mean(axis=1)

    @property
    def points(self) -> Points:
        """Where its particles are."""
        return self._particles.positions[self.own[0] : self.own[-1] + 1]

    def tension(self, place: Points, within: float) -> float:
        """Return the newtons in the tautest link near a place."""
        x, y = (self._middles - place).T
        near = self._threads[x * x + y * y < within**2]
        return float(self._particles.links["tension"][near].max(initial=0.0))

    def cut(self, lines: Points) -> None:
        """Part every link that one of some flat lines crosses."""
        shares = np.vstack([crossings(self.weave.flat[self.weave.links], lines).T, self._outermost])
        self._outermost = np.stack([np.fmin.reduce(shares), np.fmax.reduce(shares)])
        whole = np.isnan(self._outermost[0])
        parted = np.flatnonzero(~whole).tolist()
        self.cuts = sorted({(i, float(at)) for i in parted for at in self._outermost[:, i]})
        self.drape = Drape(self.weave, parted)
        self._loosen(whole)

    def _loosen(self, whole: NDArray[np.bool_]) -> None:
        """Switch off the cut links, and all that would reach across them."""
        count, links, bends = len(self.weave.numbers), self._particles.links, self._particles.bends
        along_x, along_y = np.split(whole, 2)
        along_x, along_y = along_x.reshape(count, -1), along_y.reshape(-1, count)
        near, far, left, right = along_x[:-1], along_x[1:], along_y[:, :-1], along_y[:, 1:]
        braced = np.ravel([near & right | left & far, near & left | right & far])
        gone = np.concatenate([self._threads[~whole], self._braces[~braced]])
        links["strength"][gone] = links["tension"][gone] = 0.0
        bends["stiffness"][self._row_bends[~(along_x[:, :-1] & along_x[:, 1:])]] = 0.0
        bends["stiffness"][self._column_bends[~(along_y[:-1] & along_y[1:])]] = 0.0


def _pairs(starts: Indices, ends: Indices) -> Indices:
    return np.column_stack([starts.ravel(), ends.ravel()])
