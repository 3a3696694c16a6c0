"""The bridge as a real process: in the trainer's graph, and in front of a ROS driver."""

import os
import signal

import psutil
import pytest
import rclpy
from rclpy.qos import qos_profile_sensor_data
from sensor_msgs.msg import JointState as JointStateMessage
from std_msgs.msg import Bool, Float64MultiArray

from lapsim_ros.core import topics
from lapsim_ros.core.topics import Topic
from lapsim_ros.core.types.basics import Side
from lapsim_ros.core.types.health import Level
from lapsim_ros.core.types.scene import Plant
from lapsim_ros.core.types.servos import BridgeState, ServoState
from lapsim_ros.core.types.standard import JointState
from lapsim_ros.msg import ToolCommand
from support.arms import ArmBench, arms
from support.rig import (
    AWAY,
    NEUTRAL,
    CarelessSimulator,
    RigBench,
    as_the_ros_driver_counts,
    left_tool,
    ros_left_tool,
    write_rig,
)

pytestmark = pytest.mark.graph
DISABLED, ENABLED, HOLDING, FAULT = BridgeState


ARMS = pytest.param("so101", marks=pytest.mark.slow)


def near(pose, tolerance=0.003):
    return pytest.approx(pose[:4], abs=tolerance)


def real_time_bench(folder, kind, arm_sides):
    if kind == "so101":
        return ArmBench(folder, arms(sides=arm_sides, rate=100), real_time=True)
    return RigBench(folder, left_tool(kind, rate=100), real_time=True)


class Lab:
    """`lapsim run` with a real left tool, steered through CRTK and watched at its servos."""

    def __init__(self, ros, bench):
        self.ros, self.bench = ros, bench
        self.states = ros.collect(topics.SERVO_STATE)
        self.scenes = ros.collect(topics.SCENE)
        self.diagnostics = ros.collect(topics.DIAGNOSTICS)
        self._servo_jp = ros.ports.publisher(Topic("left/servo_jp", JointState))
        self.run = ros.lapsim(
            *("run", "--input=external", "--task=structured", "--without=viewer,recorder"),
            *("--rig", bench.file, "--enable-servos"),
            job=True,
        )

    def wait_for(self, state, words=""):
        def reached():
            return self.states and self.states[-1].state is state and self.states[-1]

        self.ros.wait_for(lambda: (now := reached()) and words in now.reason)

    def insist(self, service):
        self.ros.wait_for(lambda: self.ros.call(service).success or self.ros.spin(0.1))

    def send(self, pose):
        self._servo_jp.publish(JointState(position=pose[:4]))

    def move_to(self, pose):
        def arrived():
            self.send(pose)
            twin = self.scenes and self.scenes[-1].left.measured
            return twin and twin[:4] == self.at(pose) and self.bench.pose[:4] == self.at(pose)

        self.ros.wait_for(arrived)
        if self.bench.rig.arms:
            self.ros.wait_for(lambda: self.send(pose) or self.is_still())

    def at(self, pose):
        return near(pose, 0.02 if self.bench.rig.arms else 0.003)  # arms have backlash

    def is_still(self):
        before = self.bench.everything
        self.ros.spin(0.2)
        return self.bench.everything == pytest.approx(before, abs=0.0005)

    def assert_stays(self, although_sent_to):
        pose, first = self.bench.pose, len(self.scenes)
        self.ros.wait_for(lambda: self.send(although_sent_to) or len(self.scenes) > first + 20)
        assert self.bench.pose[:4] == near(pose)

    def reported(self, level, words):
        reports = (report for message in self.diagnostics for report in message.reports)
        return any(
            (report.node, report.level) == ("servo_bridge", level) and words in report.message
            for report in reports
        )


