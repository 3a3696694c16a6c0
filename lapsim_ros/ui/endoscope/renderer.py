"""The endoscope's picture: the exercise's model in a box that is made to be looked at."""

import functools
import math
from pathlib import Path
from typing import Any
from xml.etree import ElementTree as ET

import cv2
import jinja2
import numpy as np
from numpy.typing import NDArray

from lapsim_ros.core import palette
from lapsim_ros.core.geometry.kinematics import orientation
from lapsim_ros.core.types.basics import Joints, Point, Quaternion, Side
from lapsim_ros.core.types.description import Description
from lapsim_ros.core.types.model import SceneModel
from lapsim_ros.sim import exercise_model
from lapsim_ros.sim.mjcf import scalar_first
from lapsim_ros.ui.endoscope.board_texture import BoardTexture, Pixels
from lapsim_ros.ui.endoscope.deformables import deformables
from lapsim_ros.ui.endoscope.graphics import Quality, open_context
from lapsim_ros.ui.endoscope.jaw_mesh import jaw_mesh
from lapsim_ros.ui.instruments import Instrument, instruments
from lapsim_ros.ui.scene_view import SceneView

_TEMPLATE = Path(__file__).with_name("endoscope.xml.j2")
_OUT_OF_SIGHT = (0.0, 0.0, -10.0, 1.0, 0.0, 0.0, 0.0)


