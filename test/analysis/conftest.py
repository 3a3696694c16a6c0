import dataclasses
import math

import pytest

from lapsim_ros.core import topics
from lapsim_ros.core.types.basics import Point, Side
from lapsim_ros.core.types.directive import Directive
from lapsim_ros.core.types.hands import Hands
from lapsim_ros.core.types.scene import Contact, Obstacle, RingStatus
from lapsim_ros.nodes.recorder import RecorderNode
from lapsim_ros.nodes.referee import RefereeNode
from lapsim_ros.recording.settings import RecorderSettings
from lapsim_ros.referee.settings import RefereeSettings
from lapsim_ros.runtime.scheduler import Scheduler
from lapsim_ros.sim.box import BoxSettings
from lapsim_ros.sim.settings import SimulatorSettings
from support.scenes import Script

LEFT, RIGHT = Side


class Stage:
    """The real referee and recorder, watching scripted scenes."""

    def __init__(self, out, grasp, **referee):
        description = BoxSettings().describe(grasp)
        self.scheduler = scheduler = Scheduler()
        scheduler.tap(scheduler.add("recorder", RecorderNode, RecorderSettings(out=str(out))).tap)
        settings = RefereeSettings(task="structured", wait_for_calibration=False, **referee)
        scheduler.add("referee", RefereeNode, settings)
        self.ports = scheduler.add("simulator", lambda p, _: p, SimulatorSettings(grasp=grasp))
        self.ports.publisher(topics.DESCRIPTION).publish(description)
        self.scenes, self.hands = map(self.ports.publisher, (topics.SCENE, topics.HANDS))
        self.directive = Directive()
        self.ports.subscribe(topics.DIRECTIVE, lambda heard: setattr(self, "directive", heard))
        self.script = Script(description, self.show)
        self.script.wait(0.2)

    def show(self, scene):
        now = self.ports.now()
        captured = dataclasses.replace(scene.left.command, stamp=now - 0.025)
        left = dataclasses.replace(scene.left, command=captured)
        self.hands.publish(Hands(stamp=now, image_width=640, image_height=480, hands=()))
        self.scenes.publish(
            dataclasses.replace(scene, stamp=now, left=left, directive=self.directive)
        )
        self.scheduler.run(scene.duration)

    def glide(self, side, metres):
        """Move a tip along x in one second, starting and ending at rest."""
        start = self.script.scene.tool(side).tip
        for frame in range(1, 31):
            done = (1 - math.cos(math.pi * frame / 30)) / 2
            self.script.tool(side, tip=start._replace(x=start.x + metres * done))

    def ask(self, service):
        self.ports.call(service, lambda _: None)
        self.scheduler.run(0)


def record_run(out, grasp="assisted", stop=False, **referee):
    """Six rings, each carried 40 mm by the left tool, with one of everything that can go wrong."""
    stage = Stage(out, grasp, **referee)
    script = stage.script
    for ring in range(1 if stop else 6):
        script.hold(ring, LEFT)
        stage.glide(LEFT, 0.04 if ring % 2 else -0.04)
        if ring == 1:
            bump = Contact(tool=LEFT, other=Obstacle.PEG, position=Point(0, 0, 0), force=1.5)
            script.step(contacts=(bump,))
            script.step(contacts=())
            script.let_go(ring, RingStatus.LOOSE)
            script.hold(ring, LEFT)
        if ring == 2:
            stage.ask(topics.PAUSE)
            stage.glide(LEFT, 0.03)
            stage.ask(topics.RESUME)
            command = script.scene.right.command
            script.tool(RIGHT, command=dataclasses.replace(command, valid=False))
            script.wait(29 / 30)
            script.tool(RIGHT, command=command)
            script.hold(ring, RIGHT)
        script.place(ring, 6 + ring)
    stage.scheduler.shut_down()
    return out


@pytest.fixture(scope="session")
def record():
    return record_run


@pytest.fixture(scope="session")
def run_folder(tmp_path_factory):
    return record_run(tmp_path_factory.mktemp("run"), participant="=1+1 <b>Zoë</b>")
