"""The bridge in front of another node's driver, on a virtual clock."""

import math

import pytest

from lapsim_ros.core import topics
from lapsim_ros.core.types.servos import BridgeState
from lapsim_ros.core.types.standard import JointState
from lapsim_ros.hardware.bridge_settings import ServoBridgeSettings
from lapsim_ros.hardware.rig_file import load_rig
from lapsim_ros.hardware.ros_driver import Listener, RosDriver
from lapsim_ros.nodes.servo_bridge import ServoBridgeNode
from lapsim_ros.runtime.scheduler import Scheduler
from support.rig import AWAY, CarelessSimulator, as_the_ros_driver_counts, ros_left_tool, write_rig


class Robot:
    """A driver whose joints go where they are sent at once, and the bridge that sends them."""

    def __init__(self, folder):
        file = write_rig(folder, ros_left_tool())
        rig = load_rig(file)
        self.scheduler = Scheduler()
        ports = self.scheduler.ports("servo_bridge")
        self.simulator = CarelessSimulator(self.scheduler.ports("simulator"))
        self.joints = as_the_ros_driver_counts(self.simulator.target)
        self.commands, self.obeys = [], True
        self.controller = Listener("/arm", joints=rig.ros.command_order, interface_name="position")
        self.listeners = [self.controller]
        self.driver = RosDriver(
            rig, rig.ros, self._on_command, ports.steady, lambda: self.listeners
        )
        self.bridge = ServoBridgeNode(
            ports, ServoBridgeSettings(rig=str(file), enable_at_start=True), self.driver
        ).bridge
        self.report = lambda: [self.joints]
        self.scheduler.ports("driver").every(0.02, self._publish)

    def run(self, seconds):
        self.scheduler.run(seconds)
        return self.bridge.state(0.0)

    def _on_command(self, command):
        self.commands.append(command)
        if self.obeys:
            self.joints = dict(zip(command.name, command.position, strict=True))

    def _publish(self):
        for joints in self.report():
            self.driver.on_state(JointState(name=tuple(joints), position=tuple(joints.values())))


@pytest.fixture
def robot(tmp_path):
    return Robot(tmp_path)


def test_joints_may_come_in_several_messages_among_strangers(robot):
    robot.report = lambda: [{name: value, "wheel": 9.0} for name, value in robot.joints.items()]
    robot.simulator.target = AWAY
    assert robot.run(2.0).state is BridgeState.ENABLED
    assert robot.joints == pytest.approx(as_the_ros_driver_counts(AWAY))
    assert robot.simulator.measured.joints == pytest.approx(AWAY)


def test_nothing_is_commanded_until_every_joint_has_been_heard(robot):
    robot.report = lambda: [robot.joints | {"roll_joint": math.nan}]
    state = robot.run(2.0)
    assert (state.state, state.joint, robot.commands) == (BridgeState.DISABLED, "left_roll", [])
    assert "/joint_states" in state.reason


def test_a_pause_of_the_driver_holds_and_a_long_silence_is_a_fault(robot):
    robot.run(1.2)
    report, robot.report = robot.report, list
    robot.simulator.target = AWAY._replace(roll=3.0)
    assert robot.run(0.2).state is BridgeState.HOLDING
    held = robot.commands[-1]
    robot.run(0.3)
    assert robot.commands[-1] == held
    robot.report = report
    assert robot.run(0.1).state is BridgeState.ENABLED
    robot.report = list
    assert "left_yaw does not answer" in robot.run(0.8).reason
    assert not robot.bridge.reset(10.0).success


def test_a_controller_that_does_not_obey_is_a_fault_and_is_left_no_distant_goal(robot):
    robot.run(1.2)
    robot.obeys, robot.simulator.target = False, AWAY
    state = robot.run(1.0)
    assert (state.state, state.joint) == (BridgeState.FAULT, "left_roll")
    last = robot.commands[-1]
    assert dict(zip(last.name, last.position, strict=True))["roll_joint"] < 0.1
    sent = len(robot.commands)
    robot.scheduler.ports("user").call(topics.ENABLE_SERVOS, lambda _: None)
    robot.run(0.2)
    assert len(robot.commands) == sent


@pytest.mark.parametrize(
    ("change", "words"),
    [
        (
            {"joints": ("pitch_joint", "yaw_joint", "slide_joint", "roll_joint", "jaw_joint")},
            "order",
        ),
        ({"joints": ("yaw_joint", "wheel")}, "just those joints"),
        ({"interface_name": "velocity"}, "position controller"),
    ],
)
@pytest.mark.parametrize("after", [0.0, 1.2])
def test_a_controller_that_would_misread_the_commands_gets_none(robot, change, words, after):
    robot.run(after)
    robot.listeners, sent = [robot.controller._replace(**change)], len(robot.commands)
    state = robot.run(1.5)
    assert (state.state, len(robot.commands)) == (BridgeState.FAULT, sent)
    assert words in state.reason
    assert not robot.bridge.reset(10.0).success


def test_no_command_goes_to_a_subscriber_that_has_not_been_checked(robot):
    robot.listeners = []
    assert "no controller subscribes" in robot.run(1.5).reason
    assert not robot.bridge.enable(1.5).success
    assert robot.commands == []
    robot.listeners = [robot.controller]
    assert robot.bridge.enable(1.5).success
    robot.simulator.target = AWAY
    robot.run(0.1)
    robot.listeners, sent = [robot.controller, Listener("/echo", False)], len(robot.commands)
    assert (robot.run(2.0).state, len(robot.commands)) == (BridgeState.HOLDING, sent)
    robot.listeners = [robot.controller, Listener("/echo")]
    assert robot.run(0.1).state is BridgeState.ENABLED
