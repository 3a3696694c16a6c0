import dataclasses

import numpy as np
import pytest

from lapsim_ros.core.errors import LapsimError
from lapsim_ros.reach.surface import board_surface
from lapsim_ros.reach.surface_file import load_surface
from lapsim_ros.reach.uv_table import MAP_SIZE, OVERLAP, UvTable, pixel_of
from support.surfaces import hill_height, write_hill


@pytest.fixture(scope="module")
def hill(tmp_path_factory, description):
    return load_surface(write_hill(tmp_path_factory.mktemp("hill")), description)


@pytest.mark.parametrize("size", [16, 100, MAP_SIZE])
def test_vertex_to_pixel_to_position_errs_by_less_than_a_pixel(hill, size):
    table = UvTable(hill, size)
    columns, rows = pixel_of(hill.uvs.reshape(-1, 2), size).T
    assert (table.triangles[rows, columns] >= 0).all()
    positions, _ = table.look_up_many(columns, rows)
    errors = np.linalg.norm(positions - hill.corners.reshape(-1, 3), axis=1)
    assert errors.max() < 0.06 / (0.8 * size)


def test_every_pixel_of_the_island_lies_on_the_surface(hill):
    # At this size, many pixel centres fall exactly on the edges between triangles.
    table = UvTable(hill, 300)
    assert (table.triangles[30:270, 30:270] >= 0).all()
    rows, columns = np.mgrid[30:270, 30:270].reshape(2, -1)
    positions, normals = table.look_up_many(columns, rows)
    x, y = (columns + 0.5 - 150) / 4, (150 - rows - 0.5) / 4
    assert np.allclose(positions[:, :2], np.column_stack([x, y + 42]) / 1000, atol=1e-12)
    assert np.allclose(positions[:, 2], (hill_height(x, y) - 103) / 1000, atol=3e-4)
    assert np.allclose(np.linalg.norm(normals, axis=1), 1)
    assert (normals[:, 2] > 0.7).all()


@pytest.mark.parametrize(
    ("pixel", "reason"),
    [((2, 2), "in a gap"), ((-1, 50), "off the map"), ((50, 100), "off the map")],
)
def test_a_pixel_with_no_surface_is_refused(hill, pixel, reason):
    with pytest.raises(LapsimError, match=reason):
        UvTable(hill, 100).look_up(pixel)


def test_a_pixel_that_faces_share_is_refused(hill):
    uvs = hill.uvs.copy()
    uvs[0] = [(0.4, 0.4), (0.6, 0.4), (0.5, 0.6)]
    table = UvTable(dataclasses.replace(hill, uvs=uvs), 100)
    assert (table.triangles == OVERLAP).sum() == pytest.approx(200, abs=10)
    with pytest.raises(LapsimError, match="UVs overlap"):
        table.look_up((50, 50))


@pytest.mark.parametrize("every_face", [[(0, 0), (1, 0), (0, 1)], [(0.5, 0.5)] * 3])
def test_a_mesh_that_was_never_unwrapped_is_refused(hill, every_face):
    uvs = np.broadcast_to(np.array(every_face, float), hill.uvs.shape)
    with pytest.raises(LapsimError, match="unwrap the mesh"):
        UvTable(dataclasses.replace(hill, uvs=uvs))


def test_the_boards_map_is_the_view_from_above(description):
    table = UvTable(board_surface(description))
    middle = table.look_up((512, 512))
    assert middle.position == pytest.approx(description.board_top, abs=1e-4)
    assert (middle.normal, middle.face) == ((0, 0, 1), 1)
    near_left_peg = table.look_up((206, 716))
    assert near_left_peg.position == pytest.approx((-0.033, 0.02, -0.104), abs=1e-4)
    assert (near_left_peg.normal, near_left_peg.face) == (pytest.approx((0, 0, 1)), 2)
