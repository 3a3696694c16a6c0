"""A scripted world whose simulated scenes go to a real referee, and which obeys its directive."""

from dataclasses import replace

from lapsim_ros.core.geometry.kinematics import along
from lapsim_ros.core.types.basics import Point
from lapsim_ros.core.types.directive import Directive
from lapsim_ros.core.types.objects import Snapshot
from lapsim_ros.exercises.catalogue import find_exercise
from lapsim_ros.referee.referee import Referee
from lapsim_ros.referee.settings import RefereeSettings
from support.scripted_world import LEFT, RIGHT, ScriptedWorld, moved


class Refereed(ScriptedWorld):
    def __init__(self, task, grasp):
        self.referee = None
        super().__init__(grasp)
        settings = RefereeSettings(task=task, wait_for_calibration=False)
        before = replace(self.scene, directive=Directive())
        self.referee = Referee(settings, find_exercise(task), self.world.setup, before)
        self.wait(0.1)

    def step(self, physics_steps=16):
        if self.referee:
            self.directive = self.referee.directive()
        scene = super().step(physics_steps)
        if self.referee:
            self.referee.observe(Snapshot(scene))
        return scene

    def events(self, kind):
        return [event for event in self.referee.news if getattr(event, "kind", None) is kind]


def pass_and_place(scripted, ring, lift):
    """Raise a ring by millimetres with the left tool, take it with the right, and seat it."""
    start = scripted.ring(ring).position
    scripted.jaw(LEFT, 0.4)
    scripted.aim(LEFT, moved(start, x=-5, z=22), seconds=0.5)
    scripted.aim(LEFT, moved(start, x=-5, z=5.5), seconds=0.3)
    scripted.jaw(LEFT, 0.0)
    scripted.shift(LEFT, along(moved(start, z=lift), scripted.ring(ring).position, -1.0), 0.3)
    scripted.wait(0.2)
    here = scripted.ring(ring).position
    scripted.jaw(RIGHT, 0.4)
    scripted.aim(RIGHT, moved(here, x=12, z=18), seconds=0.5)
    scripted.aim(RIGHT, moved(here, x=6, z=6), seconds=0.3)
    scripted.jaw(RIGHT, 0.0)
    scripted.jaw(LEFT, 0.8)
    scripted.shift(LEFT, Point(-0.008, 0.0, 0.012), 0.2)
    scripted.shift(RIGHT, Point(0.0, 0.0, 0.015), 0.2)
    for height in (18, 10):
        scripted.bring(RIGHT, ring, moved(scripted.description.seats[6 + ring], z=height))
    scripted.jaw(RIGHT, 0.8)
    scripted.wait(0.5)
