import numpy as np
import pytest

from lapsim_ros.core.errors import LapsimError
from lapsim_ros.reach import obj_file
from lapsim_ros.reach.surface_file import load_surface

POINTS = "v 0 0 0\nv 20 0 0\nv 20 10 0\nv 0 10 0\nvt 0 0\nvt 1 0\nvt 1 1\nvt 0 1\n"
QUAD = POINTS + "f 1/1 2/2 3/3 4/4\n"
# A quarter turn about x, in millimetres.
POSE = "pose: [[1e-3, 0, 0, 0.01], [0, 0, -1e-3, 0.04], [0, 1e-3, 0, -0.1], [0, 0, 0, 1]]\n"


@pytest.fixture
def load(tmp_path, description):
    def write_and_load(mesh=QUAD, pose=POSE, by="pièce 1.obj"):
        (tmp_path / "pièce 1.obj").write_bytes(mesh if isinstance(mesh, bytes) else mesh.encode())
        if pose is not None:
            (tmp_path / "pièce 1.yaml").write_text(pose)
        return load_surface(tmp_path / by, description)

    return write_and_load


@pytest.mark.parametrize("by", ["pièce 1.obj", "pièce 1.yaml"])
def test_units_and_place_come_from_the_pose(load, by):
    surface = load(pose=POSE + "vertices: 4\ntriangles: 2\n", by=by)
    assert np.allclose(surface.bounds, [(0.01, 0.04, -0.1), (0.03, 0.04, -0.09)])
    assert np.allclose(surface.normals, (0, -1, 0))
    assert surface.faces.tolist() == [1, 1]


def test_the_files_own_normals_are_turned_with_it(load):
    surface = load(POINTS + "vn 0 3 4\nf 1/1/1 2/2/1 3/3/1\n")
    assert np.allclose(surface.normals, (0, -0.8, 0.6))


@pytest.mark.parametrize(
    "mesh",
    [
        "\N{BYTE ORDER MARK}" + QUAD.replace("\n", "\r\n").replace(" ", "\t"),
        "# a comment\nmtllib absent.mtl\no Plane\ns off\n" + QUAD.replace("4/4", "4/4 # last"),
        f"# pièce\n{QUAD}".encode("utf-16"),
        f"# pièce\n{QUAD}".encode("cp1252"),
        POINTS + "f -4/-4 -3/-3 \\\n -2/-2 -1/-1",
        QUAD.replace("v 20 0 0", "v 2e1 0 0 0.5 0.5 0.5").replace("vt 1 0", "vt 1 0 0"),
    ],
)
def test_exporters_habits_change_nothing(load, mesh):
    assert np.array_equal(load(mesh).corners, load().corners)


@pytest.mark.parametrize(
    ("mesh", "cause"),
    [
        (POINTS + "f 1 2 3\n", "line 9: a face has no UVs"),
        (POINTS + "vn 0 0 1\nf 1//1 2//1 3//1\n", "no UVs"),
        (POINTS + "f 1/1 2/2 5/3\n", "'v' number 5, but 4 come before"),
        (POINTS + "f 1/1 2/2 3/0\n", "'vt' number 0"),
        (POINTS + "f 1/1 2/2\n", "fewer than 3 corners"),
        (POINTS, "no faces"),
        (QUAD.replace("20 10", "20,5 10"), "line 3: 'v' needs 3 numbers"),
        (QUAD.replace("20 10", "nan 10"), "needs 3 numbers"),
        (QUAD.replace("vt 1 1", "vt 2 1"), "pack them between 0 and 1"),
    ],
)
def test_a_bad_mesh_is_refused(load, mesh, cause):
    with pytest.raises(LapsimError, match=f"pièce 1.obj: .*{cause}"):
        load(mesh)


@pytest.mark.parametrize(
    ("pose", "cause"),
    [
        (None, "has no pose"),
        (POSE.replace("-1e-3", "1e-3"), "is mirrored"),
        (POSE.replace("-1e-3", "-2e-3"), "not uniform"),
        (POSE.replace("[1e-3, 0,", "[1e-3, 2e-4,"), "not uniform"),
        (POSE.replace("1e-3", "0"), "not uniform"),
        (POSE.replace("1e-3", "1"), "must give metres"),
        (POSE.replace("[0, 0, 0, 1]", "[0.1, 0, 0, 1]"), "write it by rows"),
        (POSE.replace("0.04", "0,04"), "has 5 values"),
        (POSE + "vertices: 5", "states 5 vertices, but the mesh has 4"),
        (POSE + "triangles: 1", "states 1 triangles, but the mesh has 2"),
        (POSE + "mesh: other.obj", "places other.obj"),
        (POSE + "mesh: ~meshes/liver.obj", "names no user's home"),
        (POSE + "schema_version: 2", "update lapsim_ros"),
        (POSE.replace("pose", "poze"), "did you mean 'pose'"),
    ],
)
def test_a_bad_pose_is_refused(load, pose, cause):
    with pytest.raises(LapsimError, match=cause):
        load(pose=pose)


def test_the_size_limits_hold(load, monkeypatch):
    with pytest.raises(LapsimError, match="over 200000 triangles"):
        load(POINTS + "f 1/1 2/2 3/3\n" * 200_001)
    with pytest.raises(LapsimError, match="over 200000 triangles"):
        load(POINTS + "f" + " 1/1" * 200_003)
    monkeypatch.setattr(obj_file, "MAX_OBJ_BYTES", 1 << 20)
    with pytest.raises(LapsimError, match="over the 1 MiB limit"):
        load(QUAD + "#" * (1 << 20))
