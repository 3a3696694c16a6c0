"""Write a file so that a reader, or a crash, finds all of it or none."""

import os
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from pathlib import Path


@contextmanager
def atomic_write(path: Path, *, reserved: Path | None = None) -> Iterator[Path]:
    """Give a path to write to, which replaces `path` if the block succeeds. May raise `OSError`.

    That is a hidden file beside `path`, which a failure removes. Or it is `reserved`, a file that
    holds disk space for the purpose, which a failure leaves for the next try.
    """
    partial = reserved or path.with_name(f".{path.name}.{os.getpid()}")
    try:
        yield partial
        partial.replace(path)
    finally:
        if not reserved:
            with suppress(OSError):
                partial.unlink()
