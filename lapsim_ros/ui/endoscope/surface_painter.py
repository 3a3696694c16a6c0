"""Draws cloth and thread into the picture that MuJoCo has just rendered.

As geoms they would take many times as long. MuJoCo leaves its camera, its lights and its reversed
depth test in the OpenGL context, so these surfaces are seen, lit and hidden like all the rest.
"""

import math
from collections.abc import Sequence

import numpy as np
from OpenGL import GL

from lapsim_ros.ui.endoscope.deformables import Deformable

_WEAVE_PIXELS = 32  # across one cell
_WEAVE_THREADS = 2  # across one cell
_WEAVE_DEPTH = 0.1  # how much darker it is between the threads
_CLOTH_GLOW = 0.13  # of its colour, as light comes through it
_CLOTH_REFLECTS = 0.86  # of the light; with more, the folds of a white one would not show
_STRAND_GLOSS, _STRAND_SHININESS = 0.45, 9.0  # A line of light shows which strand lies on top.


class SurfacePainter:
    """Belongs to the OpenGL context that is current when it is made."""

    def __init__(self) -> None:
        across = (np.arange(_WEAVE_PIXELS) + 0.5) / _WEAVE_PIXELS
        gap = np.sin(across * _WEAVE_THREADS * math.pi) ** 4
        weave = (255 * (1 - _WEAVE_DEPTH * np.maximum.outer(gap, gap))).astype(np.uint8)
        self._weave, target = GL.glGenTextures(1), GL.GL_TEXTURE_2D
        GL.glBindTexture(target, self._weave)
        GL.glTexParameteri(target, GL.GL_GENERATE_MIPMAP, GL.GL_TRUE)
        GL.glTexParameteri(target, GL.GL_TEXTURE_MIN_FILTER, GL.GL_LINEAR_MIPMAP_NEAREST)
        grey = GL.GL_LUMINANCE
        GL.glTexImage2D(target, 0, grey, *weave.shape, 0, grey, GL.GL_UNSIGNED_BYTE, weave)

    def draw(self, things: Sequence[Deformable], lights: int) -> None:
        """Draw under the first `lights` of the scene, and leave the context as it was."""
        GL.glPushAttrib(GL.GL_ENABLE_BIT | GL.GL_LIGHTING_BIT | GL.GL_TEXTURE_BIT)
        GL.glPushClientAttrib(GL.GL_CLIENT_VERTEX_ARRAY_BIT)
        for light in range(lights):
            GL.glEnable(GL.GL_LIGHT0 + light)
        GL.glEnableClientState(GL.GL_VERTEX_ARRAY)
        GL.glEnableClientState(GL.GL_NORMAL_ARRAY)
        GL.glBindTexture(GL.GL_TEXTURE_2D, self._weave)
        GL.glTexEnvi(GL.GL_TEXTURE_ENV, GL.GL_TEXTURE_ENV_MODE, GL.GL_MODULATE)
        GL.glBlendFunc(GL.GL_SRC_ALPHA, GL.GL_ONE_MINUS_SRC_ALPHA)
        for thing in things:
            _draw(thing)
        GL.glPopClientAttrib()
        GL.glPopAttrib()


def _draw(thing: Deformable) -> None:
    surface, faces = thing.surface, GL.GL_FRONT_AND_BACK
    is_cloth = surface.weave is not None
    _switch(GL.GL_TEXTURE_2D, on=is_cloth)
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


def _switch(feature: int, *, on: bool) -> None:
    (GL.glEnable if on else GL.glDisable)(feature)
