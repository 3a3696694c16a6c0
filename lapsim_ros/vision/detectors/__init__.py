"""The back ends that find hands in pictures, one to a file.

The settings import this module, so it must load no library.
"""

import importlib
from importlib.util import find_spec
from pathlib import Path
from typing import TYPE_CHECKING, Protocol

from lapsim_ros.core.errors import LapsimError

if TYPE_CHECKING:
    from lapsim_ros.vision.detection import Detection
    from lapsim_ros.vision.patch import Pixels

MOST_HANDS = 2  # with room for a third, the search for palms would never stop

# Each back end's module, and its class.
DETECTORS = {"litert": "LiteRtDetector", "mediapipe": "MediaPipeDetector"}


class Detector(Protocol):
    """Finds hands in successive unmirrored pictures.

    Attributes:
        network_runs: How often it has run the landmark network so far.
    """

    network_runs: int

    def detect(self, pixels: "Pixels", elapsed: float) -> "list[Detection]":
        """Return the hands in RGB pixels (height, width, 3), `elapsed` seconds after the last.

        The pixels must not change until the next call, since `prepare` may read them.
        """

    def prepare(self) -> None:
        """Do now what the next `detect` would begin with. The result is the same, but sooner."""

    def close(self) -> None:
        """Release the networks."""


def installed_detectors() -> list[str]:
    """Return the back ends that can run here. MediaPipe does not exist for Linux on Arm."""
    return [name for name in DETECTORS if name != "mediapipe" or find_spec("mediapipe")]


def open_detector(name: str, model: Path) -> Detector:
    """Start a back end on a Hand Landmarker bundle, importing that back end's libraries alone."""
    if name not in installed_detectors():
        raise LapsimError(f"{name} is not installed, as on Linux on Arm; use --detector litert")
    module = importlib.import_module(f"{__name__}.{name}")
    detector: Detector = getattr(module, DETECTORS[name])(model)
    return detector
