"""Load a lab's own surface: an OBJ mesh, and beside it a file with its pose in the box."""

import contextlib
import os
from pathlib import Path
from typing import Any

import numpy as np

from lapsim_ros.core.errors import LapsimError
from lapsim_ros.core.geometry.reach import Floats
from lapsim_ros.core.parameter_values import Rule, coerce
from lapsim_ros.core.paths import user_data_dir
from lapsim_ros.core.types.description import Description
from lapsim_ros.core.user_path import user_path
from lapsim_ros.core.yaml_file import prefix_errors, read_mapping
from lapsim_ros.reach.fields import check_keys, check_version, write_whole
from lapsim_ros.reach.obj_file import Mesh, read_obj
from lapsim_ros.reach.surface import BOARD, Surface, board_surface, flat_normals, unit

_POSE_SUFFIXES = (".yaml", ".yml", ".json")
_SHAPE_TOLERANCE = 2e-3  # lets a rotation be typed to three decimals
_FARTHEST = 2.0  # m from the trainer's origin
_SMALLEST = 0.001  # m across


def load_surface(name: str | Path, description: Description) -> Surface:
    """Return the board for `board`, or else the surface of an OBJ file or of its pose file."""
    if name == BOARD:
        return board_surface(description)
    path = user_path(name)
    if not os.path.isfile(path):  # noqa: PTH113 - Path.is_file raises on names that are too long
        raise LapsimError(f"there is no surface at {path}; give an .obj file, or '{BOARD}'")
    if path.suffix.lower() not in (".obj", *_POSE_SUFFIXES):
        raise LapsimError(f"{path} is not an .obj file or a pose file; export it as Wavefront OBJ")
    is_mesh = path.suffix.lower() == ".obj"
    pose_file = _pose_file_beside(path) if is_mesh else path
    content = read_mapping(pose_file)
    with prefix_errors(pose_file):
        check_version(content)
        check_keys(content, ["pose"], ["schema_version", "mesh", "vertices", "triangles"])
        pose = _pose(content["pose"])
        named = coerce("mesh", content.get("mesh", f"{path.stem}.obj"), str, Rule())
        mesh_file = pose_file.parent / user_path(named)
        if is_mesh and mesh_file.resolve() != path.resolve():
            raise LapsimError(f"it places {named}, not {path.name}; correct its 'mesh'")
    mesh = read_obj(mesh_file)
    with prefix_errors(pose_file):
        _check_counts(content, mesh)
        return _placed(mesh, pose, pose_file.resolve())


def remember(surface: Surface) -> None:
    """Note which surface was used, if the user's data folder allows."""
    with contextlib.suppress(OSError):
        write_whole(_memory(), str(surface.file or BOARD))


def remembered() -> str:
    """Return the name of the surface that was used last."""
    try:
        return os.fsdecode(_memory().read_bytes()) or BOARD
    except OSError:
        return BOARD


def _memory() -> Path:
    return user_data_dir() / "last_surface"


def _pose_file_beside(mesh: Path) -> Path:
    for suffix in _POSE_SUFFIXES:
        if mesh.with_suffix(suffix).is_file():
            return mesh.with_suffix(suffix)
    raise LapsimError(
        f"{mesh} has no pose, so its units and place are unknown; write {mesh.stem}.yaml beside "
        "it, with 'pose:' and a 4 x 4 matrix from the mesh to the trainer frame in metres"
    )


def _pose(rows: Any) -> Floats:
    """Return a 4 x 4 matrix that only turns, moves, and scales evenly."""
    flat = rows
    if isinstance(rows, list) and len(rows) == 4:
        flat = [
            v for row in rows for v in coerce("pose row", row, tuple[float, ...], Rule(length=4))
        ]
    pose = np.reshape(coerce("pose", flat, tuple[float, ...], Rule(length=16)), (4, 4))
    if not np.allclose(pose[3], [0, 0, 0, 1]):
        raise LapsimError(
            "the pose's last row is not 0, 0, 0, 1; write it by rows, with the position in the "
            "last column"
        )
    scales = np.linalg.svd(pose[:3, :3], compute_uv=False)
    if not scales[2] > scales[0] * (1 - _SHAPE_TOLERANCE):
        raise LapsimError(
            f"the pose is not uniform: it scales by {scales[2]:.4g} to {scales[0]:.4g}; "
            "apply any stretch or shear to the mesh before exporting it"
        )
    if np.linalg.det(pose[:3, :3]) < 0:
        raise LapsimError("the pose is mirrored; mirror the mesh instead, and give a pure rotation")
    return pose


def _check_counts(content: dict[str, Any], mesh: Mesh) -> None:
    for key, found in (("vertices", mesh.vertex_count), ("triangles", len(mesh.corners))):
        if key in content and (stated := coerce(key, content[key], int, Rule())) != found:
            raise LapsimError(
                f"it states {stated} {key}, but the mesh has {found}; "
                "export the mesh and its pose together"
            )


def _placed(mesh: Mesh, pose: Floats, file: Path) -> Surface:
    corners = mesh.corners @ pose[:3, :3].T + pose[:3, 3]
    farthest, across = np.abs(corners).max(), np.ptp(corners.reshape(-1, 3), axis=0).max()
    if not (farthest <= _FARTHEST and across >= _SMALLEST):
        raise LapsimError(
            f"the surface is {across:.3g} m across and reaches {farthest:.3g} m from the trainer; "
            "the pose must give metres, so scale a mesh in millimetres by 0.001"
        )
    given = mesh.normals.any(axis=2, keepdims=True)
    normals = np.where(given, unit(mesh.normals @ pose[:3, :3].T), flat_normals(corners))
    return Surface(file=file, corners=corners, normals=normals, uvs=mesh.uvs, faces=mesh.faces)
