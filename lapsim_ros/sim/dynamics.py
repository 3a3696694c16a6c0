"""The physical grasp modes: servos drive the tools, and rings are rigid bodies."""

import math
from collections import defaultdict
from collections.abc import Mapping, Sequence

from lapsim_ros.core.geometry import rotation
from lapsim_ros.core.geometry.kinematics import tool_points
from lapsim_ros.core.types.basics import NO_INDEX, Joints, Point, Side
from lapsim_ros.core.types.description import Description
from lapsim_ros.core.types.scene import Contact, Obstacle, Plant, RingState, RingStatus
from lapsim_ros.exercises.peg_transfer.places import Places, across
from lapsim_ros.sim.bodies import Bodies, Touch
from lapsim_ros.sim.grasp import Grasp, grip_force
from lapsim_ros.sim.inputs import TIMESTEP
from lapsim_ros.sim.mechanics import Drive, Poses, Reading, ToolReading
from lapsim_ros.sim.physics_model import resting_point
from lapsim_ros.sim.resolver import approach

# How far a servo's target may run ahead of a tool that is stuck; rad and m. Any more, and the
# tool would whip across the box on coming free.
_WIND_UP = Joints(0.025, 0.025, 0.004, 0.15, math.inf)
_OPENING_FORCE = 0.3  # N; little, so that jaws opening against a peg do not shove the tool
_AT_REST = 0.005  # m/s
_SETTLING_SECONDS = 0.1
_TOO_STEEP = 0.1  # cosine of the tilt of a ring on its edge


