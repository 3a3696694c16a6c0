"""What a bridge must remember when it is started again, with the very same parameters."""

import hashlib
import os
import tempfile
from contextlib import suppress
from pathlib import Path

from lapsim_ros.core.paths import PACKAGE
from lapsim_ros.hardware.bridge import EMERGENCY_STOP

_START_TIME_FIELD = 19  # in /proc/PID/stat, counted from after the program's name


def is_first_start(node: str) -> bool:
    """Tell whether the parent process starts a node for the first time. In any doubt, no."""
    try:
        _file_of_this_run(node).touch(exist_ok=False)
    except OSError:
        return False
    return True


class StoredFault:
    """A bridge's latched fault, on disk.

    Any fault lasts as long as the parent process. An emergency stop lasts until it is reset, under
    each of the rig's `connections`; emulated servos, which are new each time, have none.
    """

    def __init__(self, node: str, *connections: str) -> None:
        self._name = f"fault of {node}"
        self._connections = connections

    def load(self) -> str:
        """Return the fault, or an empty string."""
        if any(map(is_stopped, self._connections)):
            return EMERGENCY_STOP
        try:
            return _file_of_this_run(self._name).read_text(encoding="utf-8")
        except OSError:  # which `save` has reported, if there was a fault
            return ""

    def save(self, fault: str) -> None:
        """Store a fault, or with an empty string forget it. This may raise `OSError`."""
        try:
            _file_of_this_run(self._name).write_text(fault, encoding="utf-8")
        finally:
            for connection in self._connections:
                if fault == EMERGENCY_STOP:
                    _stops_folder().mkdir(parents=True, exist_ok=True)
                    (_stops_folder() / _digest(connection)).write_text(connection, "utf-8")
                else:
                    for file in _stop_files(connection):
                        file.unlink()


def is_stopped(connection: str) -> bool:
    """Tell whether the rig on a port has an emergency stop that nobody has reset."""
    return bool(_stop_files(connection))


def _stop_files(connection: str) -> list[Path]:
    """Find a rig's stops, also those stored under another name of its port."""
    found = []
    with suppress(OSError):  # as when nothing has ever been stopped
        for file in _stops_folder().iterdir():
            device = os.path.realpath(file.read_text("utf-8"))
            if file.name == _digest(connection) or device == os.path.realpath(connection):
                found.append(file)
    return found


def _stops_folder() -> Path:
    state = Path(os.environ.get("XDG_STATE_HOME") or Path.home() / ".local" / "state")
    return state / PACKAGE / "stopped_rigs"


def _file_of_this_run(name: str) -> Path:
    """Return a path whose file is kept for as long as the parent process lives."""
    folder = Path(tempfile.gettempdir()) / f"lapsim-started-{os.getuid()}"
    folder.mkdir(mode=0o700, exist_ok=True)
    if folder.lstat().st_uid != os.getuid():
        raise PermissionError(f"{folder} belongs to another user")
    _remove_stale_files(folder)
    return folder / f"{_identity(os.getppid())}.{_digest(name)}"


def _digest(name: str) -> str:
    return hashlib.sha256(name.encode()).hexdigest()[:16]


def _identity(pid: int) -> str:
    """Name a process for good: ids are used again, but not with the same start time."""
    fields = Path(f"/proc/{pid}/stat").read_bytes().rpartition(b")")[2].split()
    boot = Path("/proc/sys/kernel/random/boot_id").read_text().strip()
    return f"{pid}_{int(fields[_START_TIME_FIELD])}_{boot}"


def _remove_stale_files(folder: Path) -> None:
    for mark in folder.iterdir():
        alive = False
        with suppress(OSError, ValueError):
            alive = _identity(int(mark.name.partition("_")[0])) == mark.stem
        if not alive:
            mark.unlink(missing_ok=True)
