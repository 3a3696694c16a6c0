"""The topics of a rig that has its own ROS driver."""

from dataclasses import replace

from rclpy.qos import qos_profile_sensor_data
from sensor_msgs.msg import JointState as JointStateMessage
from std_msgs.msg import Float64MultiArray

from lapsim_ros.core.errors import LapsimError
from lapsim_ros.core.topics import JOINT_STATES, Topic
from lapsim_ros.core.types.health import Level
from lapsim_ros.core.types.standard import JointState
from lapsim_ros.hardware.rig import Rig, RosTopics
from lapsim_ros.hardware.ros_driver import RosDriver
from lapsim_ros.runtime.ros.controllers import Controllers
from lapsim_ros.runtime.ros.ports import RosPorts


def connect_ros_driver(ports: RosPorts, rig: Rig, topics: RosTopics) -> RosDriver:
    """Return a driver that sends the rig's commands and hears its state on these topics."""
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
