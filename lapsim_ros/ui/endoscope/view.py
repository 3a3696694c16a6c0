"""The endoscope's current picture, made only when asked for and only when it would differ."""

from concurrent.futures import ThreadPoolExecutor
from dataclasses import replace

import numpy as np

from lapsim_ros.core.types.scene import Scene
from lapsim_ros.exercises.peg_transfer.marks import marks_for
from lapsim_ros.ui.endoscope.board_texture import Pixels
from lapsim_ros.ui.endoscope.graphics import open_context
from lapsim_ros.ui.endoscope.renderer import Endoscope
from lapsim_ros.ui.situation import Situation

_VISIBLE_DECIMALS = 5  # of metres and radians; far less than a pixel


class View:
    """Follows a situation, also when a new simulator brings another box."""

    def __init__(self, situation: Situation) -> None:
        self._situation = situation
        # A thread has one OpenGL context. On Wayland SDL shows the window with one of its own,
        # and takes for granted that it stays current.
        self._gl_thread = ThreadPoolExecutor(max_workers=1, thread_name_prefix="endoscope")
        self._endoscope: Endoscope | None = None
        self._shown: object = None
        self._picture: Pixels | None = None

    def prepare(self) -> None:
        """Load the graphics libraries now, which takes a second; raise `LapsimError` if absent."""
        context, _ = self._gl_thread.submit(open_context).result()
        self._gl_thread.submit(context.free).result()

    def picture(self, room: tuple[int, int]) -> Pixels | None:
        """Return RGB pixels that fit in `room` (width, height); the same array until a change."""
        situation = self._situation
        if situation.scene is None or situation.description is None:
            return None
        description = replace(situation.description, stamp=0.0)
        if self._endoscope is None or self._endoscope.description != description:
            self.close()
            self._endoscope = self._gl_thread.submit(Endoscope, description).result()
        marks = marks_for(situation.scene, situation.goals, aids=situation.aids)
        poses = _poses(situation.scene)
        if (poses, marks, room) != self._shown and np.isfinite(poses).all():
            width = min(room[0], round(room[1] * description.camera_aspect))
            size = (width, round(width / description.camera_aspect))
            job = self._gl_thread.submit(self._endoscope.render, situation.scene, marks, size)
            self._picture = job.result()
            self._shown = (poses, marks, room)
        return self._picture

    def close(self) -> None:
        """Release the renderer, if there is one."""
        if self._endoscope:
            self._gl_thread.submit(self._endoscope.close).result()
        self._endoscope = self._shown = None


def _poses(scene: Scene) -> list[float]:
    rings = (value for ring in scene.rings for value in (*ring.position, *ring.orientation))
    values = (*scene.left.measured, *scene.right.measured, *rings)
    return [round(value, _VISIBLE_DECIMALS) for value in values]
