"""The faults are as large as documented, measured as the mapper would measure them."""

import numpy as np
import pytest

from lapsim_ros.core.types.basics import Side
from lapsim_ros.core.types.calibration import CalibrationStatus, Stage
from lapsim_ros.nodes.virtual_operator import VirtualOperatorNode
from lapsim_ros.operator.faults import OPERATORS, Tremor
from lapsim_ros.operator.hand_model import Posture
from lapsim_ros.operator.settings import VirtualOperatorSettings
from lapsim_ros.operator.webcam import PINCH_SHRINK, Webcam
from lapsim_ros.runtime.scheduler import Scheduler
from lapsim_ros.vision.features import features_by_side

FRAME = 1 / 30


@pytest.fixture
def film():
    webcam = Webcam(np.random.default_rng(0))

    def features(posture, frames, side=Side.RIGHT):
        captured = (webcam.capture({side: posture}, 1.0, FRAME) for _ in range(frames))
        return [features_by_side(hands)[side] for hands in captured]

    return features


@pytest.mark.parametrize("name", OPERATORS)
def test_an_instruction_is_followed_after_the_reaction_delay(name):
    operator = VirtualOperatorNode(
        Scheduler().ports("x"), VirtualOperatorSettings(operator=name)
    ).operator
    operator.show(CalibrationStatus(stamp=0.0, stage=Stage.PINCH), 0.0)
    pinching = [operator.act(ms / 1000, 0.01)[Side.LEFT].pinch > 0 for ms in range(5, 300, 10)]
    assert pinching.index(True) in {20, 21}  # in steps of 10 ms


@pytest.mark.parametrize(("name", "still"), [("human", False), ("steady", True)])
def test_only_the_human_trembles(name, still):
    operator = VirtualOperatorNode(
        Scheduler().ports("x"), VirtualOperatorSettings(operator=name)
    ).operator
    assert (operator.act(0.1, FRAME) == operator.act(0.2, FRAME)) is still


def test_a_still_hand_sways_by_under_a_millimetre():
    tremor = Tremor(np.random.default_rng(0))
    places = [tremor.shake(Posture(), FRAME)[:3] for _ in range(3000)]
    assert np.std(places, axis=0) == pytest.approx([0.00072, 0.00025, 0.00072], rel=0.15)


def test_a_still_hands_landmarks_jitter(film):
    hands = film(Posture(), 600)
    scales = np.array([hand.scale for hand in hands])
    centres = np.array([hand.center * (hand.aspect, 1) for hand in hands]) / scales.mean()
    assert centres.std(axis=0) == pytest.approx([0.0031, 0.0039], rel=0.25)
    assert 0.0045 < scales.std() / scales.mean() < 0.007


def test_each_pinch_shrinks_the_palm_by_its_own_amount(film):
    shrinks = []
    for _ in range(25):
        wide, pinched = (film(Posture(pinch=pinch), 10) for pinch in (0.0, 1.0))
        shrinks.append(1 - np.mean([h.scale for h in pinched]) / np.mean([h.scale for h in wide]))
        assert pinched[0].gap < 0.37
        assert wide[0].gap > 0.79
    assert (min(shrinks), max(shrinks)) == pytest.approx(PINCH_SHRINK, abs=0.015)


@pytest.mark.parametrize(("side", "inward"), [(Side.LEFT, 1), (Side.RIGHT, -1)])
def test_a_hand_moves_in_the_mirrored_picture_as_its_owner_sees_it(film, side, inward):
    home, moved = (film(posture, 1, side)[0] for posture in (Posture(), Posture(0.05, 0.05, 0.0)))
    assert np.sign(home.center[0] - 0.5) == -inward
    assert np.sign(moved.center - home.center).tolist() == [inward, -1]
    assert film(Posture(back=0.67), 1, side)[0].scale == pytest.approx(home.scale / 2, rel=0.03)
