"""Parameters of the `teleop` node."""

from dataclasses import dataclass

from lapsim_ros.core.parameters import param


@dataclass(frozen=True)
class TeleopSettings:
    """How keys or a gamepad become commands."""

    device: str = param("keyboard", "What is read", choices=("keyboard", "gamepad"))
    dead_zone: float = param(
        0.12, "Share of a stick's or trigger's travel that does nothing", low=0.0, high=0.9
    )
