"""Grasp mode `snap`: the reference's rules. Tools are where they are told, and nothing falls."""

import math
from collections.abc import Mapping, Sequence
from dataclasses import dataclass

from lapsim_ros.core.geometry.fit import is_playable
from lapsim_ros.core.geometry.kinematics import along, contact_point
from lapsim_ros.core.types.basics import NO_INDEX, Joints, Point, Quaternion, Side
from lapsim_ros.core.types.description import Description
from lapsim_ros.core.types.scene import JAW_CLOSED, JAW_OPEN, Plant, RingState, RingStatus
from lapsim_ros.exercises.peg_transfer.mechanics import ReturnRequests, load_of
from lapsim_ros.exercises.peg_transfer.places import CAPTURE_RADIUS, RESTING_GAP, Places, across
from lapsim_ros.sim.inputs import StepInputs
from lapsim_ros.sim.mechanics import Drive, Poses, Reading, ToolReading

_CLEAR_OF_SEATS = 0.008  # m between a dropped ring and any peg
_CLEAR_OF_RINGS = 0.014  # m between it and any other ring
_NO_OFFSET = Point(0.0, 0.0, 0.0)
_DIRECTIONS = ((-1, 0), (1, 0), (0, -1), (0, 1), (-1, -1), (-1, 1), (1, -1), (1, 1))
_SETTLING_OFFSETS = (
    (0.0, 0.0),
    *((x * radius, y * radius) for radius in (0.012, 0.024, 0.036) for x, y in _DIRECTIONS),
)


@dataclass(eq=False)
class _Ring:
    position: Point
    seat: int
    owner: Side | None = None
    receiver: Side | None = None  # closed on it, and waiting for the owner to let go
    offset: Point = _NO_OFFSET  # from the owner's contact point


