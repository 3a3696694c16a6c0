"""The choices of `lapsim replay --video`."""

from dataclasses import dataclass

from lapsim_ros.core.errors import LapsimError
from lapsim_ros.core.parameters import param


@dataclass(frozen=True)
class VideoSettings:
    """Which part of a run a video shows, and how. An `end` or a `width` of 0 is the default."""

    start: float = param(0.0, "Begin this far into the whole video", unit="s", low=0.0)
    end: float = param(0.0, "End this far into the whole video", unit="s", low=0.0)
    width: int = param(0, "Pixels across (default: 880, and 480 for a GIF)", low=160, high=1920)
    caption: bool = param(True, "Show the exercise, the clock and the count (default: on)")

    def __post_init__(self) -> None:
        if 0 < self.end <= self.start:
            raise LapsimError("the video would end before it starts; give an --end after --start")
        if self.width % 2:
            raise LapsimError(f"a video's width must be even; use --width {self.width + 1}")
