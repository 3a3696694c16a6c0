from dataclasses import replace

import numpy as np
import pytest
from rclpy.serialization import deserialize_message, serialize_message

from lapsim_ros.core import topics
from lapsim_ros.core.conversions.cdr import Codec, decode_message, place_of_scene
from lapsim_ros.core.conversions.convert import Converter, message_type
from lapsim_ros.core.conversions.message_types import typestore
from lapsim_ros.core.types.scene import Scene
from lapsim_ros.core.types.standard import Image, Joy
from lapsim_ros.nodes.recorder import recorded_topics
from lapsim_ros.recording.bags.reader import Bag
from lapsim_ros.recording.settings import RecorderSettings
from lapsim_ros.runtime.ros.ports import message_class
from support.runs import demo_run
from support.scenes import first_scene

ROS = Converter(message_class, "lapsim")


def test_ros_and_the_codec_read_each_others_bytes(tmp_path_factory):
    bag = Bag(demo_run(tmp_path_factory) / "bag")
    recorded = recorded_topics(RecorderSettings(), "lapsim").values()
    signals = [bag.last(topic) for topic in recorded if bag.has(topic)]
    signals.append(Joy(stamp=1.5, axes=(0.5, -1.0), buttons=(0, 1)))
    assert len(signals) > 15
    for signal in signals:
        kind = type(signal)
        theirs = deserialize_message(bag.codec.encode(signal), message_class(message_type(kind)))
        assert ROS.to_signal(kind, theirs) == signal
        assert bag.codec.decode(kind, serialize_message(ROS.to_message(signal))) == signal


def test_the_codec_agrees_with_ros_on_every_tenth_scene(tmp_path_factory):
    bag = Bag(demo_run(tmp_path_factory) / "bag")
    for _, message in list(bag.serialized(topics.SCENE))[::10]:
        theirs = deserialize_message(message.data, message_class(message.channel.type))
        assert bag.codec.decode(Scene, message.data) == ROS.to_signal(Scene, theirs)


def test_a_picture_survives():
    pixels = np.arange(24, dtype=np.uint8).reshape(2, 4, 3)
    codec = Codec("lapsim")
    assert (
        codec.decode(Image, codec.encode(Image(stamp=1.0, pixels=pixels))).pixels == pixels
    ).all()


@pytest.mark.parametrize("namespace", ["", "a", "ab", "abc", "abcd", "lab/bench_two"])
@pytest.mark.parametrize("little_endian", [True, False])
def test_a_scenes_place_is_found_whatever_the_frames_length(description, namespace, little_endian):
    scene = first_scene(description, simulator_id=2**32 - 1, step=2**40)
    scene = replace(scene, directive=replace(scene.directive, attempt=9))
    codec, name = Codec(namespace), message_type(Scene)
    message = decode_message(name, codec.encode(scene))
    data = bytes(typestore().serialize_cdr(message, name, little_endian=little_endian))
    assert place_of_scene(data) == (2**32 - 1, 2**40, 9)
    assert codec.decode(Scene, data) == scene


def test_bytes_that_are_cut_short_are_a_value_error(description):
    codec = Codec("lapsim")
    data = codec.encode(first_scene(description))
    for length in range(0, len(data) - 4, 7):
        with pytest.raises(ValueError, match=r"."):
            codec.decode(Scene, data[:length])
    with pytest.raises(ValueError, match="cut short"):
        place_of_scene(data[:30])