@pytest.mark.parametrize("kind", ["dynamixel", ARMS])
def test_a_real_tool_beside_a_simulated_one_stays_safe_whatever_the_graph_does(ros, tmp_path, kind):
    with real_time_bench(tmp_path, kind, [Side.LEFT]) as bench:
        lab = Lab(ros, bench)
        lab.wait_for(ENABLED)
        lab.move_to(AWAY)
        scene = lab.scenes[-1]
        assert scene.left.plant is Plant.RIG is not scene.right.plant

        assert ros.call(topics.RETRY).success
        ros.wait_for(lambda: lab.scenes[-1].directive.attempt == 2)
        ros.spin(0.3)
        assert bench.pose[:4] == lab.at(AWAY)

        for node, pose in (("simulator", NEUTRAL), ("servo_bridge", AWAY)):
            stalled = lab.run.nodes()[node]
            lab.send(pose)
            stalled.send_signal(signal.SIGSTOP)
            ros.spin(0.4)
            stalled.send_signal(signal.SIGCONT)
            lab.move_to(pose)  # with nobody's help
        assert HOLDING in {state.state for state in lab.states}

        rival = ros.ports.node.create_publisher(ToolCommand, "left/setpoint", 1)
        lab.wait_for(DISABLED, "second node")
        assert not ros.call(topics.ENABLE_SERVOS).success
        lab.assert_stays(although_sent_to=NEUTRAL)
        ros.ports.node.destroy_publisher(rival)
        lab.insist(topics.ENABLE_SERVOS)
        lab.move_to(NEUTRAL)

        button = ros.ports.node.create_publisher(Bool, "servos/estop", qos_profile_sensor_data)
        ros.wait_for(lambda: button.publish(Bool(data=True)) or lab.states[-1].state is FAULT)
        lab.assert_stays(although_sent_to=AWAY)
        ros.wait_for(lambda: lab.reported(Level.ERROR, "emergency stop"))
        lab.insist(topics.RESET_SERVOS)
        lab.insist(topics.ENABLE_SERVOS)
        lab.move_to(AWAY)

        lab.run.nodes()["simulator"].kill()
        lab.wait_for(DISABLED, "restarted")
        ros.wait_for(lambda: lab.scenes[-1].simulator_id != scene.simulator_id)
        lab.assert_stays(although_sent_to=NEUTRAL)
        assert bench.pose[:4] == lab.at(AWAY)
        lab.insist(topics.ENABLE_SERVOS)
        lab.move_to(NEUTRAL)

        lab.run.nodes()["servo_bridge"].kill()
        lab.wait_for(DISABLED, "waiting to be enabled")  # --enable-servos is for one start
        assert bench.torques == {True}
        lab.run.terminate()
        assert ros.exit_code(lab.run) == 0


@pytest.mark.parametrize("kind", ["feetech", ARMS])
def test_job_control_holds_the_rig_and_a_stop_outlasts_bridge_and_run(ros, tmp_path, kind):
    with real_time_bench(tmp_path, kind, list(Side)) as bench:
        lab = Lab(ros, bench)
        lab.wait_for(ENABLED)
        for send, number in ((os.kill, signal.SIGSTOP), (os.killpg, signal.SIGTSTP)):
            lab.insist(topics.ENABLE_SERVOS)
            lab.move_to(NEUTRAL)
            lab.send(AWAY._replace(roll=3.0))
            ros.wait_for(lambda: bench.pose.roll > 0.1)
            send(lab.run.pid, number)
            lab.wait_for(DISABLED, "suspended")
            if send is os.killpg:  # Ctrl-Z
                simulator = lab.run.nodes()["simulator"]
                ros.wait_for(lambda: simulator.status() == psutil.STATUS_STOPPED)  # noqa: B023
            ros.spin(0.2)  # for the servos to settle
            send(lab.run.pid, signal.SIGCONT)
            lab.assert_stays(although_sent_to=AWAY)
            assert lab.states[-1].state is DISABLED

        lab.insist(topics.ENABLE_SERVOS)
        assert ros.exit_code(ros.lapsim("stop", "--timeout=80")) == 0
        lab.wait_for(FAULT, "emergency stop")
        lab.run.nodes()["servo_bridge"].kill()
        lab.wait_for(FAULT, "emergency stop (from before")
        os.killpg(lab.run.pid, signal.SIGINT)  # Ctrl-C
        assert ros.exit_code(lab.run) == 0
        assert "Traceback" not in lab.run.output()

        lab.states.clear()
        ros.node("servo_bridge", {"rig": str(bench.file)})
        lab.wait_for(FAULT, "emergency stop (from before")


