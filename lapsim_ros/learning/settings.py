"""Parameters of the `policy` node."""

from dataclasses import dataclass

from lapsim_ros.core.parameters import param


@dataclass(frozen=True)
class PolicySettings:
    """Which policy steers."""

    file: str = param("", "A .py file whose act(observation) steers the tools, in place of hands")
    exercise: str = param("", "An exercise or .py file; empty for peg transfer")
    aids: bool = param(True, "Draw the aids in its pictures; a run sets it as the viewer's is set")
