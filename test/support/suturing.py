"""Play the exercises with a needle, as their demonstrator does or with a fault of choice."""

import numpy as np

from lapsim_ros.core.types.task import EventKind
from support.playing import Player


class Sewer(Player):
    def __init__(self, task, seed=1, **options):
        super().__init__(task, seed, **options)
        self.prompts = []

    @property
    def done(self):
        return self.seen.status.totals.objects_completed

    @property
    def penalties(self):
        return [event.text for event in self.events if event.kind is EventKind.PENALTY]

    def demonstrate(self, until=lambda: False, seconds=120):
        for _ in range(round(seconds / self.trainer.period)):
            if self.seen.done or until():
                break
            self.seen = self.trainer.step(self.trainer.demonstrate())
            self.events += self.seen.events
            if self.seen.status.prompt not in self.prompts[-1:]:
                self.prompts.append(self.seen.status.prompt)
        for side in self.places:
            tool = self.seen.scene.tool(side)
            self.places[side], self.rolls[side] = tool.contact, tool.measured.roll
            self.jaws[side] = tool.command.jaw
        return self

    def shift(self, side, millimetres, seconds=1.0):
        start, steps = np.array(self.places[side]), round(seconds / self.trainer.period)
        for share in np.linspace(0, 1, steps + 1)[1:]:
            self.go(side, start + share * np.array(millimetres) / 1000, seconds=self.trainer.period)


def nearest_strands(points):
    """The least distance between parts of a thread that are not neighbours, in metres."""
    fine = np.vstack([(points[:-1] + share * np.diff(points, axis=0)) for share in (0.25, 0.75)])
    links = np.tile(np.arange(len(points) - 1), 2)
    squares = np.sum(fine**2, axis=1)
    gaps = squares[:, None] + squares - 2 * fine @ fine.T
    return float(np.sqrt(gaps[np.abs(links[:, None] - links) > 2].min()))
