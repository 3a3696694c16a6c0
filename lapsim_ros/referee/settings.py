"""Parameters of the `referee` node."""

from dataclasses import dataclass

from lapsim_ros.control.calibration_settings import HANDS
from lapsim_ros.core.parameters import param
from lapsim_ros.core.types.choice import ANY_INPUT, INPUTS
from lapsim_ros.sim.settings import LEVELS, STANDARD


@dataclass(frozen=True)
class RefereeSettings:
    """What is played, by whom, and how often."""

    task: str = param(
        "beginner", "An exercise from `lapsim tasks`, or a .py file of your own", live=True
    )
    level: str = param(STANDARD, "How hard the exercise is", choices=LEVELS, live=True)
    input: str = param(
        ANY_INPUT,
        "Which input steers, in a graph that has both; any in the others",
        choices=(ANY_INPUT, *INPUTS),
        live=True,
    )
    dominant_hand: str = param(
        "right", "The fls task starts on the other side", choices=("left", "right")
    )
    hands: str = param("both", "The hands in use", choices=HANDS)
    wait_for_calibration: bool = param(
        True, "Go LIVE when calibration is ready, not at the first fresh command"
    )
    wait_for: tuple[str, ...] = param(
        (), "Nodes that must be ready before the first attempt; a launch adds those that it starts"
    )
    wait_to_start: bool = param(
        False, "Begin no attempt until task/retry is called, as a page does"
    )
    participant: str = param("", "Who is practising; applies from the next attempt", live=True)
    condition: str = param("", "A study's condition; applies from the next attempt", live=True)
    trials: int = param(0, "Attempts for each participant; 0 is open-ended", low=0, high=10_000)
    exit_when_done: bool = param(False, "End the run after the last planned trial, or the first")
    result_seconds: float = param(
        5.0, "How long a result shows before the next trial", unit="s", low=0.0, high=600.0
    )

    @property
    def calibrates(self) -> bool:
        """Whether an attempt waits for calibration."""
        return self.wait_for_calibration and self.input != "keyboard"
