"""The storage files of a bag, read as one.

`metadata.yaml` is never consulted: a killed recorder leaves none, and the files know better.
"""

import heapq
import re
import shutil
import tempfile
from collections import Counter
from collections.abc import Collection, Iterator
from operator import itemgetter
from pathlib import Path

import zstandard

from lapsim_ros.core.errors import LapsimError
from lapsim_ros.recording.bags.format import NANOSECONDS, Message, time_span
from lapsim_ros.recording.bags.mcap_file import McapFile
from lapsim_ros.recording.bags.sqlite_file import JOURNAL_SUFFIXES, SqliteFile

_MCAP, _SQLITE, _COMPRESSED = ".mcap", ".db3", ".zstd"


def storage_files(path: Path) -> list[Path]:
    """Return a bag folder's storage files in recording order, or the one file named."""
    candidates = list(path.iterdir()) if path.is_dir() else [path]
    found = [
        file
        for file in candidates
        if file.name.removesuffix(_COMPRESSED).endswith((_MCAP, _SQLITE))
        and file.is_file()
        and not (file.suffix == _COMPRESSED and file.with_suffix("") in candidates)
    ]
    return sorted(found, key=lambda file: re.sub(r"\d+", lambda n: n[0].zfill(20), file.name))


class BagStorage:
    """Any ROS 2 bag as serialized messages: MCAP or SQLite, split, compressed or cut short."""

    def __init__(self, path: Path) -> None:
        """Open a bag's folder, or one of its files. Nothing there is ever changed."""
        self.path = path
        self._scratch: tempfile.TemporaryDirectory[str] | None = None
        try:
            self._files = [self._open(file) for file in storage_files(path)]
        except (OSError, zstandard.ZstdError) as error:
            self.close()
            raise LapsimError(f"cannot read the bag {path}: {error}; check the file") from error
        if not self._files:
            cause = "holds no .mcap or .db3 file" if path.is_dir() else "is not a bag"
            cause = cause if path.exists() else "does not exist"
            raise LapsimError(f"{path} {cause}; give a run folder or a ROS 2 bag")
        summaries = [file.summary for file in self._files]
        self.channels = {name: c for file in summaries for name, c in file.channels.items()}
        total: Counter[str] = sum((summary.counts for summary in summaries), Counter())
        self.counts = {name: total[name] for name in sorted(self.channels)}
        self.start_ns, self.end_ns = time_span(summaries)
        self.duration = (self.end_ns - self.start_ns) / NANOSECONDS

    @property
    def complete(self) -> bool:
        """Whether every file was closed by its writer, and no damage has been met."""
        return all(file.summary.complete for file in self._files)

    def messages(self, topics: Collection[str] | None = None, start: int = 0) -> Iterator[Message]:
        """Yield the messages of some topics, by full name, from a time in nanoseconds on."""
        names = self.channels if topics is None else topics
        streams = [file.messages(names, start) for file in self._files]
        for message in heapq.merge(*streams, key=itemgetter(0)):
            if message.data.startswith(zstandard.FRAME_HEADER):  # CDR starts with a zero
                yield message._replace(data=self._decompress(message.data))
            else:
                yield message

    def close(self) -> None:
        """Remove any temporary copies."""
        if self._scratch is not None:
            self._scratch.cleanup()

    def _decompress(self, data: bytes) -> bytes:
        try:
            return zstandard.ZstdDecompressor().decompressobj().decompress(data)
        except zstandard.ZstdError as error:
            raise LapsimError(f"{self.path} is damaged ({error}); use another copy") from error

    def _open(self, path: Path) -> McapFile | SqliteFile:
        if path.suffix == _COMPRESSED:
            packed, path = path, self._temporary(path.stem)
            with packed.open("rb") as source, path.open("wb") as target:
                zstandard.ZstdDecompressor().copy_stream(source, target)
        if path.suffix == _MCAP:
            return McapFile(path)
        beside = (path.with_name(path.name + suffix) for suffix in JOURNAL_SUFFIXES)
        if journals := [journal for journal in beside if journal.exists()]:
            for file in (path, *journals):
                shutil.copyfile(file, self._temporary(file.name))
            return SqliteFile(self._temporary(path.name), private=True)
        return SqliteFile(path)

    def _temporary(self, name: str) -> Path:
        if self._scratch is None:
            self._scratch = tempfile.TemporaryDirectory(prefix="lapsim-bag-")
        return Path(self._scratch.name, name)
