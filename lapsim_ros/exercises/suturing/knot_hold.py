"""The aid that keeps a throw as it was tightened, as an assistant's forceps would."""

import numpy as np

from lapsim_ros.core.geometry.shapes import Points
from lapsim_ros.exercises.deformable.particles import Particles
from lapsim_ros.exercises.deformable.thread import Thread

_BONDS = 24
_STRENGTH = 0.4  # N of each
_NEAR = 0.008  # m from the stitch
_TOUCHING = 0.0012  # m between particles
_NEIGHBOURS = 4  # particles along the thread, which may be as near without a knot


class KnotHold:
    """Bonds the strands that touch at the stitch when a pull ends, until the next pull."""

    def __init__(self, particles: Particles, thread: Thread) -> None:
        self._particles, self._thread = particles, thread
        self._bonds = particles.link([0] * _BONDS, 0, strength=0.0)
        self._was_tightened = False

    def follow(self, stitch: Points, *, is_tightened: bool) -> None:
        """Make or undo the bonds for the coming step."""
        if is_tightened:
            self._particles.links["strength"][self._bonds] = 0.0
        elif self._was_tightened:
            self._bond(stitch)
        self._was_tightened = is_tightened

    def _bond(self, stitch: Points) -> None:
        points, links = self._thread.points, self._particles.links
        near = np.flatnonzero(np.linalg.norm(points - stitch, axis=1) < _NEAR)
        gaps = np.linalg.norm(points[near, None] - points[near], axis=2)
        pairs = np.argwhere((gaps < _TOUCHING) & (near - near[:, None] > _NEIGHBOURS))
        if len(pairs) > _BONDS:
            pairs = pairs[np.linspace(0, len(pairs) - 1, _BONDS).astype(int)]
        used = self._bonds[: len(pairs)]
        links["a"][used], links["b"][used] = self._thread.own[near[pairs]].T
        links["length"][used], links["strength"][used] = gaps[*pairs.T], _STRENGTH
