"""The bridge on a virtual clock, driving emulated servos through a real pseudo-terminal."""

from contextlib import ExitStack
from dataclasses import replace
from functools import partial
from itertools import pairwise

import yaml
from pytest import approx  # noqa: PT013

from lapsim_ros.core import topics
from lapsim_ros.core.paths import share_dir
from lapsim_ros.core.types.basics import Joints, Side
from lapsim_ros.core.types.commands import ToolCommand
from lapsim_ros.core.types.servos import BridgeState
from lapsim_ros.hardware.bridge_settings import ServoBridgeSettings
from lapsim_ros.hardware.connect import open_servos
from lapsim_ros.hardware.emulated_rig import emulate, place_at_neutral, shaft_at
from lapsim_ros.hardware.rig_file import load_rig
from lapsim_ros.nodes.servo_bridge import ServoBridgeNode
from lapsim_ros.nodes.simulator import SimulatorNode
from lapsim_ros.runtime.scheduler import Scheduler
from lapsim_ros.sim.box import BoxSettings
from lapsim_ros.sim.settings import SimulatorSettings

YAW, PITCH, INSERTION, ROLL, JAW = range(1, 6)  # the left tool's ids
PERIOD = 0.02
TICK = 0.002  # rad: just over one tick of the coarsest joint
DESCRIPTION = BoxSettings().describe("snap")
NEUTRAL = DESCRIPTION.left_neutral
# Inside the workspace, like the straight way to it.
AWAY = Joints(yaw=-0.42, pitch=0.15, insertion=0.22, roll=1.0, jaw=0.1)


def shipped(name):
    return yaml.safe_load((share_dir() / "config" / "rigs" / f"{name}.yaml").read_text())


def write_rig(folder, entries):
    path = folder / "rig.yaml"
    path.write_text(yaml.safe_dump(entries))
    return path


def left_tool(family, joints=None, **top):
    """The shipped emulated rig's left tool, with some entries changed."""
    entries = shipped(f"{family}_emulated") | {"rate": 1 / PERIOD} | top
    del entries["right"]
    for axis, changes in (joints or {}).items():
        entries["left"][axis] |= changes
    return entries


def ros_left_tool(**top):
    """The shipped ros2_control rig, with its tool on the left."""
    entries = shipped("ros2_control") | top
    entries["left"] = entries.pop("right")
    return entries


def as_the_ros_driver_counts(pose):
    """What the comments of that file promise, worked out without the code under test."""
    return {
        "yaw_joint": pose.yaw,
        "pitch_joint": -pose.pitch,
        "slide_joint": pose.insertion - 0.11,
        "roll_joint": pose.roll,
        "jaw_joint": pose.jaw / 2,
    }


class CarelessSimulator:
    """Publishes its target at once, with no limit of any kind, so only the bridge protects.

    The right tool's target is the left one's, mirrored.
    """

    def __init__(self, ports):
        self.target = NEUTRAL
        self.source = "simulator/1"
        self.alive = True
        self.reseeds = True
        self.heard = {}
        self.publishers = {side: ports.publisher(topics.SETPOINT[side]) for side in Side}
        self.descriptions = ports.publisher(topics.DESCRIPTION)
        self.descriptions.publish(DESCRIPTION)
        for side in Side:
            ports.subscribe(topics.MEASURED[side], partial(self.heard.__setitem__, side))
        ports.every(1 / 60, self._step)

    @property
    def measured(self):
        return self.heard.get(Side.LEFT)

    def _step(self):
        if self.alive:
            for side, target in zip(Side, (self.target, mirrored(self.target)), strict=True):
                self.publishers[side].publish(self._setpoint(self.heard.get(side), target))

    def _setpoint(self, measured, target):
        if not (measured and measured.valid):
            return ToolCommand.hold(source=self.source)
        parked = self.reseeds and not measured.following
        fractions = DESCRIPTION.to_fractions(measured.joints if parked else target)
        return ToolCommand.of(fractions, source=self.source)


