"""The task `structured`, which is complete once every ring is on its own peg at the same time."""

from lapsim_ros.core.types.basics import Side
from lapsim_ros.core.types.scene import Scene
from lapsim_ros.core.types.task import Goal
from lapsim_ros.exercises.peg_transfer.task import Journey, Task, Verdict


class Structured(Task):
    """Peg transfer: move each ring to its matching peg, with either hand and no time limit."""

    def judge(self, journey: Journey, seat: int) -> Verdict:
        """Accept only the ring's own peg."""
        if seat == self._target(journey.ring):
            return Verdict.transfer()
        if self.side_of(seat) is Side.RIGHT:
            return Verdict.incorrect("That is another ring's peg")
        return Verdict.put_back()

    def update(self, scene: Scene) -> None:
        """Count the rings in place now: one that is lifted again stops counting."""
        self.completed = self.total - len(self._misplaced(scene))

    def goals(self, scene: Scene) -> list[Goal]:
        """Send each ring to its own peg."""
        return [Goal(ring=ring, seats=(self._target(ring),)) for ring in self._misplaced(scene)]

    def prompt(self) -> str:
        """Say the one rule."""
        return "Move each ring to its matching peg on the right"

    def _target(self, ring: int) -> int:
        return self.description.seats_on(Side.RIGHT)[ring]

    def _misplaced(self, scene: Scene) -> list[int]:
        return [index for index, ring in enumerate(scene.rings) if ring.seat != self._target(index)]
