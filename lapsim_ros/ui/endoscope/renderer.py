"""The endoscope's picture: a MuJoCo model made only to be looked at, posed from each scene."""

import math
from pathlib import Path
from typing import Any

import cv2
import jinja2
import numpy as np

from lapsim_ros.core import palette
from lapsim_ros.core.geometry.kinematics import orientation, tool_points
from lapsim_ros.core.types.basics import Point, Quaternion, Side
from lapsim_ros.core.types.description import Description
from lapsim_ros.core.types.scene import Scene, ToolState
from lapsim_ros.exercises.peg_transfer.marks import Marks
from lapsim_ros.ui.endoscope.board_texture import BoardTexture, Pixels
from lapsim_ros.ui.endoscope.graphics import Quality, open_context
from lapsim_ros.ui.endoscope.jaw_mesh import jaw_mesh

_TEMPLATE = Path(__file__).with_name("endoscope.xml.j2")
_MOST_GEOMS = 256
_REACH_GLOW = 0.2  # of the way to white


class Endoscope:
    """Renders scenes off screen. `quality` overrides the one chosen for the renderer."""

    def __init__(self, description: Description, quality: Quality | None = None) -> None:
        self._gl, affordable = open_context()
        import mujoco  # Only now, since the context chooses its back end.

        self.description = description
        self._quality = quality = quality or affordable
        self.largest = (quality.frame_width, round(quality.frame_width / description.camera_aspect))
        self._board = BoardTexture(description, quality.texture_width)
        self._mujoco = mujoco
        self._model = mujoco.MjModel.from_xml_string(self._model_xml())
        self._data = mujoco.MjData(self._model)
        self._scene = mujoco.MjvScene(self._model, _MOST_GEOMS)
        self._options = mujoco.MjvOption()
        self._camera = mujoco.MjvCamera()
        self._camera.type, self._camera.fixedcamid = mujoco.mjtCamera.mjCAMERA_FIXED, 0
        self._context = mujoco.MjrContext(self._model, mujoco.mjtFontScale.mjFONTSCALE_50)
        mujoco.mjr_setBuffer(mujoco.mjtFramebuffer.mjFB_OFFSCREEN, self._context)

    def render(self, scene: Scene, marks: Marks, size: tuple[int, int]) -> Pixels:
        """Return an RGB picture of `size` (width, height), enlarged if it exceeds `largest`."""
        width, height = size if size[0] <= self.largest[0] else self.largest
        height = min(height, self.largest[1])
        self._gl.make_current()
        self._pose(scene, marks)
        self._upload_board(self._board.paint(scene, marks))
        pixels = self._draw(width, height)
        if not self._quality.samples:  # A slight blur hides jagged edges for a tenth of the cost.
            pixels = np.asarray(cv2.GaussianBlur(pixels, (3, 3), 0), np.uint8)
        return pixels if (width, height) == size else np.asarray(cv2.resize(pixels, size), np.uint8)

    def close(self) -> None:
        """Release the renderer."""
        self._gl.make_current()
        self._context.free()
        self._gl.free()

    def _model_xml(self) -> str:
        description = self.description
        templates = jinja2.Environment(undefined=jinja2.StrictUndefined)
        templates.filters["numbers"] = _numbers
        templates.filters["rgba"] = lambda colour: _numbers(palette.fractions(colour))
        ahead = np.subtract(description.camera_target, description.camera_position)
        right = np.cross(ahead, (0.0, 0.0, 1.0))
        return templates.from_string(_TEMPLATE.read_text()).render(
            d=description,
            palette=palette,
            quality=self._quality,
            largest=self.largest,
            texture=self._board.size,
            jaw=jaw_mesh(description),
            camera_axes=(right, np.cross(right, ahead)),
            fov_degrees=math.degrees(description.camera_fov),
        )

    def _pose(self, scene: Scene, marks: Marks) -> None:
        for side in Side:
            self._pose_tool(side, scene.tool(side))
            self._pose_drop_line(side, scene.tool(side).contact, shown=marks.drop_lines)
        for index in range(len(self.description.seats)):
            peg = marks.matching_pegs.get(index, palette.PEG)
            self._model.geom(f"peg_{index}").rgba = palette.fractions(peg)
            glow = _REACH_GLOW if index in marks.rings_in_reach else 0.0
            colour = palette.blend(palette.ring_colour(index), palette.TEXT, glow)
            in_use = index < len(scene.rings)
            self._model.geom(f"ring_{index}").rgba = palette.fractions(colour, float(in_use))
            if in_use:
                ring = scene.rings[index]
                self._place(f"ring_{index}", ring.position, _scalar_first(ring.orientation))

    def _pose_tool(self, side: Side, tool: ToolState) -> None:
        pose = tool.measured
        points = tool_points(self.description, side, pose)
        self._place(f"{side}_shaft", points.tip, _scalar_first(orientation(pose)))
        opening = np.array([math.cos(pose.jaw / 4), 0.0, -math.sin(pose.jaw / 4), 0.0])
        for jaw, turn in enumerate((math.pi, 0.0)):  # The first jaw is the second, turned round.
            rotation = _scalar_first(orientation(pose._replace(roll=pose.roll + turn)))
            self._mujoco.mju_mulQuat(rotation, rotation.copy(), opening)
            self._place(f"{side}_jaw_{jaw}", points.hinges[jaw], rotation)

    def _pose_drop_line(self, side: Side, contact: Point, *, shown: bool) -> None:
        half_length = (contact.z - self.description.board_top.z) / 2
        line = self._model.site(f"{side}_drop_line")
        line.size[1], line.rgba[3] = half_length, shown and half_length > 0
        middle = contact._replace(z=contact.z - half_length)
        self._place(f"{side}_drop_line", middle, _scalar_first(Quaternion()))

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

    def _draw(self, width: int, height: int) -> Pixels:
        mujoco, model, data = self._mujoco, self._model, self._data
        mujoco.mj_kinematics(model, data)
        mujoco.mj_camlight(model, data)
        everything = mujoco.mjtCatBit.mjCAT_ALL
        mujoco.mjv_updateScene(
            model, data, self._options, None, self._camera, everything, self._scene
        )
        viewport = mujoco.MjrRect(0, 0, width, height)
        mujoco.mjr_render(viewport, self._scene, self._context)
        pixels = np.empty((height, width, 3), np.uint8)
        mujoco.mjr_readPixels(pixels, None, viewport, self._context)
        cv2.flip(pixels, 0, pixels)
        return pixels


def _scalar_first(rotation: Quaternion) -> Any:
    return np.array([rotation.w, rotation.x, rotation.y, rotation.z])


def _numbers(values: Any) -> str:
    return " ".join(map(str, np.ravel(values).tolist()))
