"""The real `camera` node, on a device that is live, frozen or unplugged as a file says."""

import sys
import time
from functools import partial
from pathlib import Path

import numpy as np

from lapsim_ros.core.errors import LapsimError
from lapsim_ros.nodes import camera
from lapsim_ros.vision.webcam import Webcam

STATE = Path(sys.argv[1])
RATE = 15


class Device:
    def __init__(self, _name, _settings):
        if STATE.read_text() == "unplugged":
            raise LapsimError("unplugged")
        self._random = np.random.default_rng(0)

    def read(self):
        time.sleep(1 / RATE)
        while STATE.read_text() == "frozen":
            time.sleep(1 / RATE)
        frame = self._random.integers(256, size=(120, 160, 3), dtype=np.uint8)
        return STATE.read_text() != "unplugged", frame

    def get(self, _name):
        return RATE

    def release(self):
        pass


camera.Webcam = partial(Webcam, opener=Device)
sys.exit(camera.main())
