"""What the mapping profiles have in common."""

from typing import NamedTuple, Protocol

from lapsim_ros.control.mapper_settings import CommandMapperSettings
from lapsim_ros.core.types.basics import Joints, Side
from lapsim_ros.core.types.calibration import HandCalibration
from lapsim_ros.core.types.description import Description
from lapsim_ros.vision.features import Features


class Deflection(NamedTuple):
    """How far a hand is from HOME. The first three are in the profile's own units."""

    x: float  # to the operator's right
    y: float  # downwards
    depth: float  # away from the camera
    twist: float = 0.0  # rad
    jaw: float = 1.0  # 0..1; 0 is closed


class Steering(Protocol):
    """One profile's way from one hand to one tool."""

    def calibrate(self, home: HandCalibration | None) -> None:
        """Take a new calibration, or lose the old one."""

    def measure(self, hand: Features, time: float, grip: float | None) -> Deflection | None:
        """Filter one frame. `grip` is how far a fist is closed, 0..1, if that works the jaw."""

    def pose(
        self,
        deflection: Deflection,
        description: Description,
        side: Side,
        settings: CommandMapperSettings,
    ) -> Joints:
        """Return the tool's pose for a deflection. It may lie outside the joint ranges."""
