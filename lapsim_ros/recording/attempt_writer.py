"""One attempt's run folder while it is being written. No trouble with the disk escapes from it."""

import shutil
import time
from collections.abc import Iterable
from contextlib import suppress
from pathlib import Path

from lapsim_ros.core.errors import LapsimError
from lapsim_ros.core.paths import user_data_dir
from lapsim_ros.recording.bags.format import Message
from lapsim_ros.recording.bags.writer import BagWriter
from lapsim_ros.recording.ledger import Ledger
from lapsim_ros.recording.result_file import (
    RESULT_FILE,
    SavedResult,
    release_space,
    reserve_space,
    write_result,
)
from lapsim_ros.recording.run_folder import BAG_FOLDER, claim_folder

_ROOM_TO_RETRY_BYTES = 20_000_000


class AttemptRecording:
    """Writes the bag and the result. `problem` says, in one line, what keeps it from doing so."""

    def __init__(self, out: Path, ledger: Ledger | None = None, folder: Path | None = None) -> None:
        """Prepare a new attempt under `out`, or to carry on with the one in `folder`."""
        self.ledger = ledger or Ledger(time.time())
        self.folder = folder
        self.problem = ""
        self.result_path: Path | None = None
        self._out = out
        self._bag: BagWriter | None = None
        self._saved_step = 0

    def open(self, latched: Iterable[Message] = ()) -> None:
        """Start the bag with the latched messages, or start it again after a `problem`."""
        try:
            self.folder = self.folder or claim_folder(self._out)
            if self.problem and shutil.disk_usage(self.folder).free < _ROOM_TO_RETRY_BYTES:
                return
            if self.result_path is None:
                reserve_space(self.folder / RESULT_FILE)
            self._bag = BagWriter(self.folder / BAG_FOLDER)
        except (OSError, LapsimError) as error:
            self._fail(error)
            return
        self.problem = ""
        for message in latched:
            self.write(message)

    def write(self, message: Message) -> None:
        """Add a message to the bag."""
        try:
            if self._bag is not None:
                self._bag.write(message)
        except OSError as error:
            self._fail(error)

    def flush(self) -> None:
        """Make what has been written safe from the death of this process."""
        try:
            if self._bag is not None:
                self._bag.flush()
        except OSError as error:
            self._fail(error)

    def save(self, reason: str = "") -> None:
        """Write the result as it stands; `reason` is for one that the referee did not finish.

        If the run folder cannot take it, it goes to the user's data folder.
        """
        if (saved := self.ledger.saved(reason)) is None:
            return
        self._saved_step = saved.result.last_step
        try:
            self.folder = self.folder or claim_folder(self._out)
            write_result(self.folder / RESULT_FILE, saved)
            self.result_path = self.folder / RESULT_FILE
        except OSError as error:
            self._fail(error)
            self._rescue(saved)

    def withdraw_stale_result(self) -> None:
        """Remove saved running totals once the attempt has moved past them."""
        path, status = self.result_path, self.ledger.status
        if path and status and not self.ledger.result and status.last_step > self._saved_step:
            self.result_path = None
            with suppress(OSError):
                path.unlink()
                if path.parent == self.folder:
                    reserve_space(path)

    def close(self) -> None:
        """Finish the bag."""
        try:
            if self._bag is not None:
                self._bag.close()
            if self.folder is not None:
                release_space(self.folder / RESULT_FILE)
        except OSError as error:
            self._fail(error)
        self._bag = None

    def discard(self) -> None:
        """Remove a later attempt's folder, in which nothing happened."""
        self.close()
        if self.folder is not None and self.folder != self._out:
            shutil.rmtree(self.folder, ignore_errors=True)

    def _rescue(self, saved: SavedResult) -> None:
        name = f"{saved.started_at.replace(':', '-')}-attempt-{self.ledger.attempt}.json"
        path = user_data_dir() / "rescued" / name
        with suppress(OSError):
            path.parent.mkdir(parents=True, exist_ok=True)
            write_result(path, saved)
            self.result_path = path

    def _fail(self, error: Exception) -> None:
        if self._bag is not None:
            self._bag.abandon()
            self._bag = None
        cause = getattr(error, "strerror", None) or error
        self.problem = (
            f"NOT RECORDING: cannot write to {self.folder or self._out} ({cause}); "
            "free some space, or choose another --out"
        )
