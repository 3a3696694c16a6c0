"""The physical grasp modes: servos drive the tools, and an exercise's objects are rigid bodies."""

import math
from collections import defaultdict
from collections.abc import Callable, Hashable, Iterable, Iterator, Mapping
from typing import Any, TypeVar

from lapsim_ros.core.geometry.fit import is_within_reach
from lapsim_ros.core.geometry.kinematics import tip_point
from lapsim_ros.core.types.basics import NO_INDEX, Joints, Point, Side
from lapsim_ros.core.types.objects import BodyState, DeformableState, ObjectStates, Touch
from lapsim_ros.core.types.scene import Contact, Obstacle, Plant
from lapsim_ros.sim.bodies import Bodies, ContactPoint, Part
from lapsim_ros.sim.grasp import Grasp, grip_force
from lapsim_ros.sim.inputs import TIMESTEP, StepInputs
from lapsim_ros.sim.mechanics import Drive, Reading, ToolReading
from lapsim_ros.sim.resolver import approach

K = TypeVar("K", bound=Hashable)
StepHook = Callable[[Any, Any, float], Iterable[DeformableState] | None]

# How far a servo's target may run ahead of a tool that is stuck; rad and m. Any more, and the
# tool would whip across the box on coming free.
_WIND_UP = Joints(0.025, 0.025, 0.004, 0.15, math.inf)
_CAUGHT = 0.01  # m from a rig's tip, at which its simulated tool is caught on something
_OPENING_FORCE = 0.3  # N; little, so that jaws opening against an obstacle do not shove the tool
_AT_REST = 0.005  # m/s
_SETTLING_SECONDS = 0.1
_LOST_SECONDS = 1.0  # for which a body lies out of reach before it is put back


class Dynamics:
    """Runs the bodies and a grasp mode, and notices which bodies have come to rest."""

    plant = Plant.DYNAMIC

    def __init__(self, bodies: Bodies, grasp: Grasp, radii: Iterable[float]) -> None:
        """`radii` say how far from each body's origin its speed is measured, in metres."""
        self._description = bodies.boxes[Side.LEFT]
        self._bodies = bodies
        self._grasp = grasp
        self._radii = list(radii)
        self._targets = dict(bodies.start_poses)
        self._has_freed_tool = False
        self._still_seconds = [0.0] * len(bodies.names)

    @property
    def jaws_relieved(self) -> bool:
        """Whether a jaw has had to slip, be held at its end stop, or be freed with its tool."""
        return self._bodies.jaws_relieved or self._has_freed_tool

    def _free_if_caught(self, side: Side, pose: Joints) -> None:
        """Bring a tool to its rig. Two arms can pass where their tools hook on each other."""
        tips = (tip_point(self._description, side, at) for at in (self._bodies.tools[side], pose))
        if math.dist(*tips) > _CAUGHT:
            self._bodies.put_tool(side, pose)
            self._targets[side], self._has_freed_tool = pose, True

    def _drive(self, drives: Mapping[Side, Drive], inputs: StepInputs) -> None:
        for side, drive in drives.items():
            if drive.resumes:
                self._free_if_caught(side, drive.pose)
        seconds = inputs.physics_steps * TIMESTEP
        most = Joints(*(rate * seconds for rate in inputs.max_rates))
        poses = {
            side: approach(
                approach(self._bodies.tools[side], target, _WIND_UP), drives[side].pose, most
            )
            for side, target in self._targets.items()
        }
        openings = {side: drive.opening for side, drive in drives.items()}
        self._grasp.before_step(poses, openings, seconds)
        for side, pose in poses.items():
            jaw = self._grasp.jaw_target(side, drives[side].pose.jaw)
            before = self._targets[side].jaw
            self._targets[side] = pose._replace(
                jaw=min(max(jaw, before - most.jaw), before + most.jaw)
            )
            self._bodies.limit_jaws(side, grip_force(openings[side]), _OPENING_FORCE)
        self._bodies.step(self._targets, inputs.physics_steps)
        self._grasp.after_step(seconds)

    def _time_rest(self, body: int, supports: set[Part], seconds: float) -> None:
        propped = self._bodies.is_asleep(body) or any(not part.side for part in supports)
        slow = self._bodies.speed(body, self._radii[body]) <= _AT_REST
        still = self._grasp.is_free(body) and propped and slow
        self._still_seconds[body] = self._still_seconds[body] + seconds if still else 0.0

    def _is_at_rest(self, body: int) -> bool:
        return self._still_seconds[body] >= _SETTLING_SECONDS

    def _obstacle(self, part: Part) -> tuple[Obstacle, int] | None:
        """Return what `Scene.contacts` calls a part, if it lists it."""
        if part.body != NO_INDEX:
            return None
        return (Obstacle.TOOL if part.side else Obstacle.BOARD), NO_INDEX

    def _contacts(self) -> tuple[Contact, ...]:
        pressed = (
            ((point.part.side, *obstacle), point)
            for point in self._bodies.points
            if point.part.side and (obstacle := self._obstacle(point.other))
        )
        return tuple(
            Contact(tool=side, other=other, index=index, position=centre, force=force)
            for (side, other, index), centre, force in _summed(pressed)
        )


