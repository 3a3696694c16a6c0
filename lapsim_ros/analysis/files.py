"""Write derived files whole or not at all."""

import os
import signal
import tempfile
from collections.abc import Iterator
from contextlib import ExitStack, contextmanager, suppress
from pathlib import Path

from lapsim_ros.core.atomic_file import atomic_write
from lapsim_ros.core.errors import LapsimError


def save_text(path: Path, text: str) -> Path:
    """Write a UTF-8 file that takes the place of `path` once it is complete."""
    with _writing(path):
        path.parent.mkdir(parents=True, exist_ok=True)
        with atomic_write(path) as partial:
            partial.write_bytes(text.encode(errors="backslashreplace"))
    return path


@contextmanager
def replacing_together(folder: Path) -> Iterator[Path]:
    """Give a place for files that replace their namesakes in `folder`: all of them, or none."""
    with _writing(folder), ExitStack() as stack:
        # So that `kill` cleans up as Ctrl-C does.
        before = signal.signal(signal.SIGTERM, signal.default_int_handler)
        stack.callback(signal.signal, signal.SIGTERM, before)
        if not folder.is_dir():
            folder.mkdir(parents=True)
            stack.callback(_remove_if_empty, folder)
        new, old = (
            Path(stack.enter_context(tempfile.TemporaryDirectory(prefix=".partial-", dir=folder)))
            for _ in range(2)
        )
        yield new
        _swap(folder, new, old)


def _swap(folder: Path, new: Path, old: Path) -> None:
    """Move the new files in. One may refuse to go, as on Windows while a spreadsheet shows it."""
    with ExitStack() as undo:
        for file in sorted(new.iterdir()):
            target = folder / file.name
            with _writing(target):
                if target.is_file():
                    undo.callback(target.replace(old / file.name).replace, target)
                undo.callback(file.replace(target).unlink)
        undo.pop_all()


def _remove_if_empty(folder: Path) -> None:
    with suppress(OSError):
        folder.rmdir()


@contextmanager
def _writing(path: Path) -> Iterator[None]:
    try:
        yield
    except OSError as error:
        cause = os.strerror(error.errno) if error.errno else error
        raise LapsimError(
            f"cannot write {path}: {cause}; choose another place with --out"
        ) from error
