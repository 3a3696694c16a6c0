import sys
from pathlib import Path
from xml.etree import ElementTree as ET

import pytest
from geometry_msgs.msg import PoseStamped
from std_msgs.msg import String

from lapsim_ros.core import topics
from lapsim_ros.core.topics import Delivery, Topic
from lapsim_ros.core.types.standard import JointState
from lapsim_ros.runtime.ros.ports import qos

pytestmark = pytest.mark.graph
EXAMPLE = Path(__file__).parents[2] / "examples" / "move_ring.py"


def test_the_example_moves_a_ring_through_the_crtk_topics(ros):
    statuses, urdfs = ros.collect(topics.TASK_STATUS), []
    ros.ports.node.create_subscription(
        String, "robot_description", urdfs.append, qos(Delivery.LATCHED)
    )
    run = ros.lapsim("run", "--input=external", "--task=beginner", "--without=viewer,recorder")
    example = ros.start(sys.executable, EXAMPLE, name="example")
    assert ros.exit_code(example) == 0
    assert "ring 3 is on seat 9" in example.output()
    ros.wait_for(lambda: statuses and statuses[-1].totals.releases == 1)
    assert (statuses[-1].totals.grasps, statuses[-1].totals.drops) == (1, 0)
    assert ET.fromstring(ros.wait_for(lambda: urdfs)[0].data).get("name") == "lapsim"

    in_another_frame = PoseStamped()
    in_another_frame.header.frame_id = "ECM"

    def wait_for_refusal(topic):
        publisher = ros.ports.node.create_publisher(PoseStamped, topic, 1)
        words = f"{topic}: its frame is 'ECM'"
        ros.wait_for(lambda: publisher.publish(in_another_frame) or words in run.output())

    wait_for_refusal("right/servo_cp")
    wait_for_refusal("right/move_cp")


def test_a_client_can_wait_for_a_move_where_crtk_msgs_is_installed(ros):
    crtk, node, states = pytest.importorskip("crtk_msgs.msg"), ros.ports.node, []
    node.create_subscription(crtk.OperatingState, "left/operating_state", states.append, 10)
    move_jp = ros.ports.publisher(Topic("left/move_jp", JointState))
    ros.lapsim("run", "--input=external", "--without=viewer,recorder")
    ros.wait_for(lambda: states and states[-1].state == "ENABLED" and move_jp.has_listeners())
    move_jp.publish(JointState(name=("roll",), position=(1.0,)))
    ros.wait_for(lambda: any(state.is_busy for state in states) and not states[-1].is_busy)
