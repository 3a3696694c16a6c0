import sys
from pathlib import Path

import pytest

from lapsim_ros.core.errors import LapsimError
from lapsim_ros.vision.detectors import installed_detectors, open_detector


def test_without_mediapipe_the_other_detector_is_advised(monkeypatch):
    assert installed_detectors() == ["litert", "mediapipe"]
    monkeypatch.setitem(sys.modules, "mediapipe", None)
    assert installed_detectors() == ["litert"]
    with pytest.raises(LapsimError, match=r"mediapipe is not installed.*--detector litert"):
        open_detector("mediapipe", Path("unread.task"))
