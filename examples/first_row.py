"""A task of your own: `lapsim demo --task examples/first_row.py`."""

from lapsim_ros.api import Goal, Journey, Scene, Side, Task, Verdict

RINGS = (0, 1)


class FirstRow(Task):
    """Move the two nearest rings to any pegs on the right, within a minute."""

    time_limit = 60.0

    def judge(self, journey: Journey, seat: int) -> Verdict:
        """Accept those two rings, and say why another does not count."""
        if self.side_of(seat) is Side.LEFT:
            return Verdict.put_back()
        return Verdict.transfer() if journey.ring in RINGS else Verdict.incorrect("Wrong ring")

    def update(self, scene: Scene) -> None:
        """Keep the count; the task is complete when it reaches the total."""
        self.total = len(RINGS)
        self.completed = self.total - len(self.goals(scene))

    def goals(self, scene: Scene) -> list[Goal]:
        """List the rings that are still to move."""
        seats = self.description.seats_on(Side.RIGHT)
        return [Goal(ring=r, seats=seats) for r in RINGS if scene.rings[r].seat not in seats]

    def prompt(self) -> str:
        """Tell the operator."""
        return "Move the two nearest rings to the right"