def test_a_stop_that_no_live_bridge_confirms_says_to_cut_the_power(ros):
    last_words = ServoState(stamp=0.0, state=FAULT, reason="emergency stop")
    ros.ports.publisher(topics.SERVO_STATE).publish(last_words)
    for words in (["--timeout=2"], ["--namespace=no such"]):
        stop = ros.lapsim("stop", *words)
        assert ros.exit_code(stop) == 1
        assert "CUT THE SERVOS' POWER" in stop.output()
        assert "Traceback" not in stop.output()


def test_a_controller_whose_joints_are_in_another_order_gets_no_command(ros, tmp_path):
    joints, commands = as_the_ros_driver_counts(NEUTRAL), []
    node = ros.ports.node
    node.declare_parameters("", [("joints", sorted(joints)), ("interface_name", "position")])
    node.create_subscription(
        Float64MultiArray, "/forward_position_controller/commands", commands.append, 1
    )
    report(ros, joints)
    CarelessSimulator(ros.ports)
    states = ros.collect(topics.SERVO_STATE)
    file = write_rig(tmp_path, ros_left_tool())
    ros.node("servo_bridge", {"rig": str(file), "enable_at_start": True})
    ros.wait_for(lambda: states and states[-1].state is FAULT)
    assert f"/lapsim/probe takes [{', '.join(sorted(joints))}]" in states[-1].reason
    assert not ros.call(topics.ENABLE_SERVOS).success
    assert commands == []


def test_subscribers_that_merely_watch_do_not_keep_a_checked_controller_waiting(ros, tmp_path):
    joints, commands = as_the_ros_driver_counts(NEUTRAL), []
    controller, odd = ros.ports.node, ros.probe("odd").node
    asleep = rclpy.create_node("asleep", context=controller.context)  # which nobody spins
    controller.declare_parameter("joints", [*joints])
    odd.declare_parameter("joints", [1, 2, 3])
    for node in (controller, odd, asleep):
        node.create_subscription(
            Float64MultiArray, "/forward_position_controller/commands", commands.append, 1
        )
    report(ros, joints)
    CarelessSimulator(ros.ports)
    file = write_rig(tmp_path, ros_left_tool())
    bridge = ros.node("servo_bridge", {"rig": str(file), "enable_at_start": True})
    ros.wait_for(lambda: len(commands) > 50 or bridge.poll())
    asleep.destroy_node()
    assert bridge.poll() is None


def report(ros, joints):
    publisher = ros.ports.node.create_publisher(
        JointStateMessage, "/joint_states", qos_profile_sensor_data
    )
    ros.ports.every(
        0.02,
        lambda: publisher.publish(JointStateMessage(name=[*joints], position=[*joints.values()])),
    )


@pytest.mark.parametrize("kind", [Float64MultiArray, JointStateMessage])
def test_a_ros_driver_gets_commands_in_its_own_order_and_units(ros, tmp_path, kind):
    joints = as_the_ros_driver_counts(NEUTRAL)
    order = sorted(joints)
    file = write_rig(tmp_path, ros_left_tool(command_type=kind.__name__, command_order=order))

    def obey(command):
        named = kind is JointStateMessage
        names, values = (command.name, command.position) if named else (order, command.data)
        joints.update(zip(names, values, strict=True))

    node = ros.ports.node
    node.create_subscription(kind, "/forward_position_controller/commands", obey, 1)
    report(ros, joints)
    simulator = CarelessSimulator(ros.ports)
    simulator.target = AWAY
    bridge = ros.node("servo_bridge", {"rig": str(file)})
    ros.wait_for(lambda: simulator.measured and simulator.measured.valid)
    ros.wait_for(lambda: ros.call(topics.ENABLE_SERVOS).success)
    ros.wait_for(lambda: simulator.measured.joints == pytest.approx(AWAY))
    assert joints == pytest.approx(as_the_ros_driver_counts(AWAY))
    assert ("cannot be checked" in bridge.output()) == (kind is Float64MultiArray)
