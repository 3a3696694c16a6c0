import csv
import re
import shutil
import subprocess
import sys

import pytest

from lapsim_ros.cli.main import main
from support.footage import VARIATIONS, write_film
from support.videos import red_ramp, write_video, zero_frames

needs_ffmpeg = pytest.mark.skipif(not shutil.which("ffmpeg"), reason="ffmpeg is not installed")


def track(video, table, *options):
    return main(["track", str(video), "--csv", str(table), *options])


def missed_targets(shared_data, video, truth):
    table = video.with_suffix(".csv")
    assert track(video, table) == 0
    command = (sys.executable, shared_data.parent / "tools" / "steadiness.py", table, truth)
    score = subprocess.run(command, capture_output=True, text=True, check=False)
    verdict = score.stdout.splitlines()[-1]
    assert verdict.startswith(("all targets met", "missed: "))
    return dict(re.findall(r"(\w+_\w+) ([\d.]+)", verdict))


@needs_ffmpeg
def test_real_hands_meet_every_target_at_half_the_frame_rate(shared_data, tmp_path):
    source, video = shared_data / "hands" / "two_hands.mp4", tmp_path / "deux mains été.mkv"
    # The waits are left out too, which makes the rate variable.
    keep = "select='not(mod(n,2)+between(t,3.5,10)+between(t,13,25))'"
    encode = ("-fps_mode", "vfr", "-c:v", "mjpeg", "-q:v", "2")
    subprocess.run(["ffmpeg", "-v", "error", "-i", source, "-vf", keep, *encode, video], check=True)
    assert missed_targets(shared_data, video, source.with_suffix(".json")) == {}


@needs_ffmpeg
def test_dim_noisy_hands_before_a_still_wall_meet_every_target(shared_data, tmp_path):
    video = tmp_path / "dim.mp4"
    write_film(video, shared_data / "hands" / "one_hand.mp4", VARIATIONS["dim"])
    assert missed_targets(shared_data, video, video.with_suffix(".json")) == {}


@pytest.fixture
def empty_room(tmp_path):
    return write_video(tmp_path / "empty.avi", red_ramp(3))


def test_without_hands_it_says_what_held_calibration_up(empty_room, tmp_path, capsys):
    assert track(empty_room, tmp_path / "new" / "track.csv") == 0
    assert 'past HOME (mostly "Show both hands to the camera")' in capsys.readouterr().out
    rows = csv.DictReader((tmp_path / "new" / "track.csv").read_text().splitlines())
    cells = [(row["side"], row["valid"], row["tip_x"]) for row in rows]
    assert cells == [("left", "0", ""), ("right", "0", "")] * 3


def test_it_reads_on_past_damage_and_says_what_was_lost(tmp_path, capsys):
    clip = zero_frames(write_video(tmp_path / "clip.mov", red_ramp(6), rate=10), 2, 3)
    assert track(clip, tmp_path / "track.csv") == 0
    assert "about 2 frames are missing from 0.20 to 0.40 s" in capsys.readouterr().err
    rows = csv.DictReader((tmp_path / "track.csv").read_text().splitlines())
    assert [float(row["time_s"]) for row in rows][::2] == [0.0, 0.1, 0.4, 0.5]


def test_it_never_overwrites_the_video(empty_room, capsys):
    before = empty_room.read_bytes()
    assert track(empty_room, empty_room) == 2
    assert "would overwrite the video" in capsys.readouterr().err
    assert empty_room.read_bytes() == before


@pytest.mark.slow
def test_real_hands_meet_every_target_of_the_hard_moves(shared_data):
    command = (sys.executable, "-B", shared_data.parent / "tools" / "hard_moves.py")
    score = subprocess.run(command, capture_output=True, text=True, check=False)
    assert score.stdout.splitlines()[-1] == "all targets met"
