import math
import random

import pytest

from lapsim_ros.core import topics
from lapsim_ros.core.geometry.kinematics import along, shaft_direction, tip_point
from lapsim_ros.core.topics import Topic
from lapsim_ros.core.types.basics import Joints, Quaternion, Side
from lapsim_ros.core.types.commands import RigMeasurement
from lapsim_ros.core.types.health import Level
from lapsim_ros.core.types.model import SceneModel
from lapsim_ros.core.types.servos import BridgeState, ServoState
from lapsim_ros.core.types.standard import JointState, Reply
from lapsim_ros.exercises.deformable.instruments import SCISSORS
from lapsim_ros.hardware.crtk import STALL_TIMEOUT, OperatingState, grasp_frame, joints_for_frame
from lapsim_ros.hardware.crtk_settings import CrtkBridgeSettings
from lapsim_ros.nodes.crtk_bridge import CrtkBridgeNode
from lapsim_ros.nodes.simulator import SimulatorNode
from lapsim_ros.runtime.scheduler import Scheduler
from lapsim_ros.sim.settings import SimulatorSettings
from support.rig import AWAY, DESCRIPTION, NEUTRAL


class Client:
    def __init__(self, accept_commands=True, rig_tools=()):
        self.scheduler = Scheduler()
        self.ports = self.scheduler.ports("client")
        self.heard = {}
        for name in ("measured_js", "setpoint_js", "jaw/measured_js"):
            self.listen(Topic(f"left/{name}", JointState))
        self.listen(topics.COMMAND[Side.LEFT])
        settings = SimulatorSettings(grasp="snap", rig_tools=rig_tools)
        self.scheduler.add("simulator", SimulatorNode, settings)
        self.bridge_ports = self.scheduler.ports("crtk_bridge")
        settings = CrtkBridgeSettings(accept_commands=accept_commands)
        self.bridge, self.states = CrtkBridgeNode(self.bridge_ports, settings), []
        self.bridge.state_watchers.append(
            lambda side, state: side is Side.LEFT and self.states.append(state)
        )
        self.scheduler.run(0.05)

    def listen(self, topic):
        self.ports.subscribe(topic, self.heard.setdefault(topic.name, []).append)

    def send(self, topic, seconds, **fields):
        self.ports.publisher(Topic(f"left/{topic}", JointState)).publish(JointState(**fields))
        self.scheduler.run(seconds)

    def wait_while_busy(self):
        assert self.states[-1].is_busy
        start = self.scheduler.elapsed
        self.scheduler.run(10, until=lambda: not self.states[-1].is_busy)
        return self.scheduler.elapsed - start

    def position(self, topic="measured_js"):
        return self.heard[f"left/{topic}"][-1].position

    def claimed(self):
        return [side for side in Side if self.ports.count_publishers(topics.COMMAND[side])]


def test_one_unnamed_servo_jp_gets_there_and_then_frees_the_tool():
    client = Client()
    assert client.claimed() == []
    far = (*AWAY[:3], 3.0)  # takes twice a command's lifetime
    client.send("servo_jp", 0.5, position=far)
    assert client.heard["left/measured_js"][-1].velocity[3] == pytest.approx(math.pi, rel=0.1)
    client.scheduler.run(0.8)
    assert client.position() == client.position("setpoint_js") == pytest.approx(far)
    assert client.position("jaw/measured_js") == pytest.approx([NEUTRAL.jaw])
    assert client.claimed() == [Side.LEFT]
    client.scheduler.run(STALL_TIMEOUT)
    commands = len(client.heard["left/command"])
    client.scheduler.run(0.2)
    assert len(client.heard["left/command"]) == commands


def test_a_move_is_busy_until_the_tool_is_there(description):
    client = Client()
    assert client.states[-1] == OperatingState("ENABLED", is_homed=True, is_busy=False)
    client.send("move_jp", 0, position=AWAY[:4])
    assert client.wait_while_busy() < STALL_TIMEOUT
    assert client.position() == pytest.approx(AWAY[:4], abs=1e-3)
    client.send("jaw/move_jp", 0, position=(-0.3,))
    assert client.wait_while_busy() < STALL_TIMEOUT
    assert client.position("jaw/measured_js") == pytest.approx([0.0], abs=1e-3)
    client.bridge.on_pose(Side.LEFT, "move", *grasp_frame(description, Side.LEFT, NEUTRAL))
    assert client.wait_while_busy() < STALL_TIMEOUT
    assert client.position() == pytest.approx(NEUTRAL[:4], abs=1e-3)


def test_a_move_ends_when_it_is_stuck_or_replaced_by_a_servo():
    client = Client()
    client.send("move_jp", 0, name=("insertion",), position=(1.0,))  # through the board
    assert STALL_TIMEOUT < client.wait_while_busy() < 10
    client.send("move_jp", 0, position=AWAY[:4])
    client.send("servo_jp", 0, position=NEUTRAL[:4])
    assert not client.states[-1].is_busy


