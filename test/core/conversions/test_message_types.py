import json
import os
import sys
from pathlib import Path

import pytest
from rosbags.typesys import Stores, get_types_from_msg, get_typestore

from lapsim_ros.core.conversions import message_types
from lapsim_ros.core.conversions.convert import message_type
from lapsim_ros.core.conversions.message_types import definition, type_hash
from lapsim_ros.nodes.recorder import recorded_topics
from lapsim_ros.recording.settings import RecorderSettings

RECORDED = recorded_topics(RecorderSettings(camera=True), "lapsim").values()
TYPES = sorted({message_type(topic.signal) for topic in RECORDED if topic})


def rosidl_hash(name):
    prefixes = [*os.environ.get("AMENT_PREFIX_PATH", "").split(os.pathsep), sys.prefix]
    paths = (Path(prefix, "share", f"{name}.json") for prefix in prefixes)
    hashes = json.loads(next(path for path in paths if path.is_file()).read_text())["type_hashes"]
    return next(entry["hash_string"] for entry in hashes if entry["type_name"] == name)


@pytest.mark.parametrize("name", TYPES)
def test_a_definition_alone_gives_the_hash_that_rosidl_generated(name):
    stranger = get_typestore(Stores.EMPTY)
    stranger.register(get_types_from_msg(definition(name), name))
    assert stranger.hash_rihs01(name) == type_hash(name) == rosidl_hash(name)


def test_a_definition_keeps_the_comments_that_give_units():
    assert "# s in one physics step" in definition("lapsim_ros/msg/Scene")


def test_a_labs_own_type_is_found_in_its_workspace(tmp_path, monkeypatch):
    folder = tmp_path / "share" / "lab_msgs" / "msg"
    folder.mkdir(parents=True)
    (folder / "Probe.msg").write_text("Sample[] samples\n")
    (folder / "Sample.msg").write_text("geometry_msgs/Point place\n")
    monkeypatch.setenv("AMENT_PREFIX_PATH", str(tmp_path))
    text = definition("lab_msgs/msg/Probe")
    assert text.startswith("Sample[] samples")
    assert "MSG: lab_msgs/Sample" in text
    assert "MSG: geometry_msgs/Point" in text
    assert definition("lab_msgs/msg/Absent") == ""


@pytest.mark.parametrize("name", message_types._CONTAINED)
def test_the_standard_messages_that_ours_contain_are_as_ros_defines_them(name):
    assert message_types.fields(name) == list(message_types.typestore().fielddefs[name][1])