class DynamicMechanics:
    """Runs the bodies and a grasp mode, and says what each ring is doing."""

    plant = Plant.DYNAMIC

    def __init__(
        self,
        description: Description,
        grasp: type[Grasp],
        poses: Poses,
        seats: Sequence[int],
        *,
        relieve_jaws: bool,
    ) -> None:
        self._description = description
        self._places = Places(description)
        self._bodies = Bodies(description, poses, seats, relieve_jaws=relieve_jaws)
        self._grasp = grasp(description, self._bodies)
        self._targets = dict(poses)
        self._still_seconds = [0.0] * len(seats)
        self._rings = [self._seated(index, seat) for index, seat in enumerate(seats)]

    @property
    def jaws_relieved(self) -> bool:
        """Whether a jaw has had to slip, or to be held at its end stop."""
        return self._bodies.jaws_relieved

    def return_ring(self, ring: int, seat: int) -> bool:
        """Put a ring on a seat, unless it would overlap another ring or a tool's jaws."""
        description, point = self._description, resting_point(self._description, seat)
        outer = description.ring_radius + description.ring_tube_radius
        others = (pose.position for i, pose in enumerate(self._bodies.rings) if i != ring)
        jaws = (
            place
            for side, pose in self._bodies.tools.items()
            for points in [tool_points(description, side, pose)]
            for place in (points.contact, *points.jaw_ends)
        )
        if (
            self._grasp.is_guided(ring)
            or any(math.dist(point, other) < 2 * outer for other in others)
            or any(math.dist(point, place) < outer + description.jaw_radius for place in jaws)
        ):
            return False
        self._bodies.put(ring, point)
        self._rings[ring] = self._seated(ring, seat)
        return True

    def advance(self, drives: Mapping[Side, Drive], max_rates: Joints, physics_steps: int) -> None:
        """Run the physics."""
        seconds = physics_steps * TIMESTEP
        most = Joints(*(rate * seconds for rate in max_rates))
        poses = {
            side: approach(
                approach(self._bodies.tools[side], target, _WIND_UP), drives[side].pose, most
            )
            for side, target in self._targets.items()
        }
        openings = {side: drive.opening for side, drive in drives.items()}
        self._grasp.before_step(poses, openings, seconds)
        for side, pose in poses.items():
            jaw, before = (
                self._grasp.jaw_target(side, drives[side].pose.jaw),
                self._targets[side].jaw,
            )
            self._targets[side] = pose._replace(
                jaw=min(max(jaw, before - most.jaw), before + most.jaw)
            )
            self._bodies.limit_jaws(side, grip_force(openings[side]), _OPENING_FORCE)
        self._bodies.step(self._targets, physics_steps)
        self._grasp.after_step(seconds)
        self._update_rings(seconds)

    def read(self) -> Reading:
        """Return the state."""
        tools = {
            side: ToolReading(pose, self._grasp.grip_forces[side], self._grasp.in_reach[side])
            for side, pose in self._bodies.tools.items()
        }
        return Reading(tools, tuple(self._rings), _tool_contacts(self._bodies.touches))

    def _seated(self, ring: int, seat: int) -> RingState:
        position, attitude = self._bodies.rings[ring]
        return RingState(
            position=position,
            orientation=attitude,
            status=RingStatus.SEATED,
            seat=seat,
            supported=True,
        )

    def _update_rings(self, seconds: float) -> None:
        bodies = self._bodies
        leans_on = bodies.supports()
        for ring, (position, attitude) in enumerate(bodies.rings):
            before, holders = self._rings[ring], self._grasp.holders[ring]
            asleep = bodies.is_asleep(ring)
            if asleep and position == before.position and before.seat != NO_INDEX:
                continue
            propped = asleep or bool(leans_on[ring] - {Obstacle.TOOL})
            free = not holders and not self._grasp.is_guided(ring)
            still = free and propped and bodies.speed(ring) <= _AT_REST
            self._still_seconds[ring] = self._still_seconds[ring] + seconds if still else 0.0
            status, seat = (RingStatus.HELD, NO_INDEX) if holders else self._status(ring)
            self._rings[ring] = RingState(
                position=position,
                orientation=attitude,
                status=status,
                holders=holders,
                seat=seat,
                seat_below=self._grasp.seat_below(ring) if holders else NO_INDEX,
                supported=asleep or bool(leans_on[ring] & {Obstacle.BOARD, Obstacle.PEG}),
            )

    def _status(self, ring: int) -> tuple[RingStatus, int]:
        """Return the status and seat of a ring that nobody holds."""
        before, peg = self._rings[ring], self._peg_through(ring)
        if before.status is RingStatus.SEATED and peg == before.seat:
            return before.status, peg  # nudged, but still on its peg
        if self._still_seconds[ring] < _SETTLING_SECONDS:
            return RingStatus.MOVING, NO_INDEX
        if peg != NO_INDEX and all(other.seat != peg for other in self._rings):
            return RingStatus.SEATED, peg
        playable = self._places.is_playable(self._bodies.rings[ring].position)
        return (RingStatus.LOOSE if playable else RingStatus.LOST), NO_INDEX

    def _peg_through(self, ring: int) -> int:
        """Return the peg that passes through a ring's hole, if any."""
        description, (centre, attitude) = self._description, self._bodies.rings[ring]
        peg = self._places.nearest_seat(centre)
        foot, axis = description.seats[peg], rotation.upward_axis(attitude)
        if axis.z < _TOO_STEEP:
            return NO_INDEX
        rise = -(axis.x * (foot.x - centre.x) + axis.y * (foot.y - centre.y)) / axis.z
        inside = math.hypot(across(centre, foot), rise) < description.ring_radius
        height = centre.z + rise - description.board_top.z
        return (
            peg if inside and height < description.peg_height - description.peg_radius else NO_INDEX
        )


def _tool_contacts(touches: Sequence[Touch]) -> tuple[Contact, ...]:
    """Sum the points at which each tool presses on each thing."""
    groups: dict[tuple[Side, Obstacle, int], list[Touch]] = defaultdict(list)
    for touch in touches:
        if touch.part.side and touch.force > 0:
            groups[touch.part.side, touch.other.kind, touch.other.number].append(touch)
    contacts = []
    for (side, other, index), points in sorted(groups.items()):
        force = sum(point.force for point in points)
        centre = Point(*(sum(p.position[i] * p.force for p in points) / force for i in range(3)))
        contacts.append(Contact(tool=side, other=other, index=index, position=centre, force=force))
    return tuple(contacts)
