"""Pair each scene with its objects, which arrive on a topic of their own."""

from typing import TypeVar

from lapsim_ros.core.types.objects import ObjectStates, Snapshot
from lapsim_ros.core.types.scene import Scene

T = TypeVar("T")
_Key = tuple[int, int]  # a simulator's id, and a step

_MOST_WAITING = 2000  # more than a topic's queue holds


class Joiner:
    """Joins the two streams. A step that one of them has lost is left out, as a gap."""

    def __init__(self) -> None:
        self._scenes: dict[_Key, Scene] = {}
        self._objects: dict[_Key, ObjectStates] = {}

    def add(self, half: Scene | ObjectStates) -> Snapshot | None:
        """Take one half of a step, and return the step if that was its second."""
        key = (half.simulator_id, half.step)
        if isinstance(half, Scene):
            _keep(self._scenes, key, half)
        else:
            _keep(self._objects, key, half)
        if key in self._scenes and key in self._objects:
            return Snapshot(_take(self._scenes, key), _take(self._objects, key))
        return None


def _keep(waiting: dict[_Key, T], key: _Key, half: T) -> None:
    waiting[key] = half
    if len(waiting) > _MOST_WAITING:
        del waiting[next(iter(waiting))]


def _take(waiting: dict[_Key, T], key: _Key) -> T:
    """Remove an entry, and the older ones, whose partners can no longer come."""
    while (oldest := next(iter(waiting))) != key:
        del waiting[oldest]
    return waiting.pop(key)
