"""Compile models, and reduce an exercise's to simple solids for programs that have no MuJoCo."""

import functools
from xml.etree import ElementTree as ET

import mujoco

from lapsim_ros.core.errors import LapsimError
from lapsim_ros.core.geometry import rotation
from lapsim_ros.core.geometry.kinematics import along
from lapsim_ros.core.types.basics import Point
from lapsim_ros.core.types.model import Shape, ShapeKind
from lapsim_ros.sim import exercise_model
from lapsim_ros.sim.mjcf import scalar_last

_EMPTY_BOX = f"<mujoco><default>{exercise_model.CLASSES}</default></mujoco>"
_GEOM = mujoco.mjtGeom


def compile_model(root: ET.Element) -> mujoco.MjModel:
    """Compile a box with an exercise in it, or raise `LapsimError`."""
    try:
        return mujoco.MjModel.from_xml_string(ET.tostring(root, encoding="unicode"))
    except ValueError as error:
        cause = " ".join(str(error).split()).partition(", line ")[0]  # a line of the joined text
        raise LapsimError(f"MuJoCo refuses the exercise's model ({cause}); correct it") from None


@functools.lru_cache(maxsize=4)
def shapes_of(mjcf: str) -> tuple[Shape, ...]:
    """Return the visible geoms. A mesh that is no torus stands as the box around it."""
    root = exercise_model.joined(_EMPTY_BOX, mjcf, exercise_model.LOOKS)
    tori = {mesh.get("name") for mesh in root.iterfind(".//mesh[@builtin='supertorus']")}
    model = compile_model(root)
    data = mujoco.MjData(model)
    data.qpos[:] = [0, 0, 0, 1, 0, 0, 0] * model.njnt  # so that poses come out in a body's frame
    mujoco.mj_kinematics(model, data)
    return tuple(
        _shape(model, data, geom, tori)
        for geom in range(model.ngeom)
        if model.geom_group[geom] < exercise_model.HIDDEN_GROUP
    )


def _shape(model: mujoco.MjModel, data: mujoco.MjData, index: int, tori: set[str | None]) -> Shape:
    geom, quat = model.geom(index), model.geom_quat[index].copy()
    mujoco.mju_mat2Quat(quat, data.geom_xmat[index])
    position, orientation = Point(*data.geom_xpos[index].tolist()), scalar_last(quat.tolist())
    extent = (2 * model.geom_aabb[index, 3:]).tolist()
    kind, made_as = ShapeKind.BOX, int(geom.type[0])
    if made_as in (_GEOM.mjGEOM_SPHERE, _GEOM.mjGEOM_ELLIPSOID):
        kind = ShapeKind.ELLIPSOID
    elif made_as in (_GEOM.mjGEOM_CAPSULE, _GEOM.mjGEOM_CYLINDER):
        kind = ShapeKind.CYLINDER
    elif made_as == _GEOM.mjGEOM_MESH and model.mesh(geom.dataid[0]).name in tori:
        # The compiler has turned the mesh onto its principal axes, in any order.
        own_turn = scalar_last(model.mesh_quat[geom.dataid[0]].tolist())
        orientation = rotation.compose(orientation, rotation.inverse(own_turn))
        kind, extent = ShapeKind.TORUS, [max(extent), max(extent), min(extent)]
    else:
        centre = Point(*model.geom_aabb[index, :3].tolist())
        position = along(position, rotation.rotate(orientation, centre), 1.0)
    root = model.body(model.body_rootid[geom.bodyid[0]])
    painted = geom.matid[0] >= 0 and geom.rgba.tolist() == [0.5, 0.5, 0.5, 1.0]
    return Shape(
        name=geom.name,
        body=root.name if root.jntnum[0] else "",
        kind=kind,
        position=position,
        orientation=orientation,
        size=Point(*extent),
        rgba=tuple((model.mat_rgba[geom.matid[0]] if painted else geom.rgba).tolist()),
    )
