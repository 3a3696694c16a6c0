"""Parameters of the `calibration` node."""

from dataclasses import dataclass

from lapsim_ros.core.parameters import param
from lapsim_ros.core.types.basics import Side

PROFILES = ("precise", "reference")
HANDS = ("both", "left", "right")


@dataclass(frozen=True)
class CalibrationSettings:
    """How the operator is calibrated."""

    profile: str = param("precise", "Mapping profile to calibrate for", choices=PROFILES)
    hands: str = param("both", "The hands in use", choices=HANDS)
    fist: bool = param(False, "Add a FIST stage, which measures how far each finger curls")
    load: str = param("", "Name or path of a saved calibration to start from")
    save: str = param("", "Name or path to save each new calibration under")
    remember: bool = param(False, "Keep each named participant's calibration for their next visit")

    @property
    def sides(self) -> tuple[Side, ...]:
        """The hands in use."""
        return tuple(Side) if self.hands == "both" else (Side(self.hands),)
