"""The task `fls`. Rings start on the non-dominant side, and the hand on their side lifts them."""

from lapsim_ros.core.types.basics import Side
from lapsim_ros.core.types.description import Description
from lapsim_ros.core.types.scene import RingStatus, Scene
from lapsim_ros.core.types.task import Goal
from lapsim_ros.exercises.peg_transfer.task import Handoff, Journey, Task, Verdict

_LEGS = 2


class Fls(Task):
    """FLS-style peg transfer: every ring across and back, each time with a mid-air hand-off."""

    time_limit = 300.0
    starts_on_touch = True
    needs_both_hands = True
    penalises_lost_rings = True

    def __init__(self, description: Description, dominant_hand: Side) -> None:
        super().__init__(description, dominant_hand)
        self._source = dominant_hand.other
        self.start_seats = description.seats_on(self._source)
        self.total = _LEGS * len(self.start_seats)
        self._in_play = set(range(len(self.start_seats)))
        self._across: set[int] = set()
        self._legs_done = 0

    def judge(self, journey: Journey, seat: int) -> Verdict:
        """Accept a ring that crossed the board by the rules."""
        if journey.ring not in self._in_play - self._across or self.side_of(seat) is self._source:
            return Verdict.put_back()
        if foul := self._foul(journey):
            return Verdict.incorrect(foul)
        if journey.carrier is self._source:
            return Verdict.incorrect(f"Pass it to the {self._source.other} hand before placing it")
        self._across.add(journey.ring)
        self.completed += 1
        return Verdict.transfer()

    def update(self, scene: Scene) -> None:
        """Play on without lost rings, and turn round once the rest sit on the far side."""
        self._in_play -= {i for i, ring in enumerate(scene.rings) if ring.status is RingStatus.LOST}
        far_seats = self.description.seats_on(self._source.other)
        if all(i in self._across and scene.rings[i].seat in far_seats for i in self._in_play):
            self._legs_done += 1
            self._source = self._source.other
            self._across.clear()

    def is_complete(self) -> bool:
        """End after the way back, also if lost rings leave it short of the total."""
        return self._legs_done >= _LEGS

    def wanted_returns(self, scene: Scene) -> dict[int, tuple[int, ...]]:
        """Put a ring that sits on the wrong side back where the count says it is."""
        return {
            index: self._home_seats(index)
            for index in sorted(self._in_play)
            if scene.rings[index].status is RingStatus.SEATED
            and scene.rings[index].seat not in self._home_seats(index)
        }

    def goals(self, scene: Scene) -> list[Goal]:
        """Send rings across with a hand-off; after a foul, back to start again."""
        goals = []
        for index in sorted(self._in_play - self.wanted_returns(scene).keys()):
            journey = self.journeys[index]
            if index not in self._across and not self._foul(journey):
                seats = self.description.seats_on(self._source.other)
                holder = journey.carrier or self._source
                goals.append(
                    Goal(ring=index, seats=seats, pick_with=holder, place_with=self._source.other)
                )
            elif scene.rings[index].status is not RingStatus.SEATED:
                goals.append(Goal(ring=index, seats=self._home_seats(index)))
        return goals

    def prompt(self) -> str:
        """Name a foul as soon as it happens, so that no effort is wasted on that ring."""
        for index in sorted(self._in_play - self._across):
            if foul := self._foul(self.journeys[index]):
                return f"{foul}. Put it back on the {self._source}"
        source = self._source
        return f"Lift with the {source} hand, pass in mid-air, place on the {source.other}"

    def _home_seats(self, ring: int) -> tuple[int, ...]:
        side = self._source.other if ring in self._across else self._source
        return self.description.seats_on(side)

    def _foul(self, journey: Journey) -> str:
        receiver = self._source.other
        if journey.picked_by is None:
            return ""
        if self.side_of(journey.origin) is receiver:
            return f"This ring has to start from the {self._source}"
        if journey.picked_by is receiver:
            return f"Lift the ring with the {self._source} hand"
        if journey.changed_hands_unheld:
            return "A dropped ring must be picked up by the hand that dropped it"
        if journey.carrier is receiver and Handoff(receiver, True) not in journey.handoffs:
            return "Pass the ring in mid-air, clear of the board and pegs"
        return ""
