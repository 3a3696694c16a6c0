"""A new file or folder that appears whole or not at all, and never takes the place of another."""

import logging
import os
import signal
import tempfile
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from pathlib import Path

from lapsim_ros.core.atomic_file import atomic_write
from lapsim_ros.core.errors import LapsimError


@contextmanager
def new_file(path: Path) -> Iterator[Path]:
    """Give a path to write to, which becomes `path` if the block succeeds."""
    with _writing(path):
        _refuse_existing(path)
        path.parent.mkdir(parents=True, exist_ok=True)
        with atomic_write(path) as partial:
            partial.touch()  # to fail before any work is done
            yield partial
            _refuse_existing(path)


@contextmanager
def new_folder(path: Path) -> Iterator[Path]:
    """Give a folder to fill, whose contents move to `path` if the block succeeds.

    `path` may be an empty folder, which then stays: it may be the working directory.
    """
    with _writing(path):
        if not (existed := path.is_dir()):
            _refuse_existing(path)
            path.mkdir(parents=True)
        elif entry := next(path.iterdir(), None):
            raise LapsimError(f"{path} already holds {entry.name}; name a new or empty folder")
        try:
            with tempfile.TemporaryDirectory(prefix=".partial-", dir=path) as partial:
                yield Path(partial)
                for entry in list(Path(partial).iterdir()):
                    entry.rename(path / entry.name)
        finally:
            if not existed:
                with suppress(OSError):
                    path.rmdir()  # only if it is empty


def _refuse_existing(path: Path) -> None:
    if os.path.lexists(path):
        raise LapsimError(f"{path} already exists; remove it, or choose another name")


@contextmanager
def _writing(path: Path) -> Iterator[None]:
    """Say in one line why `path` was not written. `kill` counts as Ctrl-C, so that it cleans up."""
    before = signal.signal(signal.SIGTERM, signal.default_int_handler)
    try:
        yield
    except OSError as error:
        cause = os.strerror(error.errno) if error.errno else error
        raise LapsimError(f"cannot write {path}: {cause}; choose another place") from error
    except KeyboardInterrupt:
        logging.getLogger("lapsim").warning("Stopped, so %s was not written", path)
        raise
    finally:
        signal.signal(signal.SIGTERM, before)
