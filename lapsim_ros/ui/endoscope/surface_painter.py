"""Draws cloth, thread and the shadows on pads into the picture that MuJoCo has just rendered.

As geoms they would take many times as long. MuJoCo leaves its camera, its lights and its reversed
depth test in the OpenGL context, so these surfaces are seen, lit and hidden like all the rest.
"""

import math
from collections.abc import Sequence

import numpy as np
from OpenGL import GL

from lapsim_ros.core.geometry.shapes import Points
from lapsim_ros.ui.endoscope.board_texture import Overhead
from lapsim_ros.ui.endoscope.deformables import Deformable

_WEAVE_PIXELS = 32  # across one cell
_WEAVE_THREADS = 2  # across one cell
_WEAVE_DEPTH = 0.1  # how much darker it is between the threads
_CLOTH_GLOW = 0.13  # of its colour, as light comes through it
_CLOTH_REFLECTS = 0.86  # of the light; with more, the folds of a white one would not show
_STRAND_GLOSS, _STRAND_SHININESS = 0.45, 9.0  # A line of light shows which strand lies on top.
_AXES = (
    (GL.GL_S, GL.GL_TEXTURE_GEN_S, GL.GL_TEXTURE_WRAP_S),
    (GL.GL_T, GL.GL_TEXTURE_GEN_T, GL.GL_TEXTURE_WRAP_T),
)


class SurfacePainter:
    """Belongs to the OpenGL context that is current when it is made."""

    def __init__(self) -> None:
        across = (np.arange(_WEAVE_PIXELS) + 0.5) / _WEAVE_PIXELS
        gap = np.sin(across * _WEAVE_THREADS * math.pi) ** 4
        weave = (255 * (1 - _WEAVE_DEPTH * np.maximum.outer(gap, gap))).astype(np.uint8)
        (self._weave, self._light), target = GL.glGenTextures(2), GL.GL_TEXTURE_2D
        GL.glBindTexture(target, self._weave)
        GL.glTexParameteri(target, GL.GL_GENERATE_MIPMAP, GL.GL_TRUE)
        GL.glTexParameteri(target, GL.GL_TEXTURE_MIN_FILTER, GL.GL_LINEAR_MIPMAP_NEAREST)
        grey = GL.GL_LUMINANCE
        GL.glTexImage2D(target, 0, grey, *weave.shape, 0, grey, GL.GL_UNSIGNED_BYTE, weave)

    def draw(self, things: Sequence[Deformable], lights: int, overhead: Overhead | None) -> None:
        """Draw under the first `lights` of the scene, and leave the context as it was."""
        GL.glPushAttrib(GL.GL_ALL_ATTRIB_BITS)
        GL.glPushClientAttrib(GL.GL_CLIENT_VERTEX_ARRAY_BIT)
        for light in range(lights):
            GL.glEnable(GL.GL_LIGHT0 + light)
        GL.glEnableClientState(GL.GL_VERTEX_ARRAY)
        GL.glEnableClientState(GL.GL_NORMAL_ARRAY)
        GL.glBindTexture(GL.GL_TEXTURE_2D, self._weave)
        GL.glTexEnvi(GL.GL_TEXTURE_ENV, GL.GL_TEXTURE_ENV_MODE, GL.GL_MODULATE)
        GL.glBlendFunc(GL.GL_SRC_ALPHA, GL.GL_ONE_MINUS_SRC_ALPHA)
        if overhead:
            self._project(overhead)
        for thing in things:
            _draw(thing, shadowed=overhead is not None)
        if overhead and len(overhead.pads):
            _darken(overhead.pads)
        GL.glPopClientAttrib()
        GL.glPopAttrib()

    def _project(self, overhead: Overhead) -> None:
        """Make the second texture cast the shadows straight down."""
        target, grey = GL.GL_TEXTURE_2D, GL.GL_LUMINANCE
        GL.glActiveTexture(GL.GL_TEXTURE1)
        GL.glBindTexture(target, self._light)
        height, width = overhead.light.shape
        GL.glTexImage2D(
            target, 0, grey, width, height, 0, grey, GL.GL_UNSIGNED_BYTE, overhead.light
        )
        GL.glTexParameteri(target, GL.GL_TEXTURE_MIN_FILTER, GL.GL_LINEAR)
        GL.glTexEnvi(GL.GL_TEXTURE_ENV, GL.GL_TEXTURE_ENV_MODE, GL.GL_MODULATE)
        for (axis, generated, wrap), plane in zip(_AXES, overhead.projection, strict=True):
            GL.glTexParameteri(target, wrap, GL.GL_CLAMP_TO_EDGE)
            GL.glTexGeni(axis, GL.GL_TEXTURE_GEN_MODE, GL.GL_OBJECT_LINEAR)
            GL.glTexGendv(axis, GL.GL_OBJECT_PLANE, plane)
            GL.glEnable(generated)
        GL.glActiveTexture(GL.GL_TEXTURE0)


