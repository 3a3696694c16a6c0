"""Tell a bridge's first start from a restart, which has the very same parameters."""

import hashlib
import os
import tempfile
from contextlib import suppress
from pathlib import Path

_START_TIME_FIELD = 19  # in /proc/PID/stat, counted from after the program's name


def is_first_start(name: str) -> bool:
    """Tell whether the parent process starts the node `name` for the first time.

    A file remembers it for as long as that parent lives. In any doubt, the answer is no.
    """
    folder = Path(tempfile.gettempdir()) / f"lapsim-started-{os.getuid()}"
    node = hashlib.sha256(name.encode()).hexdigest()[:16]
    try:
        folder.mkdir(mode=0o700, exist_ok=True)
        if folder.lstat().st_uid != os.getuid():
            return False
        _forget_the_dead(folder)
        (folder / f"{_identity(os.getppid())}.{node}").touch(exist_ok=False)
    except OSError:
        return False
    return True


def _identity(pid: int) -> str:
    """Name a process for good: ids are used again, but not with the same start time."""
    fields = Path(f"/proc/{pid}/stat").read_text(errors="replace").rpartition(")")[2].split()
    boot = Path("/proc/sys/kernel/random/boot_id").read_text().strip()
    return f"{pid}_{fields[_START_TIME_FIELD]}_{boot}"


def _forget_the_dead(folder: Path) -> None:
    for mark in folder.iterdir():
        alive = False
        with suppress(OSError, ValueError):
            alive = _identity(int(mark.name.partition("_")[0])) == mark.stem
        if not alive:
            mark.unlink(missing_ok=True)
