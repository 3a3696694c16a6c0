"""A recorded run as a video file, for a paper or a talk."""

import logging
from collections.abc import Generator
from contextlib import closing
from pathlib import Path
from typing import NamedTuple

import cv2
import numpy as np
from tqdm import tqdm

from lapsim_ros.core import topics
from lapsim_ros.core.errors import LapsimError
from lapsim_ros.media.caption import Caption
from lapsim_ros.media.encoders import write_gif, write_mp4
from lapsim_ros.media.frames import frames
from lapsim_ros.media.output import new_file
from lapsim_ros.media.settings import VideoSettings
from lapsim_ros.media.timeline import Rows, Timeline
from lapsim_ros.recording.run_folder import Run
from lapsim_ros.ui.endoscope.board_texture import Pixels
from lapsim_ros.ui.situation import Situation


class _Format(NamedTuple):
    fps: int
    width: int


_MP4 = _Format(fps=30, width=880)
_GIF = _Format(fps=20, width=480)  # A GIF's frame lasts a whole number of hundredths of a second.
_FORMATS = {".mp4": _MP4, ".gif": _GIF}
_CRF = "18"  # x264's quality; thin tools smear at its default
_RESULT_SECONDS = 1  # for which the run's last picture stays
_PALETTE_SAMPLES = 100


def write_video(
    run: Run, path: Path, settings: VideoSettings, *, speed: float, aids: bool
) -> float:
    """Write a new MP4 or GIF file, by its ending, and return how many seconds it plays."""
    if (kind := _FORMATS.get(path.suffix.lower())) is None:
        raise LapsimError(f"{path} names no kind of video; end it with {' or '.join(_FORMATS)}")
    timeline = Timeline(run.bag)
    rows = _rows(timeline, settings, kind.fps, speed)
    spread = np.linspace(0, len(rows) - 1, _PALETTE_SAMPLES if kind is _GIF else 0, dtype=int)
    samples = np.unique(rows[spread])
    size = _size(run, settings.width or kind.width)
    drawn = max(size, _size(run, _MP4.width))  # A picture that is drawn small has jagged edges.
    caption = Caption(size[0], speed) if settings.caption else None
    simulated = bool(run.saved and run.saved.simulated_operator)

    def pictures(chosen: Rows) -> Generator[Pixels]:
        situation = Situation(input="external", aids=aids, simulated=simulated)
        for large in frames(run.bag, timeline, chosen, situation, drawn):
            picture = np.asarray(cv2.resize(large, size, interpolation=cv2.INTER_AREA), np.uint8)
            yield caption.under(picture, situation) if caption else picture
            progress.update()

    with (
        new_file(path) as partial,
        tqdm(total=len(samples) + len(rows), unit="frame", leave=False) as progress,
        closing(pictures(rows)) as shown,
    ):
        if kind is _GIF:
            write_gif(partial, shown, kind.fps, pictures(samples))
        else:
            write_mp4(partial, shown, kind.fps, crf=_CRF)
    if not run.bag.complete:
        logging.getLogger("lapsim").warning(
            "%s is damaged or was cut short; the video shows what was saved", run.folder
        )
    return len(rows) / kind.fps


def _rows(timeline: Timeline, settings: VideoSettings, fps: int, speed: float) -> Rows:
    """Return each frame's scene. A video that reaches the end of the run rests there."""
    end = settings.end or np.inf
    times = timeline.ticks(speed / fps, settings.start, end)
    if not len(times):
        raise LapsimError(f"the run lasts only {timeline.duration:.1f} s; give an earlier --start")
    rest = [timeline.duration] * (fps * _RESULT_SECONDS if end >= timeline.duration else 0)
    return timeline.latest(np.append(times, rest))


def _size(run: Run, width: int) -> tuple[int, int]:
    if (description := run.bag.first(topics.DESCRIPTION)) is None:
        raise run.bag.lacks(topics.DESCRIPTION.name)
    return width, 2 * round(width / description.camera_aspect / 2)
