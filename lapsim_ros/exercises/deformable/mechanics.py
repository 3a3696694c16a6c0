"""What the mechanics of all exercises with cloth or thread share: tools, stands and the state."""

from abc import ABC, abstractmethod
from collections.abc import Iterable, Mapping

import numpy as np
from numpy.typing import ArrayLike

from lapsim_ros.core.types.basics import Point, Side
from lapsim_ros.core.types.objects import BodyState, DeformableState, ObjectStates, Touch
from lapsim_ros.core.types.scene import Plant
from lapsim_ros.exercises.deformable import solver  # noqa: F401 - loaded before the first step
from lapsim_ros.exercises.deformable.instruments import LOOP_APPLICATOR, Stand
from lapsim_ros.exercises.deformable.particles import Medium, Particles
from lapsim_ros.exercises.deformable.tool_body import ToolBody
from lapsim_ros.sim.grasp import grip_force
from lapsim_ros.sim.inputs import TIMESTEP, StepInputs
from lapsim_ros.sim.mechanics import Drive, Reading, Start, ToolReading

# A power of two, so that single precision holds a rounded value exactly. Its zeros compress well.
_RESOLUTION = 2.0**-16  # m


class ParticleMechanics(ABC):
    """Drives two tools among particles. A subclass adds its own, and says what the jaws do."""

    plant = Plant.KINEMATIC
    jaws_relieved = False

    def __init__(self, start: Start, stands: Mapping[Side, Stand], medium: Medium) -> None:
        self.particles = Particles(medium)
        self.stands = stands
        self.tools = {
            side: ToolBody(self.particles, start.boxes[side], side, stand.tools[0], pose)
            for side, stand in stands.items()
            for pose in [start.poses[side]]
        }

    @abstractmethod
    def act(self, seconds: float) -> None:
        """Grasp, cut and so on, as the tools are about to move for a step."""

    @abstractmethod
    def deformables(self) -> Iterable[DeformableState]:
        """Return the state of each cloth and strand of the model."""

    def bodies(self) -> Iterable[BodyState]:
        """Return the state of each free body of the model."""
        return ()

    def touches(self) -> Iterable[Touch]:
        """Return what presses on what, besides the tools' grips."""
        return ()

    def pull(self, tool: ToolBody) -> float:
        """Return the force in newtons on what a tool holds."""
        return tool.pull

    def step(self, drives: Mapping[Side, Drive], inputs: StepInputs) -> None:
        """Drive the tools for one step."""
        seconds = inputs.physics_steps * TIMESTEP
        for side, tool in self.tools.items():
            stand = self.stands[side]
            if stand.visit(tool.points.contact, seconds, empty=not tool.holding):
                tool.mount(stand.tools[0])
            tool.drive(drives[side], seconds)
        self.act(seconds)
        self.particles.advance(inputs.physics_steps)

    def read(self) -> Reading:
        """Return the state."""
        touches, readings = [*self.touches()], {}
        for side, tool in self.tools.items():
            touches.append(touch(side, tool.tool.name, tool.points.tip))
            if tool.holding:
                touches.append(touch(side, tool.holding, tool.points.contact, self.pull(tool)))
            grip = grip_force(tool.opening) * bool(tool.holding)
            readings[side] = ToolReading(tool.pose, grip, has_jaws=tool.tool != LOOP_APPLICATOR)
        objects = ObjectStates(
            bodies=tuple(self.bodies()),
            touches=tuple(touches),
            deformables=tuple(self.deformables()),
        )
        hand_tools = tuple(self.tools[side].tool for side in Side)
        return Reading(readings, objects=objects, hand_tools=hand_tools)


def rounded(values: ArrayLike) -> tuple[float, ...]:
    """Return coordinates or shares as a message carries them, so that a bag scores the same."""
    return tuple((np.round(np.ravel(values) / _RESOLUTION) * _RESOLUTION + 0.0).tolist())


def strand_state(name: str, points: ArrayLike, cut: Iterable[int] = ()) -> DeformableState:
    """Return the state of a strand or of spots. A link that is `cut` is not drawn."""
    links = tuple(cut)
    return DeformableState(
        name=name, points=rounded(points), cut_links=links, cut_at=(0.5,) * len(links)
    )


def touch(one: str, other: str, position: ArrayLike, force: float = 0.0) -> Touch:
    """Return a touch, with its names in the order that the message has them in."""
    first, second = sorted((str(one), str(other)))
    place = Point(*np.asarray(position).tolist())
    return Touch(first=first, second=second, position=place, force=force)
