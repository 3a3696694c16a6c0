"""The layout of a LeRobot dataset, written one episode at a time."""

import json
from contextlib import closing
from fractions import Fraction
from pathlib import Path
from typing import Any, Self

import numpy as np
import pyarrow as pa
import pyarrow.parquet as pq
from numpy.typing import NDArray

from lapsim_ros.core.types.basics import JOINT_NAMES
from lapsim_ros.media.lerobot.episode import CRF, FPS, HEIGHT, KEY_FRAME_INTERVAL, WIDTH, Episode
from lapsim_ros.media.lerobot.files import FILES_IN_A_CHUNK, MEGABYTE, TableFiles, VideoFiles
from lapsim_ros.media.lerobot.statistics import Distribution

DATA_MEGABYTES, VIDEO_MEGABYTES = 100, 200  # in one file

_ENDOSCOPE = "observation.images.endoscope"
_NUMBERED = "chunk-{chunk_index:03d}/file-{file_index:03d}"
_DATA_PATH = f"data/{_NUMBERED}.parquet"
_VIDEO_PATH = f"videos/{{video_key}}/{_NUMBERED}.mp4"
_FIRST_FILE = {"chunk_index": 0, "file_index": 0}
_JOINTS = {"dtype": "float32", "shape": [len(JOINT_NAMES)], "names": JOINT_NAMES}
_INDEX = {"dtype": "int64", "shape": [1], "names": None}
_FEATURES = {
    "action": _JOINTS,
    "observation.state": _JOINTS,
    _ENDOSCOPE: {
        "dtype": "video",
        "shape": [HEIGHT, WIDTH, 3],
        "names": ["height", "width", "channels"],
        "info": {
            "video.height": HEIGHT,
            "video.width": WIDTH,
            "video.channels": 3,
            "video.fps": FPS,
            "video.codec": "h264",
            "video.pix_fmt": "yuv420p",
            "video.g": KEY_FRAME_INTERVAL,
            "video.crf": CRF,
            "has_audio": False,
            "is_depth_map": False,
        },
    },
    "timestamp": _INDEX | {"dtype": "float32"},
    **dict.fromkeys(("frame_index", "episode_index", "index", "task_index"), _INDEX),
}
# LeRobot reads the tasks with pandas, and takes their text from the index.
_TEXT_AS_INDEX = {
    "index_columns": ["task"],
    "column_indexes": [],
    "columns": [
        {
            "name": name,
            "field_name": name,
            "pandas_type": kind,
            "numpy_type": dtype,
            "metadata": None,
        }
        for name, kind, dtype in (("task_index", "int64", "int64"), ("task", "unicode", "object"))
    ],
}


class DatasetWriter:
    """Fills a folder. The dataset is complete once the `with` block ends without an error."""

    def __init__(self, root: Path) -> None:
        self.episodes = self.frames = 0
        self._root = root
        self._tables = TableFiles(_DATA_PATH, root, DATA_MEGABYTES * MEGABYTE)
        videos = _VIDEO_PATH.replace("{video_key}", _ENDOSCOPE)
        self._videos = VideoFiles(videos, root, VIDEO_MEGABYTES * MEGABYTE)
        self._tasks: dict[str, int] = {}
        self._index: list[dict[str, Any]] = []
        self._overall: dict[str, Distribution] = {}

    def __enter__(self) -> Self:
        return self

    def __exit__(self, failure: object, *_: object) -> None:
        with closing(self._tables), closing(self._videos):
            if not failure:
                self._write_metadata()

    def add(self, episode: Episode) -> None:
        """Append an episode."""
        length = len(episode.states)
        frames = np.arange(length, dtype=np.int64)
        task = self._tasks.setdefault(episode.task, len(self._tasks))
        columns: dict[str, NDArray[Any]] = {
            "action": episode.actions,
            "observation.state": episode.states,
            "timestamp": (frames / FPS).astype(np.float32),
            "frame_index": frames,
            "episode_index": np.full_like(frames, self.episodes),
            "index": self.frames + frames,
            "task_index": np.full_like(frames, task),
        }
        table = pa.table({name: _column(values) for name, values in columns.items()})
        row = {
            "episode_index": self.episodes,
            "tasks": [episode.task],
            "length": length,
            "dataset_from_index": self.frames,
            "dataset_to_index": self.frames + length,
            **_under("data", self._tables.add(table)),
            **_under(
                f"videos/{_ENDOSCOPE}", self._videos.add(episode.video, Fraction(length, FPS))
            ),
            **_under("meta/episodes", _FIRST_FILE),
            **_under("lapsim", episode.labels),
        }
        own = {name: Distribution(values, length) for name, values in columns.items()}
        for name, distribution in (own | {_ENDOSCOPE: episode.colours}).items():
            row |= _under(f"stats/{name}", distribution.summary())
            if self._overall.setdefault(name, distribution) is not distribution:
                self._overall[name].add(distribution)
        self._index.append(row)
        self.episodes, self.frames = self.episodes + 1, self.frames + length

    def _write_metadata(self) -> None:
        meta = self._root / "meta"
        index = meta / "episodes" / f"{_NUMBERED.format(**_FIRST_FILE)}.parquet"
        index.parent.mkdir(parents=True)
        _write_table(index, pa.Table.from_pylist(self._index))
        tasks = {"task_index": list(self._tasks.values()), "task": list(self._tasks)}
        pandas = {"pandas": json.dumps(_TEXT_AS_INDEX)}
        _write_table(meta / "tasks.parquet", pa.table(tasks, metadata=pandas))
        stats = {name: distribution.summary() for name, distribution in self._overall.items()}
        info = {
            "codebase_version": "v3.0",
            "robot_type": "lapsim",
            "fps": FPS,
            "total_episodes": self.episodes,
            "total_frames": self.frames,
            "total_tasks": len(self._tasks),
            "splits": {"train": f"0:{self.episodes}"},
            "chunks_size": FILES_IN_A_CHUNK,
            "data_files_size_in_mb": DATA_MEGABYTES,
            "video_files_size_in_mb": VIDEO_MEGABYTES,
            "data_path": _DATA_PATH,
            "video_path": _VIDEO_PATH,
            "features": _FEATURES,
        }
        for name, content in (("stats.json", stats), ("info.json", info)):
            (meta / name).write_text(json.dumps(content, indent=2) + "\n", encoding="utf-8")


def _column(values: NDArray[Any]) -> pa.Array:
    if values.ndim == 1:
        return pa.array(values)
    return pa.FixedSizeListArray.from_arrays(pa.array(values.ravel()), values.shape[1])


def _under(prefix: str, values: dict[str, Any]) -> dict[str, Any]:
    return {f"{prefix}/{name}": value for name, value in values.items()}


def _write_table(path: Path, table: pa.Table) -> None:
    with path.open("wb") as file:  # Given a name, pyarrow might take it for an address.
        pq.write_table(table, file)
