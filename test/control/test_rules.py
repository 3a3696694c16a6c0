from contextlib import closing
from dataclasses import replace

import cv2
import numpy as np
import pytest

from lapsim_ros.control import record
from lapsim_ros.control.rules import RULES, gesture_hint, stillness_hint
from lapsim_ros.core.types.basics import Point, Side
from lapsim_ros.core.types.calibration import Stage
from lapsim_ros.core.types.hands import Hand
from lapsim_ros.vision.detectors import open_detector
from lapsim_ros.vision.features import extract
from lapsim_ros.vision.model import find_model
from support.hands import HOME_SCALE, features

REFERENCE, PRECISE = RULES["reference"], RULES["precise"]


def with_span(palms):
    return replace(features(), pinch=palms * HOME_SCALE)


def test_the_reference_gates():
    assert [REFERENCE.is_open(with_span(span)) for span in (0.64, 0.66)] == [False, True]
    assert [REFERENCE.is_pinched(with_span(span)) for span in (0.21, 0.23)] == [True, False]


@pytest.mark.parametrize(("opened", "enough"), [(0.54, False), (0.56, True)])
def test_a_pinch_must_differ_from_open_by_a_third_of_a_palm(opened, enough):
    home = replace(record.at_home(Side.RIGHT, [features()]), pinch_open=opened * HOME_SCALE)
    assert (gesture_hint(REFERENCE, Stage.PINCH, with_span(0.2), home) == "") is enough
    assert bool(record.with_pinch(home, REFERENCE, [with_span(0.2)], [features()])) is enough


def test_fingers_may_move_by_12_percent_of_a_palm_in_a_hold():
    assert not stillness_hint(REFERENCE, Side.LEFT, with_span(1.11), with_span(1))
    assert "fingers" in stillness_hint(REFERENCE, Side.LEFT, with_span(1.13), with_span(1))


def test_an_open_hand_edge_on_is_no_pinch():
    edge_on = features(twist=np.pi / 2)
    assert edge_on.gap == pytest.approx(features().gap)
    assert PRECISE.is_open(edge_on)


def test_the_pinch_gate_on_many_peoples_hands(shared_data):
    passed = {"pinch": [], "open": []}
    blank = np.zeros((48, 64, 3), np.uint8)
    with closing(open_detector("litert", find_model())) as detector:
        for gesture, results in passed.items():
            for path in sorted((shared_data / "hands" / "stills" / gesture).iterdir()):
                still = cv2.resize(cv2.imread(str(path))[..., ::-1], (240, 240))
                padded = cv2.copyMakeBorder(still, 120, 120, 200, 200, cv2.BORDER_REPLICATE)
                detector.detect(blank, 1.0)  # ends the tracking of the last hand
                for found in detector.detect(padded, 1.0)[:1]:
                    landmarks = tuple(map(Point._make, found.landmarks))
                    hand = Hand(side=found.label, confidence=1, landmarks=landmarks)
                    results.append(PRECISE.is_pinched(extract(hand, 4 / 3)))
    assert min(map(len, passed.values())) > 90
    assert np.mean(passed["pinch"]) >= 0.9
    assert not any(passed["open"])
