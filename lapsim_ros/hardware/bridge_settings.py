"""Parameters of the `servo_bridge` node."""

from dataclasses import dataclass

from lapsim_ros.core.parameters import param


@dataclass(frozen=True)
class ServoBridgeSettings:
    """Which rig is driven."""

    rig: str = param("", "The rig file")
    enable_at_start: bool = param(False, "Enable once, as soon as it is safe, without being asked")
    unreachable: tuple[str, ...] = param(
        (), "Tasks that the referee and the menus refuse for this rig; a launch works them out"
    )
