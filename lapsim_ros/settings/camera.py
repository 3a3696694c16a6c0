"""Parameters of the `camera` node."""

from dataclasses import dataclass

from lapsim_ros.settings.declare import param


@dataclass(frozen=True)
class CameraSettings:
    """Where pictures come from."""

    source: str = param("0", "A webcam's index, a device such as /dev/video2, or a video file")
