"""Parameters of the `viewer` node."""

from dataclasses import dataclass

from lapsim_ros.settings.declare import param


@dataclass(frozen=True)
class ViewerSettings:
    """What the operator sees and hears."""

    headless: bool = param(False, "Open no window; status goes to the terminal")
    input: str = param(
        "hands",
        "What steers the tools, for the guidance shown",
        choices=("hands", "keyboard", "gamepad", "external"),
    )
