"""Checks a video file's structure, to tell lost frames from those that it never had.

A pause in a variable-rate file and a damaged stretch look alike through OpenCV, as do an edit list
and a missing end. OpenCV passes on none of FFmpeg's errors, so the headers are followed here.
"""

import mmap
import struct
from collections.abc import Callable
from dataclasses import dataclass
from pathlib import Path

_LONGEST_HEADER = 16  # bytes
_MATROSKA = b"\x1a\x45\xdf\xa3"
_SEGMENT, _CLUSTER = b"\x18\x53\x80\x67", b"\x1f\x43\xb6\x75"
_BLOCK = 0xA3
_TS_PACKET, _TS_SYNC = 188, b"G"


@dataclass(frozen=True)
class Structure:
    """What a file's headers show. Nothing is known of formats but MP4, Matroska, AVI and MPEG-TS.

    Attributes:
        cut_short: The file ends inside something that it declares.
        broken: A header is unreadable, so FFmpeg skips frames there without a failed read.
        seconds: How long an MP4's video lasts once its edit list is applied; otherwise 0.
    """

    cut_short: bool = False
    broken: bool = False
    seconds: float = 0.0


def read_structure(path: Path) -> Structure:
    """Follow a file's headers from start to end, without decoding anything."""
    try:
        with path.open("rb") as file, mmap.mmap(file.fileno(), 0, access=mmap.ACCESS_READ) as data:
            if data[:4] == _MATROSKA:
                return _follow(data, data.find(_SEGMENT), _matroska_element)
            if data[:4] == b"RIFF":
                return _follow(data, 0, _avi_chunk)
            if data[4:8] in {b"ftyp", b"moov", b"mdat", b"wide", b"free"}:
                return _follow_mp4(data)
            if data[: 3 * _TS_PACKET : _TS_PACKET] == 3 * _TS_SYNC:
                broken = bool(data[::_TS_PACKET].strip(_TS_SYNC))
                return Structure(cut_short=len(data) % _TS_PACKET > 0, broken=broken)
    except (OSError, ValueError, struct.error):  # as when the file has been removed meanwhile
        pass
    return Structure()


def _follow(
    data: mmap.mmap, position: int, parse: Callable[[bytes], tuple[int, int] | None]
) -> Structure:
    """Step from header to header. `parse` gives an element's length, and the step to the next."""
    declared_end = 0
    while position + _LONGEST_HEADER <= len(data):
        header = data[position : position + _LONGEST_HEADER]
        if position == declared_end > 0 and not header.startswith((b"RIFF", _CLUSTER)):
            break  # padding, or a camera's own data
        if (element := parse(header)) is None:
            return Structure(broken=True)
        length, step = element
        if position + length > len(data):
            return Structure(cut_short=True)
        if length > step and header.startswith((b"RIFF", _SEGMENT)):
            declared_end = position + length
        position += step
    return Structure()


def _matroska_element(header: bytes) -> tuple[int, int] | None:
    # The leading zeros of an id or a size give its number of bytes.
    id_bytes = 9 - header[0].bit_length()
    size_bytes = 9 - header[id_bytes].bit_length()
    if id_bytes > 4 or size_bytes > 8:
        return None
    start, unknown = id_bytes + size_bytes, (1 << 7 * size_bytes) - 1
    size = int.from_bytes(header[id_bytes:start]) & unknown
    if header[0] == _BLOCK and not header[start]:  # a frame of no track
        return None
    length = start + (0 if size == unknown else size)
    return length, start if header.startswith((_SEGMENT, _CLUSTER)) else length


def _avi_chunk(header: bytes) -> tuple[int, int] | None:
    name, size = struct.unpack_from("<4sI", header)
    if not name.strip().isalnum():
        return None
    if name in {b"RIFF", b"LIST"}:
        return (12 if size == 0xFFFFFFFF else 8 + size), 12  # no size if written to a pipe
    return 8 + size, 8 + size + size % 2


def _follow_mp4(data: mmap.mmap) -> Structure:
    position = timescale = duration = 0
    cut_short = broken = False
    while position + _LONGEST_HEADER <= len(data):
        size, name, large_size = struct.unpack_from(">I4sQ", data, position)
        size = {0: len(data) - position, 1: large_size}.get(size, size)
        if size < 8 or not name.strip().isalnum():
            broken = data.find(b"moof", position) > 0  # otherwise it is padding
            break
        if position + size > len(data):
            cut_short = name in {b"mdat", b"moof", b"moov"}
            break
        wide = data[position + 8] == 1  # version 1 has times of 64 bits
        if name == b"mvhd":
            (timescale,) = struct.unpack_from(">28xI" if wide else ">20xI", data, position)
        elif name == b"tkhd" and not duration and any(data[position + size - 8 : position + size]):
            # Only a track of pictures ends this box with a width and a height.
            (duration,) = struct.unpack_from(">36xQ" if wide else ">28xI", data, position)
        position += 8 if name in {b"moov", b"trak"} else size
    return Structure(cut_short, broken, duration / timescale if timescale else 0.0)
