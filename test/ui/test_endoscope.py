import math
import subprocess
import sys
from dataclasses import replace

import numpy as np
import pytest

from lapsim_ros.core import palette
from lapsim_ros.core.geometry.kinematics import pose_for_contact, tool_points
from lapsim_ros.core.types.basics import Point, Side
from lapsim_ros.core.types.task import Goal
from lapsim_ros.ui.endoscope import graphics
from lapsim_ros.ui.endoscope.renderer import Endoscope
from lapsim_ros.ui.endoscope.view import View
from lapsim_ros.ui.situation import Situation
from support.pictures import colour_at, looks_like
from support.scenes import first_scene, ring_on, tool_at, view_of

SIZE = (640, 480)


@pytest.fixture(scope="module")
def endoscope(description):
    endoscope = Endoscope(description, view_of(description, first_scene(description)).model)
    yield endoscope
    endoscope.close()


def tube_of(description, seat):
    return np.add(description.seats[seat], (description.ring_radius, 0, 0))


def test_each_ring_is_where_the_scene_says_in_its_own_colour(endoscope, description):
    seats = (6, 1, 8, 3)
    picture = endoscope.render(view_of(description, first_scene(description, seats)), SIZE)
    for ring, seat in enumerate(seats):
        pixel = colour_at(picture, description, tube_of(description, seat))
        assert looks_like(pixel, palette.object_colour(ring))
    assert looks_like(colour_at(picture, description, tube_of(description, 0)), palette.BOARD)


@pytest.mark.parametrize("side", Side)
def test_jaws_are_drawn_where_the_kinematics_put_them(endoscope, description, side):
    opened = pose_for_contact(description, side, Point(0.0, 0.042, -0.07), roll=0.4, jaw=1.0)
    pictures = [
        endoscope.render(
            view_of(
                description, first_scene(description, **{side: tool_at(description, side, pose)})
            ),
            SIZE,
        )
        for pose in (opened, opened._replace(jaw=0.0))
    ]
    for end in tool_points(description, side, opened).jaw_ends:
        with_jaw, without = (colour_at(picture, description, end) for picture in pictures)
        assert looks_like(with_jaw, palette.STEEL)
        assert np.abs(with_jaw - without).max() > 20


def test_a_shadow_lies_straight_below_and_fades_with_height(endoscope, description):
    below = Point(0.0, 0.01, description.board_top.z)

    def brightness(height):
        centre = Point(description.ring_radius, below.y, below.z + height)
        scene = first_scene(description, rings=(ring_on(description, 0, position=centre),))
        return colour_at(
            endoscope.render(view_of(description, scene), SIZE), description, below
        ).sum()

    assert brightness(0.02) < brightness(0.05) < brightness(0.2)


def test_a_matching_peg_shows_even_without_aids(endoscope, description):
    scene = first_scene(description)
    view = view_of(description, scene, (Goal(ring=3, seats=(6,)),), aids=False)
    peg = description.seats[6]._replace(z=description.board_top.z + description.peg_height / 2)
    pixel = colour_at(endoscope.render(view, SIZE), description, peg)
    assert looks_like(pixel, palette.object_colour(3))


def test_aids_mark_the_board_under_each_tip(endoscope, description):
    scene = first_scene(description)
    plain, aided = (
        endoscope.render(view_of(description, scene, (), aids=aids), SIZE) for aids in (False, True)
    )
    tip = scene.right.contact
    spot = tip._replace(z=description.board_top.z)
    assert looks_like(colour_at(aided, description, spot), palette.SIDES[Side.RIGHT])
    assert not looks_like(colour_at(plain, description, spot), palette.SIDES[Side.RIGHT])


def test_the_quality_for_a_gpu_draws_the_same_scene(endoscope, description):
    scene = first_scene(description)
    finer = Endoscope(
        description,
        view_of(description, scene).model,
        replace(graphics.GPU, frame_width=SIZE[0], samples=4),
    )
    first, second = (
        each.render(view_of(description, scene), SIZE).astype(int) for each in (finer, endoscope)
    )
    finer.close()
    assert 0 < np.abs(first - second).mean() < 4


def test_a_view_draws_again_only_for_a_change_and_follows_a_new_box(description):
    situation = Situation()
    view = View(situation)
    assert view.picture(SIZE) is None
    situation.description, situation.scene = description, first_scene(description)
    first = view.picture((400, 900))
    assert first.shape == (300, 400, 3)
    situation.scene = replace(situation.scene, step=2)
    assert view.picture((400, 900)) is first
    lost = replace(situation.scene.left, measured=description.low._replace(yaw=math.nan))
    situation.scene = replace(situation.scene, left=lost)
    assert view.picture((400, 900)) is first
    situation.description = replace(description, peg_height=0.02)
    situation.scene = first_scene(description)
    assert (view.picture((400, 900)) != first).any()
    view.close()


def test_a_missing_driver_names_the_packages(monkeypatch):
    monkeypatch.setenv("__EGL_VENDOR_LIBRARY_FILENAMES", "no-such-driver.json")
    code = "from lapsim_ros.ui.endoscope.graphics import open_context; open_context()"
    ran = subprocess.run([sys.executable, "-c", code], capture_output=True, text=True, check=False)
    assert "LapsimError" in ran.stderr.splitlines()[-1]
    assert "apt install libegl1" in ran.stderr.splitlines()[-1]
