import itertools

import cv2
import pytest

from lapsim_ros.core import topics
from lapsim_ros.core.types.commands import ToolCommand
from lapsim_ros.core.types.standard import Image, Joy
from lapsim_ros.recording.bags.format import Channel, Qos
from lapsim_ros.recording.bags.reader import Bag
from lapsim_ros.recording.bags.writer import write_bag
from support.runs import copy_of_bag, message, on, replay, result_in

LEFT = topics.COMMAND["left"]


def yaws(folder):
    commands = (command for _, _, command in Bag(folder / "bag").signals(LEFT))
    return [command.yaw for command in commands if command.valid]


def test_the_same_hands_do_the_same_again_with_their_pause(run, out):
    assert replay(run, "--from", "hands", "--fast", "--out", out) == 0
    old, new = result_in(run), result_in(out)
    assert new["objects_completed"] == old["objects_completed"] == 1
    assert new["active_seconds"] == pytest.approx(old["active_seconds"], abs=1.5)
    assert new["paused_seconds"] == pytest.approx(old["paused_seconds"], abs=0.1)
    assert new["replayed"]
    assert new["simulated_operator"]


def test_another_profile_task_and_config_are_tried_on_the_same_hands(run, out, tmp_path):
    config = tmp_path / "snap.yaml"
    config.write_text("simulator:\n  grasp: snap\n")
    words = ("--profile", "reference", "--task", "beginner", "--config", config)
    assert replay(run, "--fast", "--out", out, *words) == 0
    result = result_in(out)
    assert result["task"] == "beginner"
    assert result["settings"]["simulator"]["grasp"] == "snap"
    assert Bag(out / "bag").last(topics.CALIBRATION_IN_USE).profile == "reference"
    assert len(set(yaws(out))) > 100
    assert max(yaws(out)) != pytest.approx(max(yaws(run)), abs=1e-3)


def test_hands_alone_are_calibrated_anew(run, out, tmp_path):
    bag = copy_of_bag(run, tmp_path / "bag", on(topics.HANDS))
    assert replay(bag, "--fast", "--grasp", "snap", "--out", out) == 0
    assert len(set(yaws(out))) > 100


@pytest.mark.parametrize("first_stamp", [None, 5.0, 2e9])
def test_commands_steer_whatever_clock_stamped_them(out, tmp_path, first_stamp):
    def command(time):
        stamp = 0.0 if first_stamp is None else first_stamp + time
        return ToolCommand(stamp=stamp, yaw=0.5, pitch=0.5, insertion=0.3, roll=time, jaw=1.0)

    write_bag(tmp_path / "bag", [message(LEFT, command(n / 30), n / 30, "a") for n in range(25)])
    assert replay(tmp_path / "bag", "--fast", "--grasp", "snap", "--out", out) == 0
    followed = [scene.left.command for _, _, scene in Bag(out / "bag").signals(topics.SCENE)]
    assert len({command.roll for command in followed if command.valid}) == 25


def test_a_bag_of_pictures_alone_is_tracked(shared_data, out, tmp_path):
    video = cv2.VideoCapture(str(shared_data / "hands" / "two_hands.mp4"))
    frames = (cv2.cvtColor(video.read()[1], cv2.COLOR_BGR2RGB) for _ in range(8))
    camera = topics.Topic("usb_cam/image_raw", Image)
    pictures = [
        message(camera, Image(stamp=40 + n / 30, pixels=pixels), n / 30, "")
        for n, pixels in enumerate(frames)
    ]
    write_bag(tmp_path / "bag", pictures)
    assert replay(tmp_path / "bag", "--fast", "--grasp", "snap", "--out", out) == 0
    seen = [hands for _, _, hands in Bag(out / "bag").signals(topics.HANDS)]
    assert [b.stamp - a.stamp for a, b in itertools.pairwise(seen)] == pytest.approx(
        [1 / 30] * 7, abs=1e-5
    )
    assert len(seen[-1].hands) == 2


def test_of_several_cameras_one_must_be_chosen(tmp_path, capsys):
    other = message(topics.JOY, Joy(stamp=1.0, axes=(), buttons=()))
    names = ("/front/image", "/front/image/compressed", "/side/image", "/side/depth/image")
    channels = (Channel.of(name, "sensor_msgs/msg/Image", [Qos()]) for name in names)
    write_bag(tmp_path / "bag", [other._replace(channel=channel) for channel in channels])
    assert replay(tmp_path / "bag", "--fast") == 2
    assert "several cameras (/front/image, /side/image)" in capsys.readouterr().err
    assert replay(tmp_path / "bag", "--fast", "--image-topic", "/side/imag") == 2
    assert "did you mean '/side/image'" in capsys.readouterr().err
