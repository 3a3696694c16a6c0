"""The physical grasp modes of peg transfer, and what each ring is doing in them."""

import math
from collections.abc import Mapping, Sequence

from lapsim_ros.core.geometry import rotation
from lapsim_ros.core.geometry.fit import is_playable
from lapsim_ros.core.types.basics import NO_INDEX, Quaternion, Side
from lapsim_ros.core.types.scene import Obstacle, RingState, RingStatus
from lapsim_ros.exercises.peg_transfer.assisted import AssistedRingGrasp
from lapsim_ros.exercises.peg_transfer.friction import FrictionRingGrasp
from lapsim_ros.exercises.peg_transfer.mechanics import ReturnRequests, load_of
from lapsim_ros.exercises.peg_transfer.model import resting_point
from lapsim_ros.exercises.peg_transfer.places import Places, across
from lapsim_ros.sim.bodies import Bodies, Part, Pose
from lapsim_ros.sim.dynamics import Dynamics
from lapsim_ros.sim.inputs import TIMESTEP, StepInputs
from lapsim_ros.sim.mechanics import Drive, Reading, Start, ToolReading

_TOO_STEEP = 0.1  # cosine of the tilt of a ring on its edge


class RingDynamics(Dynamics):
    """Simulates rings as rigid bodies, and reports them as `Scene.rings`."""

    _grasp: AssistedRingGrasp | FrictionRingGrasp

    def __init__(self, start: Start, seats: Sequence[int]) -> None:
        bodies, description = Bodies(start), start.boxes[Side.LEFT]
        grasp = AssistedRingGrasp if description.grasp == "assisted" else FrictionRingGrasp
        super().__init__(bodies, grasp(bodies), [description.ring_radius] * len(seats))
        self._places = Places(description)
        self._rings = [self._seated(index, seat) for index, seat in enumerate(seats)]
        self._requests = ReturnRequests(description, len(seats), self._return_ring)

    def step(self, drives: Mapping[Side, Drive], inputs: StepInputs) -> None:
        """Return the rings that are asked for, and run the physics."""
        self._requests.obey(inputs.directive, lambda ring: self._rings[ring].holders)
        self._drive(drives, inputs)
        self._update_rings(inputs.physics_steps * TIMESTEP)

    def read(self) -> Reading:
        """Return the state."""
        tools = {
            side: ToolReading(
                pose,
                self._grasp.grip_forces[side],
                self._grasp.in_reach[side],
                load_of(self._description, side, pose, self._rings),
            )
            for side, pose in self._bodies.tools.items()
        }
        return Reading(tools, self._contacts(), self._requests.numbered(self._rings))

    def _obstacle(self, part: Part) -> tuple[Obstacle, int] | None:
        kind, _, number = part.name.partition("_")
        return (Obstacle(kind), int(number)) if number else super()._obstacle(part)

    def _return_ring(self, ring: int, seat: int) -> bool:
        """Put a ring on a seat, unless it would overlap another ring or a tool's jaws."""
        description, point = self._description, resting_point(self._description, seat)
        outer = description.ring_radius + description.ring_tube_radius
        others = (pose.position for i, pose in enumerate(self._bodies.poses) if i != ring)
        if (
            not self._grasp.is_free(ring)
            or any(math.dist(point, other) < 2 * outer for other in others)
            or self._bodies.has_jaws_within(point, outer)
        ):
            return False
        self._bodies.put(ring, Pose(point, Quaternion()))
        self._rings[ring] = self._seated(ring, seat)
        return True

    def _seated(self, ring: int, seat: int) -> RingState:
        position, attitude = self._bodies.poses[ring]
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
        for ring, (position, attitude) in enumerate(bodies.poses):
            before, holders = self._rings[ring], self._grasp.holders[ring]
            asleep = bodies.is_asleep(ring)
            if asleep and position == before.position and before.seat != NO_INDEX:
                continue
            self._time_rest(ring, leans_on[ring], seconds)
            on_board = any(not part.side and part.body == NO_INDEX for part in leans_on[ring])
            status, seat = (RingStatus.HELD, NO_INDEX) if holders else self._status(ring)
            self._rings[ring] = RingState(
                position=position,
                orientation=attitude,
                status=status,
                holders=holders,
                seat=seat,
                seat_below=self._grasp.seat_below(ring) if holders else NO_INDEX,
                supported=asleep or on_board,
            )

    def _status(self, ring: int) -> tuple[RingStatus, int]:
        """Return the status and seat of a ring that nobody holds."""
        before, peg = self._rings[ring], self._peg_through(ring)
        if before.status is RingStatus.SEATED and peg == before.seat:
            return before.status, peg  # nudged, but still on its peg
        if not self._is_at_rest(ring):
            return RingStatus.MOVING, NO_INDEX
        if peg != NO_INDEX and all(other.seat != peg for other in self._rings):
            return RingStatus.SEATED, peg
        playable = is_playable(self._description, self._bodies.poses[ring].position)
        return (RingStatus.LOOSE if playable else RingStatus.LOST), NO_INDEX

    def _peg_through(self, ring: int) -> int:
        """Return the peg that passes through a ring's hole, if any."""
        description, (centre, attitude) = self._description, self._bodies.poses[ring]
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
