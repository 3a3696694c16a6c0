"""The real model on real footage."""

import itertools
import json
import re
import zipfile
from contextlib import closing

import cv2
import numpy as np
import pytest

from lapsim_ros.core.errors import LapsimError
from lapsim_ros.core.types.basics import Side
from lapsim_ros.core.types.standard import Image
from lapsim_ros.vision.capture import read_video
from lapsim_ros.vision.detectors import open_detector
from lapsim_ros.vision.model import NETWORKS, find_model
from lapsim_ros.vision.tracker import HandTracker
from lapsim_ros.vision.tracker_settings import HandTrackerSettings

either_detector = pytest.mark.parametrize("detector", ["litert", "mediapipe"])


@pytest.fixture
def two_hands(shared_data):
    return next(read_video(shared_data / "hands" / "two_hands.mp4")).pixels


def track(pictures, stamps=None, **settings):
    stamps = stamps or itertools.count(0, 1 / 30)
    with closing(HandTracker(HandTrackerSettings(**settings))) as tracker:
        images = (Image(stamp=t, pixels=p) for p, t in zip(pictures, stamps, strict=False))
        return [tracker.track(image) for image in images]


def wrists(hands):
    return {hand.side: hand.landmarks[0].x for hand in hands.hands}


@pytest.mark.parametrize(("detector", "pixels"), [("mediapipe", 1.5), ("litert", 3.3)])
def test_it_matches_the_published_landmarks_of_a_video(shared_data, detector, pixels):
    published = json.loads((shared_data / "hands" / "spelling_landmarks.json").read_text())
    frames = itertools.islice(read_video(shared_data / "hands" / "spelling.mp4"), 100)
    tracked = track((frame.pixels for frame in frames), detector=detector)
    errors = []
    for hands, expected in zip(tracked, published, strict=False):
        found = np.array(hands.of(Side.RIGHT).landmarks)[:, :2]
        size = (hands.image_width, hands.image_height)
        errors.append(np.linalg.norm(found * size - np.array(expected)[:, :2], axis=1))
    assert len(errors) == 100
    assert np.mean(errors) < pixels  # the palm is 165 px, and litert carries it by flow


@either_detector
def test_it_matches_the_published_landmarks_of_two_left_hands(shared_data, detector):
    folder = shared_data / "hands"
    pixels = cv2.cvtColor(cv2.imread(str(folder / "left_hands.jpg")), cv2.COLOR_BGR2RGB)
    with closing(open_detector(detector, find_model())) as finder:
        found = sorted(finder.detect(pixels, 1.0), key=lambda detection: detection.centre[0])
    for detection, name in zip(found, ["up", "down"], strict=True):
        text = (folder / f"expected_left_{name}_hand_landmarks.prototxt").read_text()
        expected = np.array(re.findall(r"x: (\S+)\s+y: (\S+)", text), float)
        assert detection.label is Side.LEFT
        assert np.abs(detection.landmarks[:, :2] - expected).max() < 0.04


@either_detector
def test_the_left_hand_is_on_the_right_of_an_unmirrored_picture(two_hands, capfd, detector):
    (hands,) = track([two_hands], detector=detector)
    assert wrists(hands) == pytest.approx({Side.LEFT: 0.7, Side.RIGHT: 0.3}, abs=0.03)
    assert not capfd.readouterr().err


def test_a_mirroring_camera_gives_the_same_hands(two_hands):
    right_only = two_hands.copy()
    right_only[:, 320:] = 0
    plain = track([right_only] * 2)
    assert list(wrists(plain[-1])) == [Side.RIGHT]
    assert track([right_only[:, ::-1]] * 2, mirrored=True) == plain


def test_stamps_that_repeat_or_go_back_lose_no_hand(two_hands):
    stamps = [5.0, 5.0, 0.0, 0.0, 4.0, 1e9, 3.0, 3.0001]
    results = track([two_hands] * len(stamps), stamps)
    assert [(hands.stamp, len(hands.hands)) for hands in results] == [(t, 2) for t in stamps]


@either_detector
def test_the_picture_may_change_size(two_hands, detector):
    sizes = [(640, 480), (320, 240), (2560, 1920), (1, 1), (4096, 1)]
    results = track((cv2.resize(two_hands, size) for size in sizes), detector=detector)
    assert [len(hands.hands) for hands in results] == [2, 2, 2, 0, 0]


@either_detector
def test_a_bystanders_hand_neither_takes_a_tool_nor_hides_the_operators_other_hand(
    two_hands, detector
):
    right, left = two_hands[:, :320], two_hands[:, 320:]
    empty = np.full_like(left, 128)
    scenes = (
        [(right, empty, empty)] * 20 + [(right, empty, right)] * 8 + [(right, left, right)] * 30
    )
    results = [wrists(hands) for hands in track(map(np.hstack, scenes), detector=detector)]
    assert all(found[Side.RIGHT] == pytest.approx(0.2, abs=0.03) for found in results)
    assert all(Side.LEFT not in found for found in results[:28])
    assert results[-1][Side.LEFT] == pytest.approx(0.47, abs=0.03)


def test_a_missing_model_is_named(tmp_path):
    with pytest.raises(LapsimError, match="there is no hand model at"):
        HandTracker(HandTrackerSettings(model=str(tmp_path / "hands.task")))


@either_detector
def test_a_bundle_of_other_files_gets_one_clear_message(tmp_path, detector):
    with zipfile.ZipFile(tmp_path / "hands.task", "w") as bundle:
        for network in NETWORKS:
            bundle.writestr(network.name, b"not a network")
    with pytest.raises(LapsimError, match=r"cannot run .*hands.task .*; run `lapsim doctor`"):
        HandTracker(HandTrackerSettings(model=str(tmp_path / "hands.task"), detector=detector))
