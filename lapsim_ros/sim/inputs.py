"""Everything that goes into one step. A scene records all of it, so a step can be repeated."""

from dataclasses import dataclass, field

from lapsim_ros.core.types.basics import Joints, Side
from lapsim_ros.core.types.commands import RigMeasurement, ToolCommand
from lapsim_ros.core.types.directive import Directive
from lapsim_ros.core.types.scene import Scene
from lapsim_ros.sim.settings import RateSettings

TIMESTEP = 1 / 960  # s in one physics step
NO_REFEREE = Directive(motion_allowed=True)
_DEFAULT_RATES = RateSettings().joints


@dataclass(frozen=True, slots=True, kw_only=True)
class ToolInputs:
    """The command in force, why another was ignored, and where a rig stands."""

    command: ToolCommand = field(default_factory=ToolCommand.hold)
    ignored: str = ""
    rig: RigMeasurement = field(default_factory=RigMeasurement)


@dataclass(frozen=True, slots=True, kw_only=True)
class StepInputs:
    """The inputs of a step. `stamp`, `simulator_id` and `step` only label its scene."""

    physics_steps: int
    directive: Directive = NO_REFEREE
    max_rates: Joints = _DEFAULT_RATES
    left: ToolInputs = field(default_factory=ToolInputs)
    right: ToolInputs = field(default_factory=ToolInputs)
    stamp: float = 0.0
    simulator_id: int = 0
    step: int | None = None  # None counts on from the last scene

    @classmethod
    def of(cls, scene: Scene) -> "StepInputs":
        """Return what went into a recorded scene."""
        left, right = (
            ToolInputs(command=tool.command, ignored=tool.ignored, rig=tool.rig)
            for tool in (scene.left, scene.right)
        )
        return cls(
            physics_steps=scene.physics_steps,
            directive=scene.directive,
            max_rates=scene.max_rates,
            left=left,
            right=right,
            stamp=scene.stamp,
            simulator_id=scene.simulator_id,
            step=scene.step,
        )

    def tool(self, side: Side) -> ToolInputs:
        """Return one side's inputs."""
        return self.left if side is Side.LEFT else self.right
