"""Parameters of the `hand_tracker` node."""

from dataclasses import dataclass

from lapsim_ros.core.parameters import param
from lapsim_ros.vision.detectors import DETECTORS


@dataclass(frozen=True)
class HandTrackerSettings:
    """How hands are found."""

    detector: str = param(
        "litert",
        "What finds the hands; litert runs the networks only as needed, mediapipe on every frame",
        choices=tuple(DETECTORS),
    )
    model: str = param("", "Hand Landmarker .task file; empty for the installed one")
    mirrored: bool = param(False, "The camera mirrors its picture")
    image_transport: str = param(
        "auto",
        "Which camera topic to read; auto takes raw pictures if anyone publishes them",
        choices=("auto", "raw", "compressed"),
    )
    pictures_may_stop: bool = param(
        False, "A lack of pictures is no fault, as when they come from a page that may be closed"
    )
