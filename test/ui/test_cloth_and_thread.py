import math
from contextlib import closing
from dataclasses import replace

import numpy as np
import pytest

from lapsim_ros.core import palette
from lapsim_ros.core.geometry.kinematics import pose_for_tip
from lapsim_ros.core.types.basics import Point, Side
from lapsim_ros.core.types.model import DeformableModel, SceneModel
from lapsim_ros.core.types.objects import DeformableState, ObjectStates
from lapsim_ros.core.types.scoring import TaskMarks, Tint
from lapsim_ros.ui import solids
from lapsim_ros.ui.endoscope import graphics
from lapsim_ros.ui.endoscope.deformables import deformables
from lapsim_ros.ui.endoscope.renderer import Endoscope
from lapsim_ros.ui.scene_view import scene_view
from lapsim_ros.ui.situation import Situation
from support.pictures import colour_at, looks_like
from support.scenes import first_scene, tool_at

SIZE = (640, 480)
RED, GREEN, BLUE = np.eye(3)
MIDDLE = np.array((0.0, 0.03, -0.092))  # 20 mm above the board
SIDE, SPACING = 13, 0.004
FLAT = np.array([(x, y, 0) for y in range(-6, 7) for x in range(-6, 7)]) * SPACING
WEAVE = np.array(
    [(p, p + 1) for p in range(SIDE**2) if (p + 1) % SIDE]
    + [(p + SIDE, p) for p in range(SIDE**2 - SIDE)]
)


def flat(values):
    return tuple(np.ravel(values).tolist())


def thing(name, points, links, radius=0.0004, colour=RED):
    return DeformableModel(
        name=name, points=flat(points), links=flat(links), radius=radius, rgba=(*colour, 1.0)
    )


def strand(name, points, *look):
    return thing(name, points, [(p, p + 1) for p in range(len(points) - 1)], *look)


GAUZE = thing("gauze", MIDDLE + FLAT, WEAVE)


@pytest.fixture(scope="module")
def show(description):
    graphics.choose_back_end()
    from lapsim_ros.sim.shapes import shapes_of

    def show(*things, states=(), tints=(), mjcf="<mujoco/>"):
        scene = first_scene(description, rings=())
        model = SceneModel(
            simulator_id=scene.simulator_id,
            exercise="",
            level="",
            has_object_states=True,
            mjcf=mjcf,
            shapes=shapes_of(mjcf),
            deformables=things,
        )
        situation = Situation(
            description=description,
            scene=scene,
            model=model,
            objects=ObjectStates(deformables=states),
            marks=TaskMarks(attempt=1, tints=tints),
        )
        return scene_view(situation, aids=False)

    return show


@pytest.fixture(scope="module", params=[0, 4], ids=["plain", "multisampled"])
def endoscope(request, description, show):
    quality = replace(graphics.SOFTWARE, samples=request.param)
    endoscope = Endoscope(description, show().model, quality)
    yield endoscope
    endoscope.close()


def triangles_of(view):
    (only,) = deformables(view, graphics.SOFTWARE.slices)
    return only.surface.vertices[only.surface.triangles]


def areas(triangles):
    a, b, c = triangles.transpose(1, 0, 2)
    return np.linalg.norm(np.cross(b - a, c - a), axis=1) / 2


def test_a_freed_disc_is_round_wherever_it_is_taken(show):
    radius, away = 0.0135, np.array((0.1, 0.0, 0.0))
    outside = np.linalg.norm(FLAT, axis=1) - radius
    first, second = outside[WEAVE].T
    cut = np.flatnonzero(first * second < 0)
    upright = FLAT[:, [1, 2, 0]] + away
    state = DeformableState(
        name="gauze",
        points=flat(MIDDLE + np.where(outside[:, None] < 0, upright, FLAT)),
        cut_links=flat(cut),
        cut_at=flat(first[cut] / (first - second)[cut]),
    )
    triangles = triangles_of(show(GAUZE, states=(state,))) - MIDDLE
    disc = triangles[triangles[:, 0, 0] > away[0] / 2] - away
    assert areas(triangles).sum() == pytest.approx(((SIDE - 1) * SPACING) ** 2)
    assert areas(disc).sum() == pytest.approx(math.pi * radius**2, rel=0.02)
    assert np.linalg.norm(disc, axis=2).max() == pytest.approx(radius, abs=0.0001)
    assert disc[..., 1] == pytest.approx(0)


def test_any_cuts_leave_all_of_the_cloth(show):
    chance = np.random.default_rng(0)
    for count in (1, 40, 200, len(WEAVE)):
        cut, at = chance.permutation(len(WEAVE))[:count], chance.random(count).round(1)
        state = DeformableState(
            name="gauze", points=GAUZE.points, cut_links=flat(cut), cut_at=flat(at)
        )
        area = areas(triangles_of(show(GAUZE, states=(state,)))).sum()
        assert area == pytest.approx(((SIDE - 1) * SPACING) ** 2)


