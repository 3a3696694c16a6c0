import dataclasses
import re
import typing

import pytest
from rclpy.serialization import deserialize_message, serialize_message

from lapsim_ros.core import topics
from lapsim_ros.core.conversions.convert import Converter, message_type
from lapsim_ros.core.paths import share_dir
from lapsim_ros.core.types.commands import ToolCommand
from lapsim_ros.core.types.hands import Hands
from lapsim_ros.core.types.health import Diagnostics, Level, NodeHealth
from lapsim_ros.runtime.ros.ports import message_class
from support.scenes import first_scene


def records_in(kind):
    if typing.get_origin(kind) is tuple:
        return records_in(typing.get_args(kind)[0])
    if not (dataclasses.is_dataclass(kind) or hasattr(kind, "_fields")):
        return set()
    if not message_type(kind).startswith("lapsim_ros/"):
        return set()
    return {kind}.union(*map(records_in, typing.get_type_hints(kind).values()))


def own_records():
    declared = [v.values() if isinstance(v, dict) else [v] for v in vars(topics).values()]
    signals = {t.signal for group in declared for t in group if isinstance(t, topics.Topic)}
    return sorted(set().union(*map(records_in, signals)), key=lambda kind: kind.__name__)


def over_the_wire(converter, signal):
    message = converter.to_message(signal)
    return deserialize_message(serialize_message(message), type(message))


@pytest.fixture
def converter():
    return Converter(message_class, "/lapsim")


@pytest.mark.parametrize("kind", own_records(), ids=lambda kind: kind.__name__)
def test_a_signal_has_the_fields_of_its_message(kind):
    fields = {"header" if name == "stamp" else name for name in typing.get_type_hints(kind)}
    assert fields == message_class(message_type(kind)).get_fields_and_field_types().keys()


def test_every_message_field_has_a_comment():
    files = list((share_dir() / "msg").glob("*.msg"))
    lines = [line for file in files for line in file.read_text().splitlines()]
    assert files
    assert [line for line in lines if re.match(r"[^#=]+$", line.strip())] == []


def test_a_scene_and_a_description_survive_the_wire_exactly(converter, description):
    for signal in (first_scene(description, stamp=1798199356.123456), description):
        assert converter.to_signal(type(signal), over_the_wire(converter, signal)) == signal


def test_whole_numbers_are_cast_and_the_frame_has_the_namespace(converter):
    message = over_the_wire(converter, ToolCommand(yaw=1, pitch=0, insertion=0, roll=0, jaw=1))
    assert (message.yaw, message.header.frame_id) == (1.0, "lapsim/trainer")


def test_an_unknown_side_is_refused(converter):
    hand = message_class("lapsim_ros/msg/Hand")(side="middle")
    with pytest.raises(ValueError, match="middle"):
        converter.to_signal(Hands, message_class("lapsim_ros/msg/Hands")(hands=[hand]))


def test_diagnostics_of_another_trainer_are_left_out(converter):
    report = NodeHealth(node="camera", level=Level.WARN, message="frozen", values=(("fps", "0"),))
    message = over_the_wire(converter, Diagnostics(stamp=2.0, reports=(report,)))
    assert converter.to_signal(Diagnostics, message).reports == (report,)
    assert Converter(message_class, "/room2").to_signal(Diagnostics, message).reports == ()
