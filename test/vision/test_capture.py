import os

import numpy as np
import pytest

from lapsim_ros.core.errors import LapsimError
from lapsim_ros.vision.capture import read_video
from support.videos import converted, red_ramp, write_video


@pytest.fixture
def clip(tmp_path):
    return write_video(tmp_path / "clip.avi", red_ramp(20), rate=25)


def test_frames_are_rgb_with_the_files_own_times(clip):
    frames = list(read_video(clip))
    assert [frame.stamp for frame in frames] == pytest.approx(np.arange(20) / 25)
    assert frames[10].pixels.shape == (48, 64, 3)
    assert frames[10].pixels[24, 8] == pytest.approx([150, 0, 0], abs=6)


@pytest.mark.parametrize("name", ["séance à deux.avi", "50%d:x.avi", os.fsdecode(b"caf\xe9.avi")])
def test_any_name_works(clip, name):
    assert len(list(read_video(clip.rename(clip.with_name(name))))) == 20


def test_a_variable_rate_is_kept(clip):
    slowing = "setpts='if(lt(N,10),N,10+3*(N-10))/25/TB'"
    frames = read_video(converted(clip, "vfr.mp4", "-vf", slowing, "-vsync", "vfr"))
    assert np.diff([frame.stamp for frame in frames]) == pytest.approx([0.04] * 10 + [0.12] * 9)


def test_a_raw_stream_without_times_gets_rising_ones(clip):
    stamps = [frame.stamp for frame in read_video(converted(clip, "raw.mjpeg"))]
    assert stamps == pytest.approx(np.arange(20) / 25)


def test_a_rotated_video_is_turned_upright(clip):
    path = converted(clip, "phone.mp4")
    data = bytearray(path.read_bytes())
    matrix = data.index(b"tkhd") + 44
    quarter_turn = np.array([0, 1, 0, -1, 0, 0], ">i4") << 16  # clockwise, in 16.16 fixed point
    data[matrix : matrix + 24] = quarter_turn.astype(">i4").tobytes()
    path.write_bytes(data)
    pixels = next(read_video(path)).pixels
    assert pixels.shape == (64, 48, 3)
    assert pixels[8, 24, 0] > 80 > pixels[56, 24, 0]


def test_a_grey_video_has_three_channels(clip):
    pixels = next(
        read_video(converted(clip, "grey.mkv", "-c:v", "ffv1", "-pix_fmt", "gray"))
    ).pixels
    assert pixels.shape == (48, 64, 3)
    assert pixels[24, 8, 0] == pixels[24, 8, 2] > 0


def test_4k_is_halved(tmp_path):
    path = write_video(tmp_path / "4k.avi", red_ramp(1, 3840, 2160))
    assert next(read_video(path)).pixels.shape == (1080, 1920, 3)


def test_a_larger_video_is_refused(tmp_path):
    with pytest.raises(LapsimError, match="5000 x 16 pixels; scale it to at most 4096"):
        read_video(write_video(tmp_path / "wide.avi", red_ramp(1, 5000, 16)))


@pytest.mark.parametrize("content", [b"", b"just some words\n" * 400, b"\0\0\0\x18ftypmp42" * 9])
@pytest.mark.parametrize("name", ["bad.mp4", "notes.txt"])
def test_what_is_no_video_is_refused(tmp_path, name, content):
    (tmp_path / name).write_bytes(content)
    with pytest.raises(LapsimError, match="is not a video"):
        read_video(tmp_path / name)


@pytest.mark.parametrize("name", ["absent.mp4", ".", "x" * 300])
def test_a_missing_file_is_named(tmp_path, name):
    with pytest.raises(LapsimError, match="there is no video file at"):
        read_video(tmp_path / name)
