"""Paths as people write them, in a flag, a parameter or a file."""

from pathlib import Path

from lapsim_ros.core.errors import LapsimError


def user_path(written: str | Path) -> Path:
    """Return a path with `~` or `~user` expanded, or raise `LapsimError` if it can name no file."""
    if "\0" in str(written):
        raise LapsimError(f"{str(written)!r} holds a NUL, which no path can; type it again")
    try:
        return Path(written).expanduser()
    except RuntimeError:
        raise LapsimError(f"'{written}' names no user's home; start it with ~/") from None