def test_a_disabled_arm_stops_and_takes_no_command_until_it_is_enabled():
    client = Client()
    client.send("move_jp", 0.1, name=("roll",), position=(3.0,))
    client.bridge.on_state_command(Side.LEFT, "disable")
    assert client.states[-1] == OperatingState("DISABLED", is_homed=True)
    client.send("move_jp", 0.5, name=("roll",), position=(3.0,))
    assert client.position()[3] < 0.5
    client.bridge.on_state_command(Side.LEFT, "enable")
    client.send("move_jp", 1.2, name=("roll",), position=(3.0,))
    assert client.position()[3] == pytest.approx(3.0)


def test_a_real_tool_has_the_state_of_its_servos_which_no_script_can_enable():
    client, calls = Client(rig_tools=("left",)), []
    client.ports.serve(topics.ENABLE_SERVOS, lambda: calls.append(1))
    client.bridge.on_state_command(Side.LEFT, "enable")
    client.ports.publisher(topics.SERVO_STATE).publish(ServoState(stamp=0, state=BridgeState.FAULT))
    client.scheduler.run(0.1)
    assert (client.states[-1], calls) == (OperatingState("FAULT"), [])
    assert "press F5" in client.bridge_ports.health.message


def test_disabling_a_real_tool_disables_its_servos_and_waits_for_their_word():
    client, calls = Client(rig_tools=("left",)), []
    servos = client.ports.publisher(topics.SERVO_STATE)
    client.ports.serve(topics.DISABLE_SERVOS, lambda: calls.append(1) or Reply(True))
    client.bridge.on_state_command(Side.LEFT, "disable")
    for state, shown in ((BridgeState.ENABLED, "PAUSED"), (BridgeState.DISABLED, "DISABLED")):
        servos.publish(ServoState(stamp=0, state=state))
        client.scheduler.run(0.1)
        assert (client.states[-1].state, calls) == (shown, [1])


def test_a_read_only_client_is_told_that_it_cannot_disable():
    client = Client(accept_commands=False)
    client.bridge.on_state_command(Side.LEFT, "disable")
    assert client.states[-1].state == "ENABLED"
    assert "read-only" in client.bridge_ports.health.message


def test_named_joints_and_the_jaw_move_alone():
    client = Client()
    client.send("servo_jp", 0, name=("left_roll",), position=(0.3,))
    client.send("jaw/servo_jp", 0.3, position=(-0.3,))  # dVRK scripts squeeze with a negative angle
    assert client.position() == pytest.approx((*NEUTRAL[:3], 0.3))
    assert client.position("jaw/measured_js") == pytest.approx([0.0])


@pytest.mark.parametrize(
    ("accept", "fields", "words"),
    [
        (True, {"position": (0.0,) * 6}, "6 positions"),
        (True, {"position": (0.0, 0.0, math.nan, 0.0)}, "not finite"),
        (True, {"name": ("wrist",), "position": (0.0,)}, "names 'wrist'"),
        (False, {"position": AWAY[:4]}, "--input external"),
    ],
)
def test_a_bad_or_unwanted_command_is_ignored_with_a_reason(accept, fields, words):
    client = Client(accept)
    client.send("servo_jp", 0.1, **fields)
    assert client.claimed() == []
    assert client.bridge_ports.health.level is Level.WARN
    assert words in client.bridge_ports.health.message


def test_a_real_tool_that_nobody_measures_has_no_stamp():
    assert Client(rig_tools=("left",)).heard["left/measured_js"][-1].stamp == 0
    assert Client(rig_tools=("right",)).heard["left/measured_js"][-1].stamp > 0


def test_a_stopped_rig_drops_its_target_although_its_encoders_flicker():
    client = Client(rig_tools=("left",))
    measured, chance = client.ports.publisher(topics.MEASURED[Side.LEFT]), random.Random(1)

    def flicker():
        pose = NEUTRAL._replace(yaw=NEUTRAL.yaw + chance.choice((0.0, 0.0008)))
        measured.publish(RigMeasurement(valid=True, following=False, joints=pose))

    client.ports.every(0.02, flicker)
    client.send("servo_jp", STALL_TIMEOUT + 0.1, position=AWAY[:4])
    commands = len(client.heard["left/command"])
    client.scheduler.run(0.2)
    assert len(client.heard["left/command"]) == commands > 0


def test_servo_cp_inverts_measured_cp(description):
    chance = random.Random(1)
    for side in (*Side,) * 20:
        pose = description.to_joints(Joints(*(chance.random() for _ in range(5))))
        position, rotation = grasp_frame(description, side, pose)
        joints = joints_for_frame(description, side, position, rotation, 0.5 * pose.roll)
        assert tuple(joints.values()) == pytest.approx(pose[:4])
    assert "roll" not in joints_for_frame(description, side, position, Quaternion(w=0.0), 0.0)


def test_a_pose_is_reached_with_the_jaws_of_the_instrument_in_use():
    client = Client()
    model = SceneModel(exercise="", level="", has_object_states=True, mjcf="", tools=(SCISSORS,))
    client.ports.publisher(topics.SCENE_MODEL).publish(model)
    client.scheduler.run(0.05)
    tip = tip_point(DESCRIPTION, Side.LEFT, AWAY)
    between_blades = along(tip, shaft_direction(AWAY), SCISSORS.contact_depth)
    client.bridge.on_pose(Side.LEFT, "servo", between_blades, Quaternion(0, 0, 0, 0))
    client.scheduler.run(1.0)
    assert client.position()[:3] == pytest.approx(AWAY[:3])