def _draw(thing: Deformable, *, shadowed: bool) -> None:
    surface, faces = thing.surface, GL.GL_FRONT_AND_BACK
    is_cloth = surface.weave is not None
    _use_textures(weave=is_cloth, shadows=is_cloth and shadowed)
    _switch(GL.GL_CULL_FACE, on=not is_cloth)
    _switch(GL.GL_BLEND, on=thing.rgba[-1] < 1)
    GL.glLightModeli(GL.GL_LIGHT_MODEL_TWO_SIDE, is_cloth)
    glow, gloss = (_CLOTH_GLOW, 0.0) if is_cloth else (0.0, _STRAND_GLOSS)
    *colour, alpha = thing.rgba
    reflects = _CLOTH_REFLECTS if is_cloth else 1.0
    GL.glMaterialfv(faces, GL.GL_EMISSION, [glow * value for value in thing.rgba])
    GL.glMaterialfv(faces, GL.GL_SPECULAR, (gloss, gloss, gloss, 1.0))
    GL.glMaterialf(faces, GL.GL_SHININESS, _STRAND_SHININESS)
    GL.glColorMaterial(faces, GL.GL_AMBIENT_AND_DIFFUSE)
    GL.glColor4f(*(reflects * value for value in colour), alpha)
    vertices, normals = (each.astype(np.float32) for each in (surface.vertices, surface.normals))
    GL.glVertexPointer(3, GL.GL_FLOAT, 0, vertices)
    GL.glNormalPointer(GL.GL_FLOAT, 0, normals)
    if is_cloth:
        GL.glEnableClientState(GL.GL_TEXTURE_COORD_ARRAY)
        GL.glTexCoordPointer(2, GL.GL_FLOAT, 0, surface.weave)
    triangles = surface.triangles
    GL.glDrawElements(GL.GL_TRIANGLES, triangles.size, GL.GL_UNSIGNED_INT, triangles)
    GL.glDisableClientState(GL.GL_TEXTURE_COORD_ARRAY)


def _darken(quads: Points) -> None:
    _use_textures(weave=False, shadows=True)
    GL.glDisable(GL.GL_LIGHTING)
    GL.glEnable(GL.GL_BLEND)
    GL.glBlendFunc(GL.GL_ZERO, GL.GL_SRC_COLOR)
    GL.glColor4f(1.0, 1.0, 1.0, 1.0)
    GL.glDisableClientState(GL.GL_NORMAL_ARRAY)
    GL.glVertexPointer(3, GL.GL_DOUBLE, 0, quads)
    GL.glDrawArrays(GL.GL_QUADS, 0, len(quads))


def _use_textures(*, weave: bool, shadows: bool) -> None:
    for unit, on in ((GL.GL_TEXTURE1, shadows), (GL.GL_TEXTURE0, weave)):
        GL.glActiveTexture(unit)
        _switch(GL.GL_TEXTURE_2D, on=on)


def _switch(feature: int, *, on: bool) -> None:
    (GL.glEnable if on else GL.glDisable)(feature)
