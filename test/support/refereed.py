"""A puppet whose simulated scenes go to a real referee, and which obeys its directive."""

from dataclasses import replace

from lapsim_ros.core.geometry.kinematics import along
from lapsim_ros.core.types.basics import Point
from lapsim_ros.core.types.directive import Directive
from lapsim_ros.referee.referee import Referee
from lapsim_ros.referee.settings import RefereeSettings
from support.puppet import LEFT, RIGHT, Puppet, moved


class Refereed(Puppet):
    def __init__(self, task, grasp):
        self.referee = None
        super().__init__(grasp)
        settings = RefereeSettings(task=task, wait_for_calibration=False)
        before = replace(self.scene, directive=Directive())
        self.referee = Referee(settings, self.description, before)
        self.wait(0.1)

    def step(self, physics_steps=16):
        if self.referee:
            self.directive = self.referee.directive()
        scene = super().step(physics_steps)
        if self.referee:
            self.referee.on_scene(scene)
        return scene

    def events(self, kind):
        return [event for event in self.referee.news if getattr(event, "kind", None) is kind]


def pass_and_place(puppet, ring, lift):
    """Raise a ring by millimetres with the left tool, take it with the right, and seat it."""
    start = puppet.ring(ring).position
    puppet.jaw(LEFT, 0.4)
    puppet.aim(LEFT, moved(start, x=-5, z=22), seconds=0.5)
    puppet.aim(LEFT, moved(start, x=-5, z=5.5), seconds=0.3)
    puppet.jaw(LEFT, 0.0)
    puppet.shift(LEFT, along(moved(start, z=lift), puppet.ring(ring).position, -1.0), 0.3)
    puppet.wait(0.2)
    here = puppet.ring(ring).position
    puppet.jaw(RIGHT, 0.4)
    puppet.aim(RIGHT, moved(here, x=12, z=18), seconds=0.5)
    puppet.aim(RIGHT, moved(here, x=6, z=6), seconds=0.3)
    puppet.jaw(RIGHT, 0.0)
    puppet.jaw(LEFT, 0.8)
    puppet.shift(LEFT, Point(-0.008, 0.0, 0.012), 0.2)
    puppet.shift(RIGHT, Point(0.0, 0.0, 0.015), 0.2)
    for height in (18, 10):
        puppet.bring(RIGHT, ring, moved(puppet.description.seats[6 + ring], z=height))
    puppet.jaw(RIGHT, 0.8)
    puppet.wait(0.5)
