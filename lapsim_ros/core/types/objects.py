"""An exercise's own things in one step of the simulation."""

from dataclasses import dataclass

from lapsim_ros.core.errors import LapsimError, suggest
from lapsim_ros.core.types.basics import Point, Quaternion, Side
from lapsim_ros.core.types.scene import Scene, ToolState


@dataclass(frozen=True, slots=True, kw_only=True)
class BodyState:
    """One free body's pose, and who holds it. `returns` counts how often it has been put back."""

    name: str
    position: Point
    orientation: Quaternion
    holders: tuple[Side, ...] = ()
    in_reach_of: tuple[Side, ...] = ()
    at_rest: bool = False
    returns: int = 0


@dataclass(frozen=True, slots=True, kw_only=True)
class Touch:
    """Two things that press on each other, by name, with the force in newtons."""

    first: str
    second: str
    position: Point
    force: float


@dataclass(frozen=True, slots=True, kw_only=True)
class DeformableState:
    """A cloth or a thread: x, y, z of each particle, and which links are cut where.

    Messages carry single precision, so round to that, or a bag will not score the same again.
    """

    name: str
    points: tuple[float, ...]
    cut_links: tuple[int, ...] = ()
    cut_at: tuple[float, ...] = ()


@dataclass(frozen=True, slots=True, kw_only=True)
class ObjectStates:
    """All of them. It belongs to the scene with the same `simulator_id` and `step`."""

    stamp: float = 0.0
    simulator_id: int = 0
    step: int = 0
    attempt: int = 0
    bodies: tuple[BodyState, ...] = ()
    touches: tuple[Touch, ...] = ()
    deformables: tuple[DeformableState, ...] = ()


NO_OBJECTS = ObjectStates()


@dataclass(frozen=True, slots=True)
class Snapshot:
    """One step as rules and demonstrators see it: the scene, joined to the exercise's objects."""

    scene: Scene
    objects: ObjectStates = NO_OBJECTS

    def tool(self, side: Side) -> ToolState:
        """Return one side's tool."""
        return self.scene.tool(side)

    def body(self, name: str) -> BodyState:
        """Return a free body by its name in the model."""
        for body in self.objects.bodies:
            if body.name == name:
                return body
        names = [body.name for body in self.objects.bodies]
        fix = suggest(name, names) if names else "give it a <freejoint/> in the model"
        raise LapsimError(f"the exercise has no free body '{name}'; {fix}")

    def touching(self, name: str) -> set[str]:
        """Return the names of all that presses on a free body, a fixed geom or a tool."""
        pairs = ((touch.first, touch.second) for touch in self.objects.touches)
        return {b if a == name else a for a, b in pairs if name in (a, b)}

    def holds(self, side: Side) -> bool:
        """Tell whether a tool has anything in its jaws."""
        return (
            any(side in thing.holders for thing in self.scene.rings)
            or any(side in body.holders for body in self.objects.bodies)
            or any(side in self.touching(thing.name) for thing in self.objects.deformables)
        )
