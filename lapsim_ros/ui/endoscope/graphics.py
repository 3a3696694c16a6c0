"""An OpenGL context that needs no display, and how much it can afford."""

import importlib
import os
import platform
from ctypes.util import find_library
from dataclasses import dataclass
from typing import Any, NamedTuple

import cv2

from lapsim_ros.core.errors import LapsimError

_SOFTWARE_RENDERERS = ("llvmpipe", "softpipe", "swrast", "swiftshader")
_BACK_END_VARIABLES = ("MUJOCO_GL", "PYOPENGL_PLATFORM")


class BackEnd(NamedTuple):
    """A way to get a context, and what to do if it fails."""

    name: str
    fix: str


BACK_ENDS = {
    "egl": BackEnd("EGL", "run `sudo apt install libegl1 libegl-mesa0 libgl1 libgl1-mesa-dri`"),
    "osmesa": BackEnd("OSMesa", "run `unset MUJOCO_GL PYOPENGL_PLATFORM`, so that EGL draws it"),
    "cgl": BackEnd("CGL", "run it in a desktop session, and not in a virtual machine"),
    "glfw": BackEnd("GLFW", "run it in a desktop session, with the graphics card's own driver"),
}


@dataclass(frozen=True)
class Quality:
    """The most pixels across a frame and the board, antialiasing samples, and mesh detail."""

    frame_width: int
    texture_width: int
    samples: int
    slices: int
    stacks: int
    quads: int
    torus_sides: int


SOFTWARE = Quality(880, 384, samples=0, slices=12, stacks=4, quads=10, torus_sides=20)
GPU = Quality(1920, 1024, samples=8, slices=32, stacks=8, quads=32, torus_sides=48)


def open_context() -> tuple[Any, Quality]:
    """Make a context current in this thread, and return it with the quality that suits it."""
    back_end = choose_back_end()
    cv2.setNumThreads(1)
    try:
        context = importlib.import_module(f"mujoco.{back_end}").GLContext(1, 1)
        from OpenGL import GL

        context.make_current()
        renderer = GL.glGetString(GL.GL_RENDERER).decode().lower()
    except Exception as error:  # PyOpenGL raises anything at all when a library is absent.
        name, fix = BACK_ENDS[back_end]
        cause = " ".join(str(error).split())[:100]
        raise LapsimError(f"cannot draw the endoscope view with {name} ({cause}); {fix}") from error
    return context, SOFTWARE if any(name in renderer for name in _SOFTWARE_RENDERERS) else GPU


def choose_back_end() -> str:
    """Tell MuJoCo how to draw, before its first import, and return the back end.

    On Linux that is EGL, or OSMesa where it is asked for and installed; the others need a window.
    Windows has nothing but GLFW's hidden window.
    """
    if native := {"Darwin": "cgl", "Windows": "glfw"}.get(platform.system()):
        os.environ["MUJOCO_GL"] = native
        os.environ.pop("PYOPENGL_PLATFORM", None)
        return native
    asked = {os.environ.get(name, "").strip().lower() for name in _BACK_END_VARIABLES}
    back_end = "osmesa" if "osmesa" in asked and find_library("OSMesa") else "egl"
    os.environ.update(dict.fromkeys(_BACK_END_VARIABLES, back_end))
    os.environ.setdefault("LP_NUM_THREADS", "0")  # Mesa's workers cost more than they save here.
    return back_end
