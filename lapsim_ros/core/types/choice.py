"""What is being played, and with which input."""

from dataclasses import dataclass

ANY_INPUT = "any"


@dataclass(frozen=True, slots=True, kw_only=True)
class TaskChoice:
    """The referee's choice. Number 0 is what the run started with, and each change counts up."""

    stamp: float = 0.0
    number: int = 0
    task: str
    level: str
    input: str = ANY_INPUT
    simulator_id: int = 0

    def allows(self, steering: str) -> bool:
        """Tell whether an input, such as `hands`, may send commands."""
        return self.input in (ANY_INPUT, steering)
