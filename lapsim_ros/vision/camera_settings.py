"""Parameters of the `camera` node."""

from dataclasses import dataclass

from lapsim_ros.core.conversions.images import MAX_IMAGE_SIDE
from lapsim_ros.core.parameters import param


@dataclass(frozen=True)
class CameraSettings:
    """Where pictures come from."""

    source: str = param(
        "0", "A webcam's index or name, a device such as /dev/video2, or a video file"
    )
    width: int = param(640, "Width to ask of a webcam", unit="px", low=160, high=MAX_IMAGE_SIDE)
    height: int = param(480, "Height to ask of a webcam", unit="px", low=120, high=MAX_IMAGE_SIDE)
    rate: float = param(30.0, "Frame rate to ask of a webcam", unit="Hz", low=5.0, high=120.0)
    wait_for_referee: bool = param(False, "Play a video file only once an attempt has begun")

    @property
    def device(self) -> str | None:
        """The device file that a number or a path in /dev means; None for a name or a file."""
        if self.source.isascii() and self.source.isdigit():
            return f"/dev/video{int(self.source)}"
        # A udev rule may give a camera any name there, while /dev/shm holds ordinary files.
        in_dev = self.source.startswith("/dev/") and not self.source.startswith("/dev/shm/")
        return self.source if in_dev else None
