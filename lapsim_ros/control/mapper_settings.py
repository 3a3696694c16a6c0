"""Parameters of the `command_mapper` node."""

from dataclasses import dataclass, field

from lapsim_ros.control.calibration_settings import PROFILES
from lapsim_ros.core.errors import LapsimError
from lapsim_ros.core.parameters import param

JAW_GESTURES = ("pinch", "fist")


@dataclass(frozen=True)
class GainSettings:
    """How far the `precise` profile moves a tool for a given motion of the hand."""

    lateral: float = param(
        0.030, "Tip travel for one palm size sideways", unit="m", low=0.005, high=0.2, live=True
    )
    depth: float = param(
        0.13,
        "Insertion for one unit of log palm size; a hundredth of it for 1%",
        unit="m",
        low=0.02,
        high=1.0,
        live=True,
    )
    roll: float = param(2.0, "Roll for each radian of twist", low=0.0, high=10.0, live=True)


@dataclass(frozen=True)
class CommandMapperSettings:
    """How hands become commands."""

    profile: str = param("precise", "Mapping from hands to tools", choices=PROFILES)
    fulcrum: bool = param(True, "The tip moves against the hand, as through a trocar", live=True)
    jaw: str = param("pinch", "The gesture that closes the jaw", choices=JAW_GESTURES, live=True)
    gains: GainSettings = field(default_factory=GainSettings)

    def __post_init__(self) -> None:
        """Refuse what the reference mapping would silently ignore."""
        if self.profile == "reference" and (self.jaw != "pinch" or self.gains != GainSettings()):
            raise LapsimError(
                "the reference profile has fixed gains and a pinch jaw; "
                "use profile precise to change 'gains' or 'jaw'"
            )
