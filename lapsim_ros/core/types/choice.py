"""What is being played, and with which input."""

from dataclasses import dataclass

STEERING_INPUTS = ("hands", "keyboard", "gamepad", "leader", "external")
ANY_INPUT = "any"
INPUTS = ("hands", "keyboard")  # that one graph can have side by side


@dataclass(frozen=True, slots=True, kw_only=True)
class TaskChoice:
    """The referee's choice. Number 0 is what the run started with, and each change counts up."""

    stamp: float = 0.0
    number: int = 0
    task: str
    level: str
    input: str = ANY_INPUT
    simulator_id: int = 0

    def sets_aside(self, source: str) -> bool:
        """Tell whether a source of commands is the one of two inputs that was not chosen."""
        return source in INPUTS and self.input not in (ANY_INPUT, source)