class RigidBodies(Dynamics):
    """The mechanics of any model. A body that comes to rest out of reach goes back to its start."""

    def __init__(self, bodies: Bodies, grasp: Grasp, hook: StepHook) -> None:
        """`hook` is `Exercise.step`."""
        super().__init__(bodies, grasp, map(bodies.radius, range(len(bodies.names))))
        self._hook = hook
        self._starts = list(bodies.poses)
        self._last_in_reach = [pose.position for pose in bodies.poses]
        self._returns = [0] * len(bodies.names)
        self._deformables: tuple[DeformableState, ...] = ()

    def step(self, drives: Mapping[Side, Drive], inputs: StepInputs) -> None:
        """Run the exercise's own mechanics, and then the physics."""
        bodies, seconds = self._bodies, inputs.physics_steps * TIMESTEP
        self._deformables = tuple(self._hook(bodies.model, bodies.data, seconds) or ())
        self._drive(drives, inputs)
        supports = bodies.supports()
        for body in range(len(bodies.names)):
            self._time_rest(body, supports[body], seconds)
            if self._is_lost(body) and self._has_room(body):
                bodies.put(body, self._starts[body])
                self._returns[body] += 1
                self._still_seconds[body] = 0.0
                self._last_in_reach[body] = self._starts[body].position

    def read(self) -> Reading:
        """Return the state."""
        bodies, grasp = self._bodies, self._grasp
        states = tuple(
            BodyState(
                name=bodies.names[body],
                position=position,
                orientation=attitude,
                holders=grasp.holders[body],
                in_reach_of=tuple(side for side in Side if grasp.in_reach[side] == body),
                at_rest=self._is_at_rest(body),
                returns=self._returns[body],
            )
            for body, (position, attitude) in enumerate(bodies.poses)
        )
        pairs = (((p.part.name, p.other.name), p) for p in bodies.points)
        touches = tuple(
            Touch(first=first, second=second, position=centre, force=force)
            for (first, second), centre, force in _summed(pairs)
            if first < second
        )
        return Reading(
            {side: ToolReading(bodies.tools[side], grasp.grip_forces[side]) for side in Side},
            self._contacts(),
            objects=ObjectStates(bodies=states, touches=touches, deformables=self._deformables),
        )

    def _is_lost(self, body: int) -> bool:
        position = self._bodies.poses[body].position
        moved = math.dist(position, self._last_in_reach[body]) > self._radii[body] / 2
        if self._still_seconds[body] < _LOST_SECONDS or not moved:
            return False
        if not is_within_reach(self._description, position):
            return True
        self._last_in_reach[body] = position
        return False

    def _has_room(self, body: int) -> bool:
        start, radius = self._starts[body].position, self._radii[body]
        return not self._bodies.has_jaws_within(start, radius) and all(
            math.dist(start, pose.position) >= radius + self._radii[other]
            for other, pose in enumerate(self._bodies.poses)
            if other != body
        )


def _summed(points: Iterable[tuple[K, ContactPoint]]) -> Iterator[tuple[K, Point, float]]:
    """Yield each key in order, with the centre and the sum of its points' forces."""
    groups: dict[Any, list[ContactPoint]] = defaultdict(list)
    for key, point in points:
        if point.force > 0:
            groups[key].append(point)
    for key, group in sorted(groups.items()):
        force = sum(point.force for point in group)
        centre = Point(*(sum(p.position[i] * p.force for p in group) / force for i in range(3)))
        yield key, centre, force
