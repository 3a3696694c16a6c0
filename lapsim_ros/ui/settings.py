"""Parameters of the `viewer` node."""

from dataclasses import dataclass

from lapsim_ros.core.parameters import param
from lapsim_ros.core.types.choice import STEERING_INPUTS


@dataclass(frozen=True)
class ViewerSettings:
    """What the operator sees and hears."""

    headless: bool = param(False, "Open no window; status goes to the terminal")
    page_steers: bool = param(False, "A page steers, so the window's keys do not")
    task_file: str = param("", "A .py file of your own for the menu: the one that --task names")
    input: str = param(
        "hands",
        "What steers the tools, for the guidance shown",
        choices=STEERING_INPUTS,
    )
    aids: bool = param(True, "Show drop lines, the object in reach, and where to put it", live=True)
    sound: bool = param(True, "Play sound cues", live=True)
    rate: float = param(
        26.0,
        "Pictures a second; raise it if there is CPU to spare",
        unit="Hz",
        low=10.0,
        high=120.0,
    )
    idle_priority: bool = param(
        False, "Draw only with CPU that nothing else wants; busy programs then freeze the picture"
    )
    show_camera: bool = param(
        True, "Show the camera's picture behind the hands; turn off if it would cross a network"
    )
