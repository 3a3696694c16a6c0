"""Parameters of the `virtual_operator` node."""

from dataclasses import dataclass

from lapsim_ros.core.parameters import param


@dataclass(frozen=True)
class VirtualOperatorSettings:
    """The simulated person."""

    operator: str = param(
        "human",
        "With a person's faults, or without aim error and tremor",
        choices=("human", "steady"),
    )
    exercise: str = param("", "The exercise, by name or as a .py file; empty for peg transfer")
    seed: int = param(0, "Seed of the operator's randomness", low=0, high=2**31 - 1)
