"""Parameters of the `command_mapper` node."""

from dataclasses import dataclass

from lapsim_ros.settings.calibration import PROFILES
from lapsim_ros.settings.declare import param


@dataclass(frozen=True)
class CommandMapperSettings:
    """How hands become commands."""

    profile: str = param("precise", "Mapping from hands to tools", choices=PROFILES)
