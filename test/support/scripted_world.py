"""Drive a `Session` by script, with perfect knowledge of the scene."""

import itertools
import math
import random
from dataclasses import replace

from lapsim_ros.core.geometry.kinematics import along, pose_for_tip, tip_point
from lapsim_ros.core.parameters import build
from lapsim_ros.core.types.basics import Joints, Point, Side
from lapsim_ros.core.types.commands import RigMeasurement, ToolCommand
from lapsim_ros.core.types.directive import Directive
from lapsim_ros.exercises.peg_transfer.exercise import PegTransfer
from lapsim_ros.sim.inputs import StepInputs, ToolInputs
from lapsim_ros.sim.session import Session
from lapsim_ros.sim.settings import SimulatorSettings

LEFT, RIGHT = Side.LEFT, Side.RIGHT
RATE = 60
HANDOFF = Point(0.0, 0.042, -0.085)


def moved(point, x=0.0, y=0.0, z=0.0):
    """Return a point shifted by millimetres."""
    return along(point, Point(x, y, z), 0.001)


class ScriptedWorld:
    """Holds a command for each tool, steps the world, and keeps every scene."""

    def __init__(self, grasp, seats=(0, 1, 2, 3, 4, 5), **values):
        self.settings = build(SimulatorSettings, {"grasp": grasp, **values})
        self.world = Session(self.settings, PegTransfer)
        self.description = self.world.description
        self.directive = Directive(attempt=1, motion_allowed=True, start_seats=tuple(seats))
        self.targets = {side: self.description.neutral(side) for side in Side}
        self.rigs = {side: RigMeasurement() for side in Side}
        self.scenes = []
        self.step()

    @property
    def scene(self):
        return self.scenes[-1]

    def ring(self, index=0):
        return self.scene.rings[index]

    def direct(self, **changes):
        self.directive = replace(self.directive, **changes)

    def step(self, physics_steps=16):
        left, right = (
            ToolInputs(
                command=ToolCommand.of(self.description.to_fractions(self.targets[side])),
                rig=self.rigs[side],
            )
            for side in Side
        )
        inputs = StepInputs(
            physics_steps=physics_steps,
            directive=self.directive,
            max_rates=self.settings.max_rates.joints,
            left=left,
            right=right,
        )
        self.setpoints = {}
        self.scenes.append(self.world.step(inputs, self.setpoints.__setitem__).scene)
        return self.scene

    def wait(self, seconds):
        for _ in range(round(seconds * RATE)):
            self.step()

    def glide(self, side, pose, seconds=0.4):
        """Move evenly to a pose, and let the tool arrive."""
        start, steps = self.targets[side], round(seconds * RATE)
        for step in range(1, steps + 1):
            spans = zip(start, pose, strict=True)
            self.targets[side] = Joints(*(a + (b - a) * step / steps for a, b in spans))
            self.step()
        self.wait(0.1)

    def aim(self, side, point, *, depth=None, roll=None, seconds=0.4):
        """Put the contact point, or the point `depth` metres beyond the tip, somewhere."""
        old = self.targets[side]
        if depth is None:
            depth = self.description.contact_depth * math.cos(old.jaw / 2)
        roll = old.roll if roll is None else roll
        pose = pose_for_tip(self.description, side, point, roll=roll, jaw=old.jaw)
        self.glide(side, pose._replace(insertion=pose.insertion - depth), seconds)

    def shift(self, side, offset, seconds=0.4):
        """Move a tool's commanded jaws by a vector."""
        pose = self.targets[side]
        reach = pose._replace(insertion=pose.insertion + self.description.jaw_length)
        point = along(tip_point(self.description, side, reach), offset, 1.0)
        self.aim(side, point, depth=self.description.jaw_length, seconds=seconds)

    def jaw(self, side, opening, seconds=0.2):
        angle = opening * self.description.high.jaw
        self.glide(side, self.targets[side]._replace(jaw=angle), seconds)

    def bring(self, side, ring, point):
        """Carry a held ring's centre to a point."""
        for seconds in (0.5, 0.1):
            self.shift(side, along(point, self.ring(ring).position, -1.0), seconds)

    def pick(self, side, ring, error=(0, 0, 0)):
        """Close on a ring from above, missing its centre by millimetres, and lift."""
        point = moved(self.ring(ring).position, *error)
        self.jaw(side, 1.0)
        self.aim(side, moved(point, z=22), seconds=0.6)
        self.aim(side, moved(point, z=5))
        self.jaw(side, 0.0)
        self.shift(side, Point(0.0, 0.0, 0.02))

    def grip(self, side, ring):
        """Close across a ring's diameter, with both jaw ends on the board, and lift."""
        centre = self.ring(ring).position
        aim = pose_for_tip(self.description, side, centre)
        level = math.atan(math.tan(aim.yaw) / math.sin(aim.pitch))
        ends = self.description.jaw_length * math.cos(self.description.high.jaw / 2)
        self.jaw(side, 1.0)
        self.aim(side, moved(centre, z=16), depth=ends, roll=level, seconds=0.6)
        self.aim(side, moved(centre, z=-1), depth=ends)
        self.jaw(side, 0.0)
        self.shift(side, Point(0.0, 0.0, 0.02))

    def history(self, ring):
        """Return a ring's holders, or else its status, each time they changed."""
        states = (scene.rings[ring] for scene in self.scenes)
        return [
            key for key, _ in itertools.groupby("+".join(s.holders) or s.status for s in states)
        ]

    def flail(self, seed, seconds):
        """Thrash both tools about, mostly among the pegs, with steps of uneven length."""
        rng, description = random.Random(seed), self.description
        elapsed = 0.0
        while elapsed < seconds:
            for side in Side:
                if rng.random() < 0.06:
                    self.targets[side] = self._random_pose(side, rng)
                if rng.random() < 0.04:
                    jaw = rng.choice((0.0, description.high.jaw))
                    self.targets[side] = self.targets[side]._replace(jaw=jaw)
            elapsed += self.step(rng.choice((8, 16, 16, 16, 33))).duration

    def _random_pose(self, side, rng):
        anywhere = self.description.to_joints(Joints(*(rng.random() for _ in range(5))))
        if rng.random() < 0.3 or not self.scene.rings:
            return anywhere
        near = moved(rng.choice(self.scene.rings).position, *(rng.gauss(0, 4) for _ in range(3)))
        pose = pose_for_tip(self.description, side, near, roll=anywhere.roll, jaw=anywhere.jaw)
        return pose._replace(insertion=pose.insertion - self.description.contact_depth)
