"""The task `beginner`, in which placed rings come back to the left."""

from lapsim_ros.core.types.basics import Side
from lapsim_ros.core.types.description import Description
from lapsim_ros.core.types.scene import Scene
from lapsim_ros.core.types.task import Goal
from lapsim_ros.exercises.peg_transfer.task import Journey, Task, Verdict


class Beginner(Task):
    """Peg transfer: move any ring to any peg on the right, as often as you can in two minutes."""

    time_limit = 120.0

    def __init__(self, description: Description, dominant_hand: Side) -> None:
        super().__init__(description, dominant_hand)
        self.total = 0
        self._targets = description.seats_on(Side.RIGHT)

    def judge(self, journey: Journey, seat: int) -> Verdict:
        """Count each trip from left to right, but not a placed ring lifted and put down again."""
        if seat in self._targets and journey.origin not in self._targets:
            self.completed += 1
            return Verdict.transfer()
        return Verdict.put_back()

    def wanted_returns(self, scene: Scene) -> dict[int, tuple[int, ...]]:
        """Recycle the placed rings, as well as the lost ones."""
        placed = [index for index, ring in enumerate(scene.rings) if ring.seat in self._targets]
        return super().wanted_returns(scene) | dict.fromkeys(placed, self.start_seats)

    def goals(self, scene: Scene) -> list[Goal]:
        """Send every ring that is not on the right there."""
        return [
            Goal(ring=index, seats=self._targets)
            for index, ring in enumerate(scene.rings)
            if ring.seat not in self._targets
        ]

    def prompt(self) -> str:
        """Say the one rule."""
        return "Move any ring to any peg on the right"
