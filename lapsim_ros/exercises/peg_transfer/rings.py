"""Follow each ring from scene to scene, and tell what happened to it."""

from collections.abc import Iterator

from lapsim_ros.core.types.basics import NO_INDEX, Side
from lapsim_ros.core.types.scene import RingState, RingStatus, Scene
from lapsim_ros.core.types.task import EventKind
from lapsim_ros.exercises.event import Event
from lapsim_ros.exercises.peg_transfer.mid_air import is_in_mid_air
from lapsim_ros.exercises.peg_transfer.task import Handoff, Journey, Task


class RingWatch:
    """One ring's grasps, hand-offs, drops and placements, with the task's verdicts."""

    def __init__(self, task: Task, ring: int) -> None:
        self.passed_by_old_rule = False  # a hand-off that only contact would have called mid-air
        self._task = task
        self._ring = ring
        self._holders: tuple[Side, ...] = ()
        self._taken_in_mid_air: dict[Side, bool] = {}
        self._rest = RingStatus.SEATED  # its last status other than MOVING
        self._last_return = 0
        self._penalised = False
        self._set_out_from(task.start_seats[ring])

    def observe(self, scene: Scene) -> Iterator[Event]:
        """Yield what has happened since the last scene."""
        state = scene.rings[self._ring]
        if state.holders != self._holders:
            yield from self._change_holders(scene)
        if state.last_return != self._last_return:
            self._last_return = state.last_return
            seat = next(
                (r.seat for r in scene.directive.ring_returns if r.number == state.last_return),
                state.seat,
            )
            self._set_out_from(seat)
            yield Event(EventKind.RING_RETURNED, ring=self._ring, seat=seat)
        elif state.status not in (self._rest, RingStatus.MOVING):
            yield from self._come_to_rest(state)
            self._rest = state.status

    def _set_out_from(self, seat: int) -> None:
        self._journey = self._task.journeys[self._ring] = Journey(self._ring, origin=seat)
        self._rest = RingStatus.SEATED

    def _change_holders(self, scene: Scene) -> Iterator[Event]:
        state, journey, before = scene.rings[self._ring], self._journey, self._holders
        in_mid_air = bool(state.holders) and is_in_mid_air(
            self._task.description, scene, self._ring
        )
        self._holders = state.holders
        for side in state.holders:
            if side not in before:
                self._taken_in_mid_air[side] = in_mid_air
                seat = journey.origin if self._rest is RingStatus.SEATED else NO_INDEX
                yield Event(EventKind.GRASP, side, self._ring, seat)
        for side in before:
            if side not in state.holders:
                yield Event(EventKind.RELEASE, side, self._ring)
        if not state.holders or journey.carrier in state.holders:
            return
        taker = state.holders[0]
        if journey.carrier is None:
            journey.picked_by = taker
        elif before:
            in_mid_air &= self._taken_in_mid_air[taker]
            self.passed_by_old_rule |= not (in_mid_air or state.supported)
            journey.handoffs += (Handoff(taker, in_mid_air),)
            yield Event(EventKind.HANDOFF, taker, self._ring)
        else:
            journey.changed_hands_unheld = True
        journey.carrier = taker

    def _come_to_rest(self, state: RingState) -> Iterator[Event]:
        carrier = self._journey.carrier or ""
        if state.status is RingStatus.SEATED:
            if carrier:
                kind, reason = self._task.judge(self._journey, state.seat)
                yield Event(kind, carrier, self._ring, state.seat, reason)
            self._set_out_from(state.seat)
        elif state.status is not RingStatus.HELD:
            if self._rest in (RingStatus.HELD, RingStatus.SEATED):
                text = "Ring dropped" if carrier else "Ring knocked off its peg"
                yield Event(EventKind.DROP, carrier, self._ring, text=text)
            if state.status is RingStatus.LOST:
                yield from self._lose(carrier)

    def _lose(self, carrier: str) -> Iterator[Event]:
        yield Event(EventKind.RING_LOST, carrier, self._ring, text="Ring out of reach")
        if self._task.penalises_lost_rings and not self._penalised:
            self._penalised = True
            text = "Penalty: the ring is lost. Go on without it"
            yield Event(EventKind.PENALTY, carrier, self._ring, text=text)
