"""Our own loop around the networks, against MediaPipe's on the same real frames."""

import itertools
import shutil
import subprocess
import sys
from contextlib import closing

import numpy as np
import pytest

from lapsim_ros.core.types.basics import Side
from lapsim_ros.vision.capture import read_video
from lapsim_ros.vision.detectors import open_detector
from lapsim_ros.vision.model import find_model

STEP = 1 / 30


def detect(name, pictures, step=STEP):
    """Return each frame's detections, and how often the landmark network ran in it."""
    found, runs = [], [0]
    with closing(open_detector(name, find_model())) as detector:
        for pixels in pictures:
            found.append(detector.detect(pixels, step))
            runs.append(detector.network_runs)
    return found, np.diff(runs)


def stretch(shared_data, name, first, last):
    frames = itertools.islice(read_video(shared_data / "hands" / name), first, last)
    return [frame.pixels for frame in frames]


def gaps(frames, side):
    hands = [next(hand for hand in found if hand.label is side) for found in frames]
    return np.array([np.linalg.norm(h.points[4] - h.points[8]) / h.palm for h in hands])


@pytest.fixture(scope="module")
def pinches(shared_data):
    """Both hands at rest for a second, and then two pinches of both at once."""
    return stretch(shared_data, "two_hands.mp4", 885, 1020)


def test_it_sees_a_pinch_at_most_one_frame_after_mediapipe(pinches):
    (ours, runs), (theirs, _) = (detect(name, pinches) for name in ("litert", "mediapipe"))
    for side in Side:
        shut, expected = (
            np.flatnonzero(np.diff((gaps(frames, side) < 0.35).astype(int)) == 1)
            for frames in (ours, theirs)
        )
        assert len(shut) == len(expected) == 2
        assert (shut - expected).max() <= 1
    assert np.mean(runs > 1) < 0.05
    assert runs[5:30].mean() < 0.5


def test_it_finds_the_hands_that_mediapipe_finds(shared_data):
    pictures = stretch(shared_data, "over_desk.mp4", 0, 120)
    ours, theirs = (detect(name, pictures)[0] for name in ("litert", "mediapipe"))
    found = [
        any(np.linalg.norm(mine.centre - hand.centre) < hand.palm / 2 for mine in frame)
        for frame, expected in zip(ours, theirs, strict=True)
        for hand in expected
    ]
    assert len(found) > 100
    assert np.mean(found) >= 0.99


def test_a_frame_without_the_network_is_tracked_on_its_own_pixels(pinches):
    shifts = range(0, 60, 3)
    frames, runs = detect("litert", [np.roll(pinches[0], shift, axis=1) for shift in shifts], 0.01)
    across = [640 * min(hand.landmarks[0, 0] for hand in found) for found in frames]
    carried = np.diff(across)[runs[1:] == 0]
    assert len(carried) > 10
    assert carried == pytest.approx(3, abs=0.5)


def test_a_busy_hand_does_not_keep_the_network_from_the_other(pinches):
    busy = [pinches[index] for index in (30, 50) * 15]  # open and pinched, in turn
    with closing(open_detector("litert", find_model())) as detector:
        for pixels in busy:
            detector.detect(np.hstack((pixels[:, :320], pinches[0][:, 320:])), STEP)
            assert max(hand.age for hand in detector._hands) < 0.6


def test_hands_that_vanish_are_not_carried_on_and_are_found_again_at_once(pinches):
    empty = np.full_like(pinches[0], 128)
    frames, _ = detect("litert", [*pinches[:5], empty, pinches[5]])
    assert list(map(len, frames)) == [2] * 5 + [0, 2]


def test_a_second_hand_is_found_within_a_fifth_of_a_second(pinches):
    alone = pinches[0].copy()
    alone[:, 320:] = 128
    frames, _ = detect("litert", [alone] * 10 + pinches[:6])
    assert (len(frames[9]), len(frames[-1])) == (1, 2)


@pytest.mark.skipif(not shutil.which("strace"), reason="strace is not installed")
def test_tracking_opens_no_network_connection(shared_data, tmp_path):
    program = (
        "import sys, itertools\n"
        "from lapsim_ros.vision.tracker_settings import HandTrackerSettings\n"
        "from lapsim_ros.vision.capture import read_video\n"
        "from lapsim_ros.vision.tracker import HandTracker\n"
        "tracker = HandTracker(HandTrackerSettings())\n"
        "frames = itertools.islice(read_video(sys.argv[1]), 10)\n"
        "assert all(tracker.track(frame).hands for frame in frames)\n"
        "tracker.close()\n"
    )
    trace, video = tmp_path / "trace", shared_data / "hands" / "two_hands.mp4"
    watch = ("strace", "--follow-forks", "--seccomp-bpf", "--trace=network", f"--output={trace}")
    subprocess.run([*watch, sys.executable, "-c", program, video], check=True)
    calls = trace.read_text()
    assert "exited with 0" in calls
    assert "AF_INET" not in calls