class Endoscope:
    """Renders a model off screen. `quality` overrides the one chosen for the renderer."""

    def __init__(
        self, description: Description, model: SceneModel, quality: Quality | None = None
    ) -> None:
        self._gl, affordable = open_context()
        import mujoco  # Only now, since the context chooses its back end.

        from lapsim_ros.ui.endoscope.surface_painter import SurfacePainter

        self._painter = SurfacePainter()
        self._mujoco = mujoco
        self._quality = quality or affordable
        self._context: Any = None
        self._assets: object = None  # that the context holds
        self._meshes: object = None
        self.load(description, model)

    def load(self, description: Description, model: SceneModel) -> None:
        """Show this model from now on. That is quick if only places or instruments are new."""
        from lapsim_ros.sim.shapes import compile_model

        mujoco, quality = self._mujoco, self._quality
        self._description = description
        self._instruments = instruments(description, model)
        self.largest = (quality.frame_width, round(quality.frame_width / description.camera_aspect))
        self._board = BoardTexture(description, quality.texture_width)
        self._model = compile_model(self._model_xml(model.mjcf))
        self._colours = self._model.geom_rgba.copy()
        self._geoms = {self._model.geom(geom).name: geom for geom in range(self._model.ngeom)}
        self._bodies = [self._model.body(body).name for body in self._model.jnt_bodyid]
        self._data = mujoco.MjData(self._model)
        self._scene = mujoco.MjvScene(self._model, self._model.ngeom + self._model.nsite)
        self._options = mujoco.MjvOption()
        self._camera = mujoco.MjvCamera()
        self._camera.type, self._camera.fixedcamid = mujoco.mjtCamera.mjCAMERA_FIXED, 0
        self._upload_assets()

    def render(self, view: SceneView, size: tuple[int, int]) -> Pixels:
        """Return an RGB picture of `size` (width, height), enlarged if it exceeds `largest`."""
        width, height = self._affordable(size)
        self._gl.make_current()
        pixels = np.empty((height, width, 3), np.uint8)
        viewport = self._draw(view, width, height, shadows=True)
        self._mujoco.mjr_readPixels(pixels, None, viewport, self._context)
        cv2.flip(pixels, 0, pixels)
        if not self._quality.samples:  # A slight blur hides jagged edges for a tenth of the cost.
            pixels = np.asarray(cv2.GaussianBlur(pixels, (3, 3), 0), np.uint8)
        return pixels if (width, height) == size else np.asarray(cv2.resize(pixels, size), np.uint8)

    def render_depth(self, view: SceneView, size: tuple[int, int]) -> NDArray[np.float32]:
        """Return the metres along the optical axis to what each pixel of `render` shows."""
        width, height = self._affordable(size)
        self._gl.make_current()
        buffer = np.empty((height, width), np.float32)  # 0 at the near plane, 1 at the far one
        viewport = self._draw(view, width, height, shadows=False)
        self._mujoco.mjr_readPixels(None, buffer, viewport, self._context)
        frustum = self._scene.camera[0]
        near, far = frustum.frustum_near, frustum.frustum_far
        metres = near / (1 - buffer[::-1] * (1 - near / far))
        return np.asarray(cv2.resize(metres, size, interpolation=cv2.INTER_NEAREST), np.float32)

    def close(self) -> None:
        """Release the renderer."""
        self._gl.make_current()
        self._context.free()
        self._gl.free()

    def _upload_assets(self) -> None:
        """Give the rendering context what it lacks of the model. A new one is slow to make."""
        mujoco, model = self._mujoco, self._model
        planes = model.geom_size[model.geom_type == int(mujoco.mjtGeom.mjGEOM_PLANE)]
        arrays = (model.tex_width, model.tex_data, model.hfield_data, planes)
        assets = self.largest, model.nmesh, [array.tobytes() for array in arrays]
        parts = (model.mesh_vert, model.mesh_normal, model.mesh_face, model.mesh_texcoord)
        meshes = [part.tobytes() for part in parts]
        self._gl.make_current()
        if assets != self._assets:
            if self._context:
                self._context.free()
            self._context = mujoco.MjrContext(model, mujoco.mjtFontScale.mjFONTSCALE_50)
            mujoco.mjr_setBuffer(mujoco.mjtFramebuffer.mjFB_OFFSCREEN, self._context)
        elif meshes != self._meshes:
            for mesh in range(model.nmesh):
                mujoco.mjr_uploadMesh(model, self._context, mesh)
        self._assets, self._meshes = assets, meshes

    def _affordable(self, size: tuple[int, int]) -> tuple[int, int]:
        width, height = size if size[0] <= self.largest[0] else self.largest
        return width, min(height, self.largest[1])

    def _model_xml(self, mjcf: str) -> ET.Element:
        description = self._description
        ahead = np.subtract(description.camera_target, description.camera_position)
        right = np.cross(ahead, (0.0, 0.0, 1.0))
        box = _template().render(
            d=description,
            palette=palette,
            quality=self._quality,
            largest=self.largest,
            texture=self._board.size,
            classes=exercise_model.CLASSES,
            jaws={each.side: jaw_mesh(each) for each in self._instruments},
            looks={each.side: each.look for each in self._instruments},
            camera_axes=(right, np.cross(right, ahead)),
            fov_degrees=math.degrees(description.camera_fov),
        )
        root = exercise_model.joined(box, mjcf, exercise_model.LOOKS)
        for torus in root.iterfind(".//mesh[@builtin='supertorus']"):
            shape = torus.attrib["params"].split()[1:]
            torus.set("params", " ".join((str(self._quality.torus_sides), *shape)))
        return root

    def _pose(self, view: SceneView) -> None:
        for instrument in self._instruments:
            tool = view.scene.tool(instrument.side)
            self._pose_tool(instrument, tool.measured)
            self._pose_drop_line(instrument.side, tool.contact, shown=view.aids)
        poses = {b.name: (*b.position, *scalar_first(b.orientation)) for b in view.objects.bodies}
        self._data.qpos[:] = [v for name in self._bodies for v in poses.get(name, _OUT_OF_SIGHT)]
        self._model.geom_rgba[:] = self._colours
        for name in view.tints.keys() & self._geoms.keys():
            self._model.geom_rgba[self._geoms[name]] = view.tints[name]

    def _pose_tool(self, instrument: Instrument, pose: Joints) -> None:
        side, points = instrument.side, instrument.points(pose)
        self._place(f"_{side}_shaft", points.tip, scalar_first(orientation(pose)))
        angle = pose.jaw / 4 if instrument.look.opens else 0.0
        opening = np.array([math.cos(angle), 0.0, -math.sin(angle), 0.0])
        for jaw, turn in enumerate((math.pi, 0.0)):  # The first jaw is the second, turned round.
            rotation = np.array(scalar_first(orientation(pose._replace(roll=pose.roll + turn))))
            self._mujoco.mju_mulQuat(rotation, rotation.copy(), opening)
            self._place(f"_{side}_jaw_{jaw}", points.hinges[jaw], rotation)

    def _pose_drop_line(self, side: Side, contact: Point, *, shown: bool) -> None:
        half_length = (contact.z - self._description.board_top.z) / 2
        line = self._model.site(f"_{side}_drop_line")
        line.size[1], line.rgba[3] = half_length, shown and half_length > 0
        middle = contact._replace(z=contact.z - half_length)
        self._place(f"_{side}_drop_line", middle, scalar_first(Quaternion()))

    def _place(self, body: str, position: Point, rotation: Any) -> None:
        mocap = self._model.body(body).mocapid[0]
        self._data.mocap_pos[mocap], self._data.mocap_quat[mocap] = position, rotation

    def _upload_board(self, picture: Pixels) -> None:
        from OpenGL import GL

        # mjr_uploadTexture would make mipmaps, which double a software renderer's work.
        target, area = GL.GL_TEXTURE_2D, (0, 0, *self._board.size)
        GL.glBindTexture(target, int(self._context.texture[0]))
        GL.glTexParameteri(target, GL.GL_TEXTURE_MIN_FILTER, GL.GL_LINEAR)
        GL.glTexSubImage2D(target, 0, *area, GL.GL_RGB, GL.GL_UNSIGNED_BYTE, picture)

    def _draw(self, view: SceneView, width: int, height: int, *, shadows: bool) -> Any:
        """Draw into the off-screen buffer, and return the rectangle to read."""
        mujoco, model, data = self._mujoco, self._model, self._data
        soft, overhead = list(deformables(view, self._quality.slices)), None
        if shadows:
            self._upload_board(self._board.paint(view, soft))
            overhead = self._board.overhead(view, soft)
        self._pose(view)
        mujoco.mj_kinematics(model, data)
        mujoco.mj_camlight(model, data)
        everything = mujoco.mjtCatBit.mjCAT_ALL
        mujoco.mjv_updateScene(
            model, data, self._options, None, self._camera, everything, self._scene
        )
        viewport = mujoco.MjrRect(0, 0, width, height)
        mujoco.mjr_render(viewport, self._scene, self._context)
        if soft or overhead:
            self._painter.draw(soft, self._scene.nlight, overhead)
        return viewport


@functools.cache
def _template() -> jinja2.Template:
    templates = jinja2.Environment(undefined=jinja2.StrictUndefined)
    templates.filters["numbers"] = _numbers
    templates.filters["rgba"] = lambda colour: _numbers(palette.fractions(colour))
    return templates.from_string(_TEMPLATE.read_text("utf-8"))


def _numbers(values: Any) -> str:
    return " ".join(map(str, np.ravel(values).tolist()))
