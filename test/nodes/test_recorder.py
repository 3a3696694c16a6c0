"""The recorder as a process of its own, and bags played into real nodes."""

import contextlib
import itertools

import numpy as np
import pytest
from geometry_msgs.msg import WrenchStamped
from rcl_interfaces.srv import SetParameters
from rclpy.parameter import Parameter
from rclpy.qos import qos_profile_sensor_data
from rclpy.time import Time
from rosbags.highlevel import AnyReader
from rosgraph_msgs.msg import Clock
from sensor_msgs.msg import CompressedImage

from lapsim_ros.core import topics
from lapsim_ros.core.errors import LapsimError
from lapsim_ros.core.types.basics import Side
from lapsim_ros.core.types.replay import ReplayAction, ReplayControl
from lapsim_ros.core.types.standard import Image
from lapsim_ros.core.types.task import EventKind
from lapsim_ros.recording.bags.reader import Bag
from lapsim_ros.recording.run_folder import open_run
from support.runs import demo_run, digests, replay, result_in

pytestmark = pytest.mark.graph


def counts_so_far(out):
    with contextlib.suppress(LapsimError):
        return Bag(out / "bag").counts
    return {}


def recorded_so_far(out, topic):
    with contextlib.suppress(LapsimError):
        return [signal for _, _, signal in Bag(out / "bag").signals(topic)]
    return []


def test_pictures_and_a_labs_topic_are_recorded_and_outlive_a_kill(ros, tmp_path):
    out, node = tmp_path / "run", ros.ports.node
    recorder = ros.node("recorder", {"out": str(out), "camera": True, "topics": ["/lab/force"]})
    forces = node.create_publisher(WrenchStamped, "/lab/force", qos_profile_sensor_data)
    pictures = ros.ports.publisher(topics.CAMERA_IMAGE)
    pixels = np.arange(48 * 64 * 3, dtype=np.uint8).reshape(48, 64, 3)
    force = WrenchStamped()
    force.wrench.force.z = 2.5
    ros.ports.every(0.1, lambda: forces.publish(force))
    ros.ports.every(0.1, lambda: pictures.publish(Image(stamp=1.0, pixels=pixels)))
    ros.wait_for(lambda: counts_so_far(out).keys() >= {"/lab/force", "/lapsim/camera/image_raw"})
    small = node.create_publisher(CompressedImage, "camera/image_raw/compressed", 1)
    ros.wait_for(lambda: small.get_subscription_count() and not pictures.has_listeners())
    recorder.kill()
    recorder.wait()

    before = digests(out / "bag")
    with open_run(out, "lapsim") as run:
        assert run.recovered
        assert (run.bag.last(topics.CAMERA_IMAGE).pixels == pixels).all()
    assert digests(out / "bag") == before
    with AnyReader([out / "bag-recovered"]) as reader:
        (connection,) = (c for c in reader.connections if c.topic == "/lab/force")
        _, _, data = next(reader.messages([connection]))
        assert reader.deserialize(data, connection.msgtype).wrench.force.z == 2.5
        assert connection.ext.offered_qos_profiles[0].reliability.name == "BEST_EFFORT"


class LoopingPlayer:
    """Sends a stretch of a bag's commands again and again, with `/clock`, stamps untouched."""

    def __init__(self, ros, bag, start, end):
        signals = bag.signals(*topics.COMMAND.values())
        self.entries = [entry for entry in signals if start <= entry[0] <= end]
        self._next = itertools.cycle(self.entries)
        self._clock = ros.ports.node.create_publisher(Clock, "/clock", qos_profile_sensor_data)
        self._publishers = {t: ros.ports.publisher(t) for t in topics.COMMAND.values()}
        ros.ports.every((end - start) / len(self.entries), self._send)

    def _send(self):
        arrived, topic, command = next(self._next)
        self._clock.publish(Clock(clock=Time(seconds=arrived).to_msg()))
        self._publishers[topic].publish(command)


def test_a_real_time_run_under_a_looping_clock_is_scored_again_exactly(
    ros, tmp_path_factory, tmp_path, capsys
):
    source = Bag(demo_run(tmp_path_factory) / "bag")
    grasp = next(time for time, _, e in source.signals(topics.TASK_EVENTS) if e.kind == "grasp")
    out = tmp_path / "run"
    scenes = ros.collect(topics.SCENE)
    words = ("--input", "external", "--without", "crtk_bridge,viewer", "--task", "structured")
    trainer = ros.lapsim("run", *words, "--use-sim-time", "--out", out)
    LoopingPlayer(ros, source, grasp - 1.5, grasp)

    def moves_after_a_jump():
        jumps = [n for n in range(1, len(scenes)) if scenes[n].stamp < scenes[n - 1].stamp]
        after = scenes[jumps[-1] :] if jumps else []
        return len({tuple(s.tool(side).measured for side in Side) for s in after}) > 5

    # Any two nodes may find each other seconds after the rest, so the bag says what was heard.
    def has_old_settings():
        return "simulator" in {settings.node for settings in recorded_so_far(out, topics.SETTINGS)}

    def has_the_change():
        events = recorded_so_far(out, topics.TASK_EVENTS)
        return any(event.kind is EventKind.SETTING_CHANGED for event in events)

    ros.wait_for(moves_after_a_jump)
    ros.wait_for(lambda: has_old_settings() and recorded_so_far(out, topics.TASK_STATUS))
    client = ros.ports.node.create_client(SetParameters, "simulator/set_parameters")
    ros.wait_for(client.service_is_ready)
    change = Parameter("max_rates.yaw", value=0.5).to_parameter_msg()
    client.call_async(SetParameters.Request(parameters=[change]))
    ros.wait_for(has_the_change)
    scenes.clear()
    ros.wait_for(moves_after_a_jump)
    trainer.terminate()
    assert ros.exit_code(trainer) == 0

    result = result_in(out)
    assert (result["attempt"], result["missing_steps"]) == (1, 0)
    assert [change["name"] for change in result["setting_changes"]] == ["max_rates.yaw"]
    assert replay(out, "--fast", "--without", "recorder") == 0
    assert "MATCHES" in (said := capsys.readouterr().out)
    assert "differ" not in said


def test_a_run_is_watched_through_the_real_graph(ros, tmp_path_factory):
    statuses, results = ros.collect(topics.REPLAY_STATUS), ros.collect(topics.TASK_RESULT)
    controls = ros.ports.publisher(topics.REPLAY_CONTROL)
    run = demo_run(tmp_path_factory)
    player = ros.lapsim("replay", run, "--headless", "--speed", "0.1")
    ros.wait_for(lambda: statuses and statuses[-1].position and controls.has_listeners())
    controls.publish(ReplayControl(ReplayAction.SPEED, 16.0))
    assert ros.exit_code(player) == 0
    assert ros.wait_for(lambda: results) == [Bag(run / "bag").last(topics.TASK_RESULT)]
