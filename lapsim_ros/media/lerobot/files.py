"""A dataset's numbered files, each of which holds as many whole episodes as fit."""

from contextlib import ExitStack
from fractions import Fraction
from pathlib import Path

import av
import pyarrow as pa
import pyarrow.parquet as pq
from av.container import OutputContainer

from lapsim_ros.media.encoders import open_mp4

FILES_IN_A_CHUNK = 1000
MEGABYTE = 1024**2


class _NumberedFiles:
    """Goes on to the next file before an episode would take this one beyond `most_bytes`."""

    def __init__(self, template: str, root: Path, most_bytes: float) -> None:
        self._template, self._root, self._most_bytes = template, root, most_bytes
        self._number, self._bytes = -1, 0
        self._open = ExitStack()

    def close(self) -> None:
        """Finish the open file, if there is one."""
        self._open.close()

    @property
    def _place(self) -> dict[str, int]:
        chunk, file = divmod(self._number, FILES_IN_A_CHUNK)
        return {"chunk_index": chunk, "file_index": file}

    def _next_file(self, episode_bytes: int) -> Path | None:
        """Return the path of a new file, if an episode of this size needs one."""
        self._bytes += episode_bytes
        if self._number >= 0 and self._bytes <= self._most_bytes:
            return None
        self.close()
        self._number, self._bytes = self._number + 1, episode_bytes
        path = self._root / self._template.format(**self._place)
        path.parent.mkdir(parents=True, exist_ok=True)
        return path


class TableFiles(_NumberedFiles):
    """Parquet files with a row group for each episode."""

    _writer: pq.ParquetWriter

    def add(self, table: pa.Table) -> dict[str, int]:
        """Append an episode, and return where it is."""
        if path := self._next_file(table.nbytes):
            file = self._open.enter_context(path.open("wb"))
            self._writer = self._open.enter_context(pq.ParquetWriter(file, table.schema))
        self._writer.write_table(table)
        return self._place


class VideoFiles(_NumberedFiles):
    """MP4 files with episodes end to end. They are copied, and not encoded again."""

    _container: OutputContainer
    _seconds = Fraction(0)

    def add(self, video: Path, seconds: Fraction) -> dict[str, float]:
        """Append an episode's video, and return where it is."""
        with av.open(str(video.absolute())) as source:
            (stream,) = source.streams.video
            if path := self._next_file(video.stat().st_size):
                self._container = self._open.enter_context(open_mp4(path))
                self._container.add_stream_from_template(stream)
                self._seconds = Fraction(0)
            start, self._seconds = self._seconds, self._seconds + seconds
            for packet in source.demux(stream):
                if packet.pts is not None:  # the last is empty
                    packet.pts = packet.dts = packet.pts + round(start / packet.time_base)
                    packet.stream = self._container.streams.video[0]
                    self._container.mux(packet)
        return self._place | {"from_timestamp": float(start), "to_timestamp": float(self._seconds)}
