"""Read the geometry of a Wavefront OBJ file that has texture coordinates.

trimesh does not number faces as the file does, and fails on files with tabs, indented lines, a
comment after a face, or relative indices in several objects.
"""

import itertools
import math
from dataclasses import dataclass, field
from pathlib import Path
from typing import NamedTuple

import numpy as np
import webencodings
from numpy.typing import NDArray

from lapsim_ros.core.errors import LapsimError
from lapsim_ros.core.geometry.reach import Floats
from lapsim_ros.core.yaml_file import prefix_errors

MAX_OBJ_BYTES = 32 * 1024 * 1024
MAX_TRIANGLES = 200_000
_WIDTHS = {"v": 3, "vt": 2, "vn": 3}
_NO_NORMAL = -1
_UV_SLACK = 1e-3  # exporters round


class Mesh(NamedTuple):
    """Triangles in the file's own units, shaped as in `Surface`. A missing normal is zero."""

    corners: Floats
    normals: Floats
    uvs: Floats
    faces: NDArray[np.intp]
    vertex_count: int


def read_obj(path: Path) -> Mesh:
    """Read a mesh, or raise `LapsimError`. Polygons are cut into fans of triangles."""
    with prefix_errors(path):
        parser = _Parser()
        for number, line in enumerate(_read_text(path).splitlines(), start=1):
            if words := line.partition("#")[0].split():
                try:
                    parser.add(words[0].lower(), words[1:])
                except LapsimError as error:
                    raise LapsimError(f"line {number}: {error}") from None
        return parser.mesh()


def _read_text(path: Path) -> str:
    try:
        with path.open("rb") as file:
            data = file.read(MAX_OBJ_BYTES + 1)
    except OSError as error:
        raise LapsimError(f"cannot read it ({error.strerror}); check the path") from None
    if len(data) > MAX_OBJ_BYTES:
        raise LapsimError(f"it is over the {MAX_OBJ_BYTES >> 20} MiB limit; decimate the mesh")
    if data.count(b"\nf ") > MAX_TRIANGLES:
        raise _too_many_triangles()
    text: str = webencodings.decode(data, "utf-8")[0]
    return text.replace("\\\r\n", " ").replace("\\\n", " ")


def _too_many_triangles() -> LapsimError:
    return LapsimError(f"it has over {MAX_TRIANGLES} triangles; decimate the mesh")


@dataclass
class _Parser:
    """Collects a file's statements into a mesh, checking each as it comes."""

    values: dict[str, list[list[float]]] = field(default_factory=lambda: {k: [] for k in _WIDTHS})
    triangles: list[tuple[int, ...]] = field(default_factory=list)
    faces: list[int] = field(default_factory=list)

    def add(self, keyword: str, words: list[str]) -> None:
        if keyword in _WIDTHS:
            self.values[keyword].append(_numbers(keyword, words))
        elif keyword == "f":
            self._add_face(words)

    def mesh(self) -> Mesh:
        if not self.triangles:
            raise LapsimError("it has no faces; export the surface as a Wavefront OBJ with UVs")
        indices = np.array(self.triangles).reshape(-1, 3, 3)
        uvs = np.array(self.values["vt"])[indices[..., 1]]
        if uvs.min() < -_UV_SLACK or uvs.max() > 1 + _UV_SLACK:
            raise LapsimError(
                f"its UVs run from {uvs.min():.3g} to {uvs.max():.3g}; pack them between 0 and 1"
            )
        return Mesh(
            corners=np.array(self.values["v"])[indices[..., 0]],
            normals=np.array([*self.values["vn"], [0.0, 0.0, 0.0]])[indices[..., 2]],
            uvs=uvs,
            faces=np.array(self.faces),
            vertex_count=len(self.values["v"]),
        )

    def _add_face(self, words: list[str]) -> None:
        if len(words) < 3:
            raise LapsimError("a face has fewer than 3 corners; export the mesh again")
        if len(self.triangles) + len(words) - 2 > MAX_TRIANGLES:
            raise _too_many_triangles()
        first, *others = map(self._corner, words)
        number = self.faces[-1] + 1 if self.faces else 1
        for second, third in itertools.pairwise(others):
            self.triangles.append(first + second + third)
            self.faces.append(number)

    def _corner(self, word: str) -> tuple[int, int, int]:
        vertex, uv, normal, *_ = *word.split("/"), "", ""
        if not uv:
            raise LapsimError("a face has no UVs; unwrap the mesh, and export it with UVs")
        normal_index = self._index("vn", normal) if normal else _NO_NORMAL
        return self._index("v", vertex), self._index("vt", uv), normal_index

    def _index(self, keyword: str, word: str) -> int:
        count = len(self.values[keyword])
        try:
            number = int(word)
        except ValueError:
            number = 0
        if not 0 < abs(number) <= count:
            raise LapsimError(
                f"a face uses '{keyword}' number {word[:20]}, but {count} come before it; "
                "export the mesh again"
            )
        return number - 1 if number > 0 else count + number


def _numbers(keyword: str, words: list[str]) -> list[float]:
    width = _WIDTHS[keyword]
    try:
        numbers = [float(word) for word in words[:width]]
    except ValueError:
        numbers = []
    if len(numbers) < width or not math.isfinite(sum(numbers)):
        raise LapsimError(f"'{keyword}' needs {width} numbers, with a point before decimals")
    return numbers
