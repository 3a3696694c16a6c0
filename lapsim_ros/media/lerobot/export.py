"""Turn runs into a LeRobot dataset, in parallel. One bad run does not stop the rest."""

import sys
import tempfile
from collections.abc import Sequence
from concurrent.futures import BrokenExecutor
from functools import partial
from pathlib import Path

from tqdm import tqdm

from lapsim_ros.core.errors import LapsimError
from lapsim_ros.media.lerobot.dataset import DatasetWriter
from lapsim_ros.media.lerobot.episode import make_episode
from lapsim_ros.media.output import new_folder
from lapsim_ros.media.workers import in_workers
from lapsim_ros.ui.endoscope.graphics import open_context


def export_dataset(runs: Sequence[Path], folder: Path) -> int:
    """Write a new dataset with an episode for each attempt that is sound, and return how many."""
    open_context()[0].free()  # Without graphics, each run would be skipped in turn.
    with (
        new_folder(folder) as root,
        tempfile.TemporaryDirectory(dir=root) as videos,
        DatasetWriter(root) as dataset,
        in_workers(
            [partial(make_episode, run, Path(videos, f"{n}.mp4")) for n, run in enumerate(runs)]
        ) as futures,
    ):
        for run, future in zip(runs, futures, strict=True):
            match future.exception():
                case None:
                    dataset.add(episode := future.result())
                    episode.video.unlink()
                case OSError() as error:
                    raise error
                case BrokenExecutor():
                    raise LapsimError(f"a process died while drawing {run}; export it alone")
                case error:
                    _skip(run, error, alone=len(runs) == 1)
        if not dataset.episodes:
            raise LapsimError(f"none of the {len(runs)} runs can be exported; give other runs")
    return dataset.episodes


def _skip(run: Path, error: BaseException, *, alone: bool) -> None:
    unforeseen = f"{run} cannot be exported: {type(error).__name__}: {error}; leave it out"
    reason = str(error) if isinstance(error, LapsimError) else unforeseen
    if alone:
        raise LapsimError(reason) from error
    tqdm.write(f"skipped: {reason}", file=sys.stderr)