def test_there_is_no_cell_beside_a_link_that_a_grid_lacks(show):
    slit = thing("drain", MIDDLE + FLAT, np.delete(WEAVE, [200, 201, 202], axis=0))
    assert areas(triangles_of(show(slit))).sum() == pytest.approx((144 - 4) * SPACING**2)


@pytest.mark.parametrize("length", [0.0, 0.02])
def test_a_strand_is_a_capsule_even_with_parked_particles(show, length):
    ends = [MIDDLE] * 5 + [MIDDLE + length * np.array((0.6, 0.0, 0.8))] * 3
    area = areas(triangles_of(show(strand("foam", ends, 0.0035)))).sum()
    assert area == pytest.approx(math.tau * 0.0035 * (length + 2 * 0.0035), rel=0.03)


def test_both_faces_of_a_cloth_are_lit_and_ink_shows_on_it(endoscope, description, show):
    ink = strand("ink", MIDDLE + FLAT[6 * SIDE : 7 * SIDE], 0.0004, BLUE)
    turned = DeformableState(name="gauze", points=flat(MIDDLE + FLAT * (-1, 1, 1)))
    front, back = (endoscope.render(show(GAUZE, ink, states=s), SIZE) for s in ((), (turned,)))
    assert np.abs(front.astype(int) - back).mean() < 0.2
    assert looks_like(colour_at(back, description, MIDDLE + FLAT[SIDE + 1]), RED)
    assert {colour_at(back, description, p).argmax() for p in MIDDLE + FLAT[79:90]} == {2}


def test_the_nearer_strand_hides_the_other_in_colour_and_depth(endoscope, description, show):
    eye, target = np.array(description.camera_position), np.array(description.camera_target)
    near, far = (eye + share * (target - eye) for share in (0.8, 0.9))
    over = strand("over", near + 0.01 * np.array((-RED, RED)), 0.001, GREEN)
    under = strand("under", far + 0.005 * np.array((-BLUE, BLUE)), 0.001, BLUE)
    buried = strand("buried", [target + 0.3 * (target - eye)] * 2, 0.01)
    view = show(over, under, buried)
    picture = endoscope.render(view, SIZE).astype(int)
    assert colour_at(picture, description, target).argmax() == 1
    assert (picture[..., 0] - picture[..., 2]).max() < 200
    depth = colour_at(endoscope.render_depth(view, SIZE), description, target)
    assert depth == pytest.approx(math.dist(eye, near) - 0.001, abs=0.0003)


@pytest.mark.parametrize("model", [GAUZE, strand("gauze", MIDDLE + FLAT[:SIDE], 0.001)])
def test_a_tint_recolours_or_hides_it_with_its_shadow(endoscope, description, show, model):
    place = MIDDLE + FLAT[6] + 0.0005 * GREEN
    below = (*place[:2], description.board_top.z)
    green, hidden = (show(model, tints=(Tint("gauze", (*GREEN, alpha)),)) for alpha in (1, 0))
    picture, bare = endoscope.render(green, SIZE), endoscope.render(show(), SIZE)
    assert colour_at(picture, description, place).argmax() == 1
    assert looks_like(shadow := colour_at(picture, description, below), palette.BOARD)
    assert shadow.sum() < 0.85 * colour_at(bare, description, below).sum()
    assert (endoscope.render(hidden, SIZE) == bare).all()
    shown, gone = ([*solids.solids(view)][1] for view in (green, hidden))
    assert (shown.rgba, len(shown.ends), gone.ends) == ((*GREEN, 1), len(model.links) / 2, [])


@pytest.mark.parametrize("cover", ["cloth", "pad"])
def test_a_tools_shadow_falls_on_what_covers_the_board(description, show, cover):
    box = f'<geom name="pad" type="box" size=".024 .024 .002" pos="0 .03 {MIDDLE[2] - 0.002}"/>'
    pad = f"<mujoco><worldbody>{box}</worldbody></mujoco>"
    view = show(GAUZE) if cover == "cloth" else show(mjcf=pad)
    below = MIDDLE - 0.01 * (RED + GREEN)
    pose = pose_for_tip(description, Side.LEFT, Point(*below + 0.025 * BLUE))
    above = replace(view, scene=replace(view.scene, left=tool_at(description, Side.LEFT, pose)))
    with closing(Endoscope(description, view.model)) as endoscope:
        lit, shaded, again = (endoscope.render(each, SIZE) for each in (view, above, view))
    assert (
        colour_at(shaded, description, below).sum()
        < 0.85 * colour_at(lit, description, below).sum()
    )
    assert (again == lit).all()


def test_the_state_of_another_model_is_not_applied(show):
    stale = DeformableState(name="gauze", points=(0.0,) * 6, cut_links=(999,), cut_at=(0.5,))
    assert (triangles_of(show(GAUZE, states=(stale,))) == triangles_of(show(GAUZE))).all()
