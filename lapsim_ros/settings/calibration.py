"""Parameters of the `calibration` node."""

from dataclasses import dataclass

from lapsim_ros.settings.declare import param

PROFILES = ("precise", "reference")
HANDS = ("both", "left", "right")


@dataclass(frozen=True)
class CalibrationSettings:
    """How the operator is calibrated."""

    profile: str = param("precise", "Mapping profile to calibrate for", choices=PROFILES)
    hands: str = param("both", "The hands in use", choices=HANDS)
    load: str = param("", "Name or path of a saved calibration to start from")
    save: str = param("", "Name or path to save each new calibration under")
