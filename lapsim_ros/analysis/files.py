"""Write a derived file whole or not at all."""

from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path
from typing import TextIO

from lapsim_ros.core.atomic_file import atomic_write
from lapsim_ros.core.errors import LapsimError


@contextmanager
def replacing(path: Path, encoding: str = "utf-8") -> Iterator[TextIO]:
    """Give a text file that takes the place of `path` once it is complete."""
    try:
        path.parent.mkdir(parents=True, exist_ok=True)
        with (
            atomic_write(path) as partial,
            partial.open("w", encoding=encoding, errors="backslashreplace", newline="") as file,
        ):
            yield file
    except OSError as error:
        raise LapsimError(
            f"cannot write {path}: {error.strerror}; choose another place with --out"
        ) from error
