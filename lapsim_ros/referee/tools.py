"""Follow the tools from scene to scene: their paths, missed grasps and collisions."""

import math
from collections.abc import Iterator

from lapsim_ros.core.types.basics import Point, Side
from lapsim_ros.core.types.description import Description
from lapsim_ros.core.types.objects import Snapshot
from lapsim_ros.core.types.scene import JAW_CLOSED, JAW_OPEN, Obstacle, Scene
from lapsim_ros.core.types.task import EventKind
from lapsim_ros.exercises.event import Event

_PATH_STEP = 0.0005  # m; smaller moves wait until they add up, so that jitter adds no path
_SAME_COLLISION_SECONDS = 0.25  # a contact that chatters is one collision


class Odometer:
    """The distance that one shaft tip has travelled."""

    def __init__(self) -> None:
        self.metres = 0.0
        self._anchor: Point | None = None

    def visit(self, tip: Point) -> None:
        """Move to a point."""
        if self._anchor is None:
            self._anchor = tip
        elif (distance := math.dist(tip, self._anchor)) >= _PATH_STEP:
            self.metres += distance
            self._anchor = tip

    def lift(self) -> None:
        """Leave out the way to the next point, as across a pause."""
        self._anchor = None


class JawWatch:
    """Notices a jaw that closes and opens again without having held anything."""

    def __init__(self, description: Description, side: Side) -> None:
        self._low, self._high = description.low.jaw, description.high.jaw
        self._side = side
        self._closed = False
        self._held = False

    def observe(self, seen: Snapshot) -> Iterator[Event]:
        """Yield a missed grasp when the jaw opens on one."""
        # The setpoint, because an object keeps the measured jaw from closing.
        jaw = (seen.tool(self._side).setpoint.jaw - self._low) / (self._high - self._low)
        self._closed = self._closed or jaw <= JAW_CLOSED
        if not self._closed:
            return
        self._held = self._held or seen.holds(self._side)
        if jaw >= JAW_OPEN:
            if not self._held:
                yield Event(EventKind.MISSED_GRASP, self._side)
            self._closed = self._held = False


class CollisionWatch:
    """Notices a tool meeting the other tool, or anything that is fixed."""

    def __init__(self) -> None:
        self.peak_force = 0.0
        self._last_touch: dict[tuple[str, Obstacle, int], float] = {}

    def observe(self, scene: Scene, seconds: float) -> Iterator[Event]:
        """Yield the collisions that begin in a scene, which ends `seconds` into the attempt."""
        for contact in scene.contacts:
            if contact.other is Obstacle.RING:
                continue
            side = "" if contact.other is Obstacle.TOOL else contact.tool
            pair = (side, contact.other, contact.index)
            if seconds - self._last_touch.get(pair, -math.inf) > _SAME_COLLISION_SECONDS:
                yield Event(EventKind.COLLISION, side, seat=contact.index, text=contact.other)
            self._last_touch[pair] = seconds
            self.peak_force = max(self.peak_force, contact.force)
