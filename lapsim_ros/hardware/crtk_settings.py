"""Parameters of the `crtk_bridge` node."""

from dataclasses import dataclass

from lapsim_ros.core.parameters import param


@dataclass(frozen=True)
class CrtkBridgeSettings:
    """What CRTK clients may do."""

    accept_commands: bool = param(False, "Let servo_jp and servo_cp drive the tools")
