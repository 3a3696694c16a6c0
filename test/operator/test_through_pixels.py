"""The loop closed through pixels: the operator moves a real hand before the real tracker."""

import itertools
import math
from functools import partial

import numpy as np
import pytest

from lapsim_ros.core import topics
from lapsim_ros.core.types.basics import Side
from lapsim_ros.core.types.standard import Image
from lapsim_ros.nodes.hand_tracker import HandTrackerNode
from lapsim_ros.nodes.virtual_operator import VirtualOperatorNode
from lapsim_ros.operator.hand_model import Posture
from lapsim_ros.operator.webcam import PALM_SIZE, palm_centre
from lapsim_ros.vision.tracker_settings import HandTrackerSettings
from support import footage
from support.demo import Demo

SET = footage.Variation()
# Frames of one_hand.mp4. A hand at rest plays its frames to and fro, so that it is never frozen.
OPEN, CLOSING, PINCHED = range(338, 350), range(338, 327, -1), range(328, 313, -1)


class FilmedOperator(VirtualOperatorNode):
    """Publishes pictures in place of landmarks. A picture cannot twist, so the tools never roll."""

    def __init__(self, source, ports, settings):
        super().__init__(ports, settings)
        self._images = ports.publisher(topics.CAMERA_IMAGE)
        self._cutouts = footage._scaled_cutouts(source, SET)
        self._room = footage._room(SET, np.random.default_rng(0))
        self._shutter = itertools.cycle([True, False])  # 15 fps, as a webcam in dim light
        self._reels = dict.fromkeys(Side, (None, None))

    def film(self, postures, seconds):
        if next(self._shutter):
            self._photograph(postures)

    def _photograph(self, postures):
        picture = self._room.copy()
        for side, posture in postures.items():
            towards = 1 if side is Side.LEFT else -1
            right, down = np.array([towards * posture.inward, -posture.up]) * SET.palm / PALM_SIZE
            log_zoom = math.log(palm_centre(Posture()).z / palm_centre(posture).z)
            cutout = self._cutouts[self._frame(side, posture.pinch) - footage._FIRST]
            footage._paste(picture, cutout, towards, (right, down, log_zoom), SET)
        self._images.publish(Image(stamp=self._ports.now(), pixels=picture))

    def _frame(self, side, pinch):
        rest = {0: OPEN, 1: PINCHED}.get(pinch, [CLOSING[round(pinch * (len(CLOSING) - 1))]])
        if rest != self._reels[side][0]:
            self._reels[side] = rest, itertools.cycle([*rest, *reversed(rest)])
        return next(self._reels[side][1])


@pytest.mark.slow
def test_rings_are_transferred_by_real_frames_through_the_real_tracker(shared_data):
    demo = Demo(partial(FilmedOperator, shared_data / "hands" / "one_hand.mp4"))
    demo.scheduler.add("hand_tracker", HandTrackerNode, HandTrackerSettings())
    try:
        totals = demo.transfer(2, within=70)
    finally:
        demo.scheduler.shut_down()
    assert totals.handoffs >= 2
