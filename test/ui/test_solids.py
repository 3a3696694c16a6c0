from dataclasses import replace

import numpy as np
import pytest
from scipy.spatial.transform import Rotation

from lapsim_ros.core.conversions import markers
from lapsim_ros.core.types.basics import Point, Side
from lapsim_ros.ui import solids
from support.scenes import first_scene, view_of


@pytest.mark.parametrize("side", Side)
def test_a_shaft_runs_from_its_tip_to_its_pivot(description, side):
    scene = first_scene(description)
    shaft = next(s.shape for s in solids.solids(view_of(description, scene)) if side in s.group)
    half = Rotation.from_quat(shaft.orientation).apply((0, 0, shaft.size.z / 2))
    assert shaft.position + half == pytest.approx(description.pivot(side))
    assert shaft.position - half == pytest.approx(scene.tool(side).tip)


def test_the_endoscopes_frame_looks_at_its_target_with_a_level_horizon(description):
    description = replace(description, camera_position=Point(0.05, -0.1, 0.03))
    eye = next(solids.frames(view_of(description, first_scene(description))))
    right, down, ahead = Rotation.from_quat(eye.orientation).as_matrix().T
    sight = np.subtract(description.camera_target, description.camera_position)
    assert ahead == pytest.approx(sight / np.linalg.norm(sight))
    assert right[2] == pytest.approx(0)
    assert down[2] < 0


def test_transforms_hang_from_the_namespaces_fixed_frame(description):
    from lapsim_ros.core.conversions.convert import Converter
    from lapsim_ros.runtime.ros.ports import message_class

    scene = first_scene(description)
    sent = markers.transforms(
        solids.frames(view_of(description, scene)), 2.5, Converter(message_class, "/a")
    )
    assert {(t.header.frame_id, t.header.stamp.sec) for t in sent} == {("a/trainer", 2)}
    places = {t.child_frame_id: t.transform.translation.x for t in sent}
    assert places["a/left_shaft_tip"] == scene.left.tip.x
    assert places["a/ring_5"] == scene.rings[5].position.x


def test_pegs_and_rings_keep_their_released_names_and_kinds(description):
    scene = first_scene(description)
    shapes = {(s.group, s.number): s.shape for s in solids.solids(view_of(description, scene))}
    assert (shapes["pegs", 11].kind, shapes["rings", 5].kind) == ("cylinder", "torus")
    assert shapes["pegs", 11].position[:2] == pytest.approx(description.seats[11][:2])
    assert shapes["rings", 5].position == pytest.approx(scene.rings[5].position)
    assert shapes["rings", 5].orientation == pytest.approx((0, 0, 0, 1))
