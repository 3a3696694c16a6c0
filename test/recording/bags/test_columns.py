from dataclasses import replace

import numpy as np
import pytest

from lapsim_ros.core.conversions.cdr import Codec, decode_message
from lapsim_ros.core.conversions.message_types import typestore
from lapsim_ros.core.types.basics import Point, Side
from lapsim_ros.core.types.scene import Contact, Limit, Obstacle
from lapsim_ros.recording.bags.columns import join_columns, read_columns
from support.scenes import Script

SCENE = "lapsim_ros/msg/Scene"


@pytest.fixture(scope="module")
def scenes(description):
    found = []
    script = Script(description, found.append)
    touch = Contact(tool=Side.RIGHT, other=Obstacle.PEG, position=Point(1, 2, 3), force=0.5)
    script.step()
    script.tool(Side.LEFT, ignored="stale é", limits=(Limit.RATE, Limit.BOARD))
    script.hold(1, Side.LEFT, Side.RIGHT)
    script.step(contacts=(touch, replace(touch, force=2.0)))
    script.step(rings=script.scene.rings[:2], contacts=(touch,))
    return found


def columns_of(scenes, *paths):
    return read_columns(SCENE, [Codec("lapsim").encode(scene) for scene in scenes], paths)


def test_fields_are_found_behind_strings_and_lists_of_any_length(scenes):
    paths = (
        "stamp",
        "step",
        "right.tip",
        "right.measured.jaw",
        "left.ignored",
        "left.command.valid",
    )
    columns = columns_of(scenes, *paths)
    assert columns["stamp"] == pytest.approx([scene.stamp for scene in scenes], abs=1e-9)
    assert columns["step"].tolist() == [scene.step for scene in scenes]
    assert columns["right.tip"].tolist() == [list(scene.right.tip) for scene in scenes]
    assert columns["right.measured.jaw"].tolist() == [scene.right.measured.jaw for scene in scenes]
    assert columns["left.ignored"].tolist() == ["", *["stale é"] * 4]
    assert columns["left.command.valid"].all()


def test_lists_are_padded_to_their_longest(scenes):
    columns = columns_of(scenes, "rings", "rings.holders", "contacts.force", "rings.position")
    assert columns["rings"].tolist() == [6, 6, 6, 6, 2]
    assert columns["rings.holders"].shape == (5, 6, 2)
    assert columns["rings.holders"][:, 1, 1].tolist() == ["", "", "right", "right", "right"]
    np.testing.assert_equal(columns["contacts.force"][2:], [[np.nan] * 2, [0.5, 2], [0.5, np.nan]])
    assert np.isnan(columns["rings.position"][4, 2:]).all()


def test_no_messages_and_empty_lists_still_give_columns(scenes):
    assert columns_of([], "left.tip", "left.plant")["left.tip"].shape == (0, 3)
    assert columns_of(scenes[:1], "contacts.position")["contacts.position"].shape == (1, 0, 3)


@pytest.mark.parametrize("cut", range(6))
def test_batches_join_into_the_same_columns(scenes, cut):
    paths = ("step", "left.ignored", "rings.holders", "rings.position", "contacts.force")
    joined = join_columns([columns_of(scenes[:cut], *paths), columns_of(scenes[cut:], *paths)])
    np.testing.assert_equal(joined, columns_of(scenes, *paths))


def test_either_byte_order_is_read(scenes):
    little = Codec("lapsim").encode(scenes[3])
    big = typestore().serialize_cdr(decode_message(SCENE, little), SCENE, little_endian=False)
    forces = read_columns(SCENE, [little, bytes(big)], ["contacts.force"])["contacts.force"]
    assert forces.tolist() == [[0.5, 2.0]] * 2


def test_a_short_message_is_refused_and_never_read_into_the_next(scenes):
    data = Codec("lapsim").encode(scenes[0])
    for length in (0, 3, 100, len(data) - 1):
        with pytest.raises(ValueError, match="cut short"):
            read_columns(SCENE, [data[:length], data], ["step"])
