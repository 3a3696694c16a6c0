"""The endoscope's current picture, made only when asked for and only when it would differ."""

from concurrent.futures import ThreadPoolExecutor
from dataclasses import replace
from typing import Any

import numpy as np
from numpy.typing import NDArray

from lapsim_ros.ui.endoscope.board_texture import Pixels
from lapsim_ros.ui.endoscope.graphics import Quality, open_context
from lapsim_ros.ui.endoscope.renderer import Endoscope
from lapsim_ros.ui.scene_view import SceneView, scene_view
from lapsim_ros.ui.situation import Situation

_VISIBLE_DECIMALS = 5  # of metres and radians; far less than a pixel


class View:
    """Draws a situation, also when a new simulator or attempt brings another model."""

    def __init__(self, situation: Situation, quality: Quality | None = None) -> None:
        self._situation = situation
        self._quality = quality
        # A thread has one OpenGL context. On Wayland SDL shows the window with one of its own,
        # and takes for granted that it stays current.
        self._gl_thread = ThreadPoolExecutor(max_workers=1, thread_name_prefix="endoscope")
        self._endoscope: Endoscope | None = None
        self._built_for: object = None
        self._shown: object = None
        self._picture: Pixels | None = None

    def prepare(self) -> None:
        """Load the graphics libraries now, which takes a second; raise `LapsimError` if absent."""
        context, _ = self._gl_thread.submit(open_context).result()
        self._gl_thread.submit(context.free).result()

    def picture(self, room: tuple[int, int]) -> Pixels | None:
        """Return RGB pixels that fit in `room` (width, height); the same array until a change."""
        if (view := scene_view(self._situation, aids=self._situation.aids)) is None:
            return None
        endoscope, description, poses = self._endoscope_for(view), view.description, _poses(view)
        shown = (poses, view.objects.deformables, view.tints, view.circles, view.aids, room)
        if shown != self._shown and np.isfinite(poses).all():
            width = min(room[0], round(room[1] * description.camera_aspect))
            size = (width, round(width / description.camera_aspect))
            self._picture = self._gl_thread.submit(endoscope.render, view, size).result()
            self._shown = shown
        return self._picture

    def render(self, size: tuple[int, int], *, depth: bool = False) -> NDArray[Any]:
        """Return a new picture of exactly `size`: RGB, or metres along the optical axis."""
        view = scene_view(self._situation, aids=self._situation.aids and not depth)
        assert view is not None, "the caller has yet to hear the simulator"
        endoscope = self._endoscope_for(view)
        draw = endoscope.render_depth if depth else endoscope.render
        return np.asarray(self._gl_thread.submit(draw, view, size).result())

    def close(self) -> None:
        """Release the renderer, if there is one."""
        if self._endoscope:
            self._gl_thread.submit(self._endoscope.close).result()
        self._endoscope = self._shown = None

    def _endoscope_for(self, view: SceneView) -> Endoscope:
        description, model = replace(view.description, stamp=0.0), view.model
        if self._endoscope is None:
            built = self._gl_thread.submit(Endoscope, description, model, self._quality)
            self._endoscope = built.result()
        elif self._built_for != (description, model):
            self._built_for = self._shown = None
            self._gl_thread.submit(self._endoscope.load, description, model).result()
        self._built_for = (description, model)
        return self._endoscope


def _poses(view: SceneView) -> list[float]:
    bodies = (
        value for body in view.objects.bodies for value in (*body.position, *body.orientation)
    )
    values = (*view.scene.left.measured, *view.scene.right.measured, *bodies)
    return [round(value, _VISIBLE_DECIMALS) for value in values]