class SnapMechanics:
    """Closing the jaws near a ring takes it; opening them seats it or lays it on the board."""

    plant = Plant.KINEMATIC
    jaws_relieved = False

    def __init__(self, description: Description, poses: Poses, seats: Sequence[int]) -> None:
        self._description = description
        self._places = Places(description)
        self._rings = [_Ring(description.seats[seat], seat) for seat in seats]
        self._poses: dict[Side, Joints] = {}
        self._contacts: dict[Side, Point] = {}
        self._openings: dict[Side, float] = {}
        self._requests = ReturnRequests(description, len(seats), self._return_ring)
        self._move_tools(poses)

    def step(self, drives: Mapping[Side, Drive], inputs: StepInputs) -> None:
        """Move the tools, then carry, release, capture, hand over and settle, in that order."""
        self._requests.obey(inputs.directive, lambda ring: self._rings[ring].owner)
        were_open = [side for side in Side if not self._is_closed(side)]
        self._move_tools({side: drive.pose for side, drive in drives.items()})
        closing = [side for side in were_open if self._is_closed(side)]
        released = self._carry()
        self._capture(closing)
        self._hand_over(closing, released)
        for ring in released:
            if not ring.owner:
                self._settle(ring)

    def read(self) -> Reading:
        """Return the state."""
        rings = self._requests.numbered([self._state(ring) for ring in self._rings])
        tools = {
            side: ToolReading(
                pose,
                ring_in_reach=self._ring_in_reach(side),
                load=load_of(self._description, side, pose, rings),
            )
            for side, pose in self._poses.items()
        }
        return Reading(tools, rings=rings)

    def _return_ring(self, ring: int, seat: int) -> bool:
        """Put a ring on a seat, unless another lies there."""
        returned = self._rings[ring]
        if not self._places.is_free(seat, self._lying(returned)):
            return False
        returned.position, returned.seat = self._description.seats[seat], seat
        return True

    def _move_tools(self, poses: Poses) -> None:
        for side, pose in poses.items():
            self._poses[side] = pose
            self._contacts[side] = contact_point(self._description, side, pose)
            self._openings[side] = self._description.to_fractions(pose).jaw

    def _carry(self) -> list[_Ring]:
        """Move held rings with their tools, and return those that are let go."""
        released = []
        for ring in self._rings:
            if ring.owner:
                ring.position = along(self._contacts[ring.owner], ring.offset, 1.0)
                if self._openings[ring.owner] >= JAW_OPEN:
                    ring.owner = None
                    released.append(ring)
        return released

    def _capture(self, closing: list[Side]) -> None:
        claims = sorted(
            (self._distance(side, ring), index, side)
            for side in closing
            for index, ring in enumerate(self._rings)
        )
        for distance, index, side in claims:
            ring = self._rings[index]
            if distance <= CAPTURE_RADIUS and not ring.owner and self._is_empty(side):
                self._give(ring, side)

    def _hand_over(self, closing: list[Side], released: list[_Ring]) -> None:
        for ring in self._rings:
            if ring.owner and ring.owner.other in closing:
                ring.receiver = ring.owner.other
            if not (side := ring.receiver):
                continue
            near = self._distance(side, ring) <= CAPTURE_RADIUS
            if not (near and self._is_closed(side) and self._is_empty(side)):
                ring.receiver = None
            elif ring in released and not ring.owner:
                self._give(ring, side)

    def _give(self, ring: _Ring, side: Side) -> None:
        ring.owner, ring.receiver, ring.seat = side, None, NO_INDEX
        ring.offset = along(ring.position, self._contacts[side], -1.0)

    def _settle(self, ring: _Ring) -> None:
        seats, others = self._description.seats, self._lying(ring)
        ring.seat = self._places.seat_for(ring.position, others)
        if ring.seat != NO_INDEX:
            ring.position = seats[ring.seat]
            return
        x, y, _ = ring.position
        spots = [Point(x + dx, y + dy, seats[0].z) for dx, dy in _SETTLING_OFFSETS]
        clear = (
            spot
            for spot in spots
            if all(across(spot, seat) >= _CLEAR_OF_SEATS for seat in seats)
            and all(across(spot, other) >= _CLEAR_OF_RINGS for other in others)
            and is_playable(self._description, spot)
        )
        ring.position = next(clear, spots[0])

    def _ring_in_reach(self, side: Side) -> int:
        if not self._is_empty(side):
            return NO_INDEX
        closed = self._is_closed(side)
        within = [
            (ring.owner is not None, distance, index)
            for index, ring in enumerate(self._rings)
            if (distance := self._distance(side, ring)) <= CAPTURE_RADIUS
            and (not closed or ring.receiver is side)
        ]
        return min(within)[-1] if within else NO_INDEX

    def _state(self, ring: _Ring) -> RingState:
        position = ring.position
        if ring.owner:
            return RingState(
                position=position,
                orientation=Quaternion(),
                status=RingStatus.HELD,
                holders=(ring.owner,),
                seat_below=self._places.seat_for(position, self._lying(ring)),
                supported=self._is_supported(position),
            )
        status = RingStatus.SEATED
        if ring.seat == NO_INDEX:
            playable = is_playable(self._description, position)
            status = RingStatus.LOOSE if playable else RingStatus.LOST
        return RingState(
            position=position,
            orientation=Quaternion(),
            status=status,
            seat=ring.seat,
            supported=True,
        )

    def _is_supported(self, position: Point) -> bool:
        """Tell whether a held ring lies on the board or has not cleared a peg."""
        description = self._description
        height = position.z - description.ring_tube_radius - description.board_top.z
        peg = description.seats[self._places.nearest_seat(position)]
        overlap = description.ring_radius + description.ring_tube_radius + description.peg_radius
        over_peg = across(position, peg) < overlap
        return height <= (description.peg_height if over_peg else RESTING_GAP)

    def _lying(self, but: _Ring) -> list[Point]:
        return [ring.position for ring in self._rings if ring is not but and not ring.owner]

    def _distance(self, side: Side, ring: _Ring) -> float:
        return math.dist(self._contacts[side], ring.position)

    def _is_closed(self, side: Side) -> bool:
        return self._openings[side] <= JAW_CLOSED

    def _is_empty(self, side: Side) -> bool:
        return all(ring.owner is not side for ring in self._rings)
