"""Play an exercise through `Trainer`, with perfect knowledge."""

from lapsim_ros import api


class Player:
    def __init__(self, task, seed=0, **options):
        self.trainer = api.Trainer(task, **options)
        self.seen = self.trainer.reset(seed)
        self.events = []
        self.places = {side: self.seen.scene.tool(side).contact for side in api.Side}
        self.jaws = dict.fromkeys(api.Side, 0.7)
        self.rolls = dict.fromkeys(api.Side, 0.0)

    @property
    def exercise(self):
        return self.trainer._referee._scorer.exercise

    @property
    def metrics(self):
        return {metric.name: metric.value for metric in self.seen.metrics}

    def body(self, name):
        return api.Snapshot(self.seen.scene, self.seen.objects).body(name)

    def kinds(self):
        return [event.kind for event in self.events]

    def go(self, side, place=None, jaw=None, seconds=0.7, up=0.0, roll=None):
        if place is not None:
            self.places[side] = api.Point(place[0], place[1], place[2] + up)
        if jaw is not None:
            self.jaws[side] = jaw
        if roll is not None:
            self.rolls[side] = roll
        box, roll = self.trainer.description, self.rolls[side]
        command = api.command_for(box, side, self.places[side], jaw=self.jaws[side], roll=roll)
        for _ in range(round(seconds / self.trainer.period)):
            self.seen = self.trainer.step({side: command})
            self.events += self.seen.events

    def pick(self, side, name):
        place = self.body(name).position
        self.go(side, place, jaw=0.7, up=0.025)
        self.go(side, place, up=0.006)
        self.go(side, jaw=0.0, seconds=0.3)
        self.go(side, place, up=0.025)