class Twin:
    """The real simulator, with a real left tool that is commanded to `target`."""

    def __init__(self, ports, grasp="snap"):
        SimulatorNode(ports, SimulatorSettings(grasp=grasp, rig_tools=("left",), referee_timeout=0))
        self.target, self.scene = None, None
        self._commands = ports.publisher(topics.COMMAND[Side.LEFT])
        ports.subscribe(topics.SCENE, lambda scene: setattr(self, "scene", scene))
        ports.every(1 / 30, self._command)

    def _command(self):
        if self.target:
            self._commands.publish(ToolCommand.of(DESCRIPTION.to_fractions(self.target)))


def mirrored(pose):
    return pose._replace(yaw=-pose.yaw)


class RigBench(ExitStack):
    """One homed tool at neutral. `path` holds its true pose after each cycle."""

    def __init__(self, folder, entries, *, real_time=False):
        super().__init__()
        self._connect(folder, entries, real_time)
        self.scheduler = Scheduler()
        self.ports = self.scheduler.ports("probe")
        self.states, self.reports, self.path = [], [], []
        self.ports.subscribe(topics.SERVO_STATE, self.states.append)
        self.ports.subscribe(topics.DIAGNOSTICS, lambda new: self.reports.extend(new.reports))
        self.callback(self.scheduler.shut_down)

    def _connect(self, folder, entries, real_time):
        self.rig = load_rig(write_rig(folder, entries))
        self.servos = self.enter_context(emulate(self.rig, real_time=real_time))
        self.file = write_rig(folder, entries | {"port": self.servos.port})
        self.rig = replace(self.rig, port=self.servos.port)
        with open_servos(self.rig) as driver:
            driver.home()
        place_at_neutral(self.rig, self.servos)

    def start(self, simulator=CarelessSimulator, stored=None, **settings):
        self.ports.every(PERIOD, self._let_time_pass)
        self.simulator = simulator(self.scheduler.ports("simulator"))
        settings = ServoBridgeSettings(rig=str(self.file), **settings)
        wiring = partial(ServoBridgeNode, stored=stored)
        self.node = self.scheduler.add("servo_bridge", wiring, settings)
        self.run(3 * PERIOD)
        return self

    def enable(self):
        reply = self.call(topics.ENABLE_SERVOS)
        assert reply.success, reply.message
        self.run_until(BridgeState.ENABLED)
        return self

    def call(self, service):
        replies = []
        self.ports.call(service, replies.append)
        self.scheduler.run(0)
        return replies[0]

    def run(self, seconds):
        self.scheduler.run(seconds)

    def run_until(self, state, seconds=2.0):
        self.run(PERIOD)
        self.scheduler.run(seconds, until=lambda: self.state.state is state)
        assert self.state.state is state, self.state
        return self.state

    def joint(self, servo_id):
        """The left tool's joint with an id."""
        return next(joint for joint in self.rig.joints if joint.id == servo_id)

    def near(self, pose):
        """What equals a pose as nearly as this rig can."""
        return approx(pose, abs=TICK)

    def put(self, servo_id, position):
        """Move one of the left tool's joints by hand."""
        self.servos.alter(servo_id, shaft=shaft_at(self.joint(servo_id), position))

    @property
    def everything(self):
        """The true position of every joint on every port."""
        return self.pose

    def place(self, pose):
        for joint, position in zip(self.rig.joints, pose, strict=True):
            self.servos.alter(joint.id, shaft=joint.to_reading(position))

    @property
    def state(self):
        return self.states[-1]

    @property
    def pose(self):
        shafts = self.servos.look("shaft")
        return Joints(*(joint.to_position(shafts[joint.id]) for joint in self.rig.joints))

    @property
    def torques(self):
        return set(self.servos.look("torque").values())

    def fastest(self, since=0):
        """Each joint's top speed along the path."""
        path = self.path[since:]
        steps = [[abs(b - a) for a, b in zip(*pair, strict=True)] for pair in pairwise(path)]
        return Joints(*(max(joint) / PERIOD for joint in zip(*steps, strict=True)))

    def _let_time_pass(self):
        self.servos.advance(PERIOD)
        self.path.append(self.pose)


def positions(driver):
    return {name: reading.position for name, reading in driver.read().items()}
