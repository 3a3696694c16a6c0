"""Write RGB pictures as an MP4 or a GIF file, one at a time. A failure raises `OSError`."""

from collections.abc import Iterable, Iterator
from fractions import Fraction
from itertools import chain
from pathlib import Path

import av
import av.filter
from av.container import OutputContainer

from lapsim_ros.ui.endoscope.board_texture import Pixels

# RGB becomes YUV by the BT.601 matrix. A player that is not told so guesses from the size.
_H264 = {"preset": "veryfast", "colorspace": "smpte170m", "color_range": "tv"}


def open_mp4(path: Path) -> OutputContainer:
    """Open a file for writing. Its index will come first, so that it plays while it loads."""
    return av.open(_file_name(path), "w", "mp4", options={"movflags": "faststart"})


def write_mp4(path: Path, pictures: Iterable[Pixels], fps: int, **options: str) -> None:
    """Write H.264, with some options of x264. Width and height must be even."""
    with open_mp4(path) as container:
        _encode(container, _timed(pictures, fps), "libx264", "yuv420p", fps, _H264 | options)


def write_gif(path: Path, pictures: Iterable[Pixels], fps: int, samples: Iterable[Pixels]) -> None:
    """Write a GIF that loops, in the 256 colours that suit `samples` best."""
    (colours,) = _filtered(_timed(samples, fps), "palettegen", "stats_mode=full")
    # An ordered dither stays the same where nothing moves, and such pixels cost nothing.
    frames = _filtered(_timed(pictures, fps), "paletteuse", "dither=bayer:bayer_scale=4", colours)
    with av.open(_file_name(path), "w", "gif") as container:
        _encode(container, frames, "gif", "pal8", fps, {})


def _file_name(path: Path) -> str:
    return str(path.absolute())  # FFmpeg would take a name such as `tcp:1` for an address.


def _timed(pictures: Iterable[Pixels], fps: int) -> Iterator[av.VideoFrame]:
    for number, picture in enumerate(pictures):
        frame = av.VideoFrame.from_ndarray(picture, "rgb24")
        frame.pts, frame.time_base = number, Fraction(1, fps)
        yield frame


def _filtered(
    frames: Iterator[av.VideoFrame], name: str, options: str, *stills: av.VideoFrame
) -> Iterator[av.VideoFrame]:
    """Yield what one of FFmpeg's filters makes of frames. `stills` go to its further inputs."""
    first, graph = next(frames), av.filter.Graph()
    sources = [
        graph.add_buffer(None, it.width, it.height, it.format, time_base=first.time_base)
        for it in (first, *stills)
    ]
    chosen = graph.add(name, options)
    for number, source in enumerate(sources):
        source.link_to(chosen, 0, number)
    chosen.link_to(graph.add("buffersink"))
    graph.configure()
    for source, still in zip(sources[1:], stills, strict=True):
        source.push(still)
        source.push(None)
    for frame in chain([first], frames, [None]):
        sources[0].push(frame)
        try:
            while True:
                yield graph.vpull()
        except (av.BlockingIOError, av.EOFError):
            continue


def _encode(
    container: OutputContainer,
    frames: Iterator[av.VideoFrame],
    codec: str,
    pixel_format: str,
    fps: int,
    options: dict[str, str],
) -> None:
    first = next(frames)
    stream = container.add_stream(codec, fps, options)
    assert isinstance(stream, av.VideoStream)
    stream.width, stream.height, stream.pix_fmt = first.width, first.height, pixel_format
    stream.thread_type = "FRAME"  # so that the next picture is drawn meanwhile
    for frame in chain([first], frames, [None]):
        container.mux(stream.encode(frame))
