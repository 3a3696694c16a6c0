"""Write a derived file whole or not at all."""

import os
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from pathlib import Path
from typing import TextIO

from lapsim_ros.core.errors import LapsimError


@contextmanager
def replacing(path: Path, encoding: str = "utf-8") -> Iterator[TextIO]:
    """Give a text file that takes the place of `path` once it is complete."""
    partial = path.with_name(f".{path.name}.{os.getpid()}")
    try:
        path.parent.mkdir(parents=True, exist_ok=True)
        with partial.open("w", encoding=encoding, errors="backslashreplace", newline="") as file:
            yield file
        partial.replace(path)
    except OSError as error:
        raise LapsimError(
            f"cannot write {path}: {error.strerror}; choose another place with --out"
        ) from error
    finally:
        with suppress(OSError):
            partial.unlink()
