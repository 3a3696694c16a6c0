"""The `servo_bridge` executable, with the topics of a rig that has a ROS driver."""

import os
from dataclasses import replace

from rclpy.qos import qos_profile_sensor_data
from sensor_msgs.msg import JointState as JointStateMessage
from std_msgs.msg import Bool, Float64MultiArray

from lapsim_ros.core.errors import LapsimError
from lapsim_ros.core.topics import ESTOP, JOINT_STATES, Topic
from lapsim_ros.core.types.health import Level
from lapsim_ros.core.types.standard import JointState
from lapsim_ros.hardware.bridge_settings import ServoBridgeSettings
from lapsim_ros.hardware.job_control import JobControl
from lapsim_ros.hardware.restart import StoredFault, is_first_start
from lapsim_ros.hardware.rig import EMULATED_PORT, Rig, RosTopics
from lapsim_ros.hardware.ros_driver import RosDriver
from lapsim_ros.nodes.parts.servo_bridge import ServoBridgeNode, read_rig
from lapsim_ros.runtime.ros.controllers import Controllers
from lapsim_ros.runtime.ros.ports import RosPorts
from lapsim_ros.runtime.ros.process import run_node
from lapsim_ros.runtime.transport import domain_id

_JOB_PERIOD = 0.04  # s


def _wire(ports: RosPorts, settings: ServoBridgeSettings) -> ServoBridgeNode:
    if ports.node.get_parameter("use_sim_time").value:
        raise LapsimError("a rig's speed limits and time-outs need real time; unset use_sim_time")
    name = f"{domain_id(os.environ)}{ports.node.get_fully_qualified_name()}"
    if settings.enable_at_start and not is_first_start(name):
        ports.log("this may be a restart, so the servos wait to be enabled", Level.WARN)
        settings = replace(settings, enable_at_start=False)
    rig = read_rig(settings)
    job = JobControl()
    driver = _ros_driver(ports, rig, rig.ros) if rig.ros else None
    part = ServoBridgeNode(ports, settings, driver, StoredFault(name, _connection(ports, rig)))
    ports.every(_JOB_PERIOD, lambda: _heed_job_control(job, part))
    # The part's reliable reader would never hear a button that sends with best effort.
    on_estop = ports.decoding(ESTOP, part.on_estop)
    ports.node.create_subscription(Bool, ESTOP.name, on_estop, qos_profile_sensor_data)
    return part


def _heed_job_control(job: JobControl, part: ServoBridgeNode) -> None:
    if job.was_suspended():
        part.bridge.disable("the trainer was suspended")


def _connection(ports: RosPorts, rig: Rig) -> str:
    """Name a real rig by the way to it, which stays the same from one run to the next."""
    if rig.ros:
        return f"{domain_id(os.environ)}{ports.node.resolve_topic_name(rig.ros.command_topic)}"
    return "" if rig.port == EMULATED_PORT else rig.port


def _ros_driver(ports: RosPorts, rig: Rig, topics: RosTopics) -> RosDriver:
    resolve = ports.node.resolve_topic_name
    if resolve(topics.state_topic) == resolve(JOINT_STATES.name):
        raise LapsimError(
            f"the rig's state_topic {topics.state_topic} is the trainer's own joint_states; "
            "give the trainer another namespace"
        )
    make = _driver_of_named_joints if topics.command_type == "JointState" else _driver_of_an_array
    driver = make(ports, rig, topics)
    on_state = ports.decoding(Topic(topics.state_topic, JointState), driver.on_state)
    # Best effort matches a driver of either reliability.
    ports.node.create_subscription(
        JointStateMessage, topics.state_topic, on_state, qos_profile_sensor_data
    )
    return driver


def _driver_of_named_joints(ports: RosPorts, rig: Rig, topics: RosTopics) -> RosDriver:
    publisher = ports.publisher(Topic(topics.command_topic, JointState))

    def send(command: JointState) -> None:
        publisher.publish(replace(command, stamp=ports.now()))

    return RosDriver(rig, topics, send, ports.steady)


def _driver_of_an_array(ports: RosPorts, rig: Rig, topics: RosTopics) -> RosDriver:
    publisher = ports.node.create_publisher(Float64MultiArray, topics.command_topic, 1)
    controllers = Controllers(ports.node, publisher, lambda text: ports.log(text, Level.WARN))

    def send(command: JointState) -> None:
        publisher.publish(Float64MultiArray(data=command.position))

    return RosDriver(rig, topics, send, ports.steady, controllers.listeners)


def main() -> int:
    """Run the node."""
    return run_node("servo_bridge", ServoBridgeSettings, _wire)


if __name__ == "__main__":
    raise SystemExit(main())
