import itertools
import json

import numpy as np
import pytest

from lapsim_ros.vision.capture import read_video
from lapsim_ros.vision.model import find_model
from lapsim_ros.vision.networks import HandNetworks, crop_around_hand, overlap
from lapsim_ros.vision.patch import Placement, as_points


def test_run_on_every_frame_they_give_the_published_landmarks(shared_data):
    published = json.loads((shared_data / "hands" / "spelling_landmarks.json").read_text())
    frames = itertools.islice(read_video(shared_data / "hands" / "spelling.mp4"), 100)
    networks, crop, errors = HandNetworks(find_model()), None, []
    for frame, expected in zip(frames, published, strict=False):
        crop = crop or networks.find_palms(frame.pixels)[0]
        points = networks.find_landmarks(frame.pixels, crop).points
        errors.append(np.abs(points - as_points(np.array(expected))))
        crop = crop_around_hand(points)
    assert len(errors) == 100
    assert np.mean(errors) < 1.5  # px


@pytest.mark.parametrize(
    ("other", "expected"),
    [
        (Placement(0, 2j), 1),
        (Placement(1, 2), 1 / 3),
        (Placement(0, 1), 1 / 4),
        (Placement(3j, 2), 0),
    ],
)
def test_overlap_is_intersection_over_union(other, expected):
    assert overlap(Placement(0, 2), other) == pytest.approx(expected)
