"""What the exercises with cloth or thread have in common."""

from abc import abstractmethod
from collections.abc import Iterator, Mapping, Sequence
from typing import ClassVar

import numpy as np
from numpy.typing import ArrayLike

from lapsim_ros.core import palette
from lapsim_ros.core.types.basics import Point, Side
from lapsim_ros.core.types.model import DeformableModel, Rgba, Tool
from lapsim_ros.core.types.objects import Snapshot
from lapsim_ros.core.types.task import FAILED, EventKind
from lapsim_ros.exercises.deformable.instruments import GRASPING, STAND_RADIUS, Stand
from lapsim_ros.exercises.deformable.reading import held_by, instrument
from lapsim_ros.exercises.event import Event
from lapsim_ros.exercises.exercise import Exercise
from lapsim_ros.operator.move import outward
from lapsim_ros.sim.mechanics import Setup
from lapsim_ros.sim.mjcf import numbers
from lapsim_ros.sim.settings import LEVELS

STAND_COLOURS = {Side.LEFT: "blue", Side.RIGHT: "orange"}  # as prompts call them
_STAND_HEIGHT = 0.0006  # m


class DeformableExercise(Exercise):
    """An exercise whose `make_mechanics` gives a `ParticleMechanics`.

    That module loads numba, so only `make_mechanics` may import it.
    """

    levels = LEVELS
    grasp_modes = ("assisted",)
    needs_both_hands = True
    instruments: ClassVar[Mapping[Side, Sequence[Tool]]]  # in the order of exchanging

    def __init__(self, setup: Setup) -> None:
        self.__held = dict.fromkeys(Side, "")
        self.in_hand = {side: tools[0].name for side, tools in self.instruments.items()}
        self.failure = ""  # how the work was spoilt, which ends the attempt
        super().__init__(setup)

    @abstractmethod
    def stand_place(self, side: Side) -> Point:
        """Return where on the board a hand exchanges its instrument."""

    def fixtures(self) -> str:
        """Return the exercise's own rigid things, as MJCF for the world body."""
        return ""

    def model(self) -> str:
        """Return the fixtures, and a stand for each hand that has several instruments."""
        stands = "".join(
            f'<geom name="{side}_stand" type="cylinder" size="{STAND_RADIUS} {_STAND_HEIGHT}" '
            f'pos="{numbers(self.stand_place(side))}" '
            f'rgba="{numbers(palette.fractions(palette.SIDES[side]))}"/>'
            for side in Side
            if len(self.instruments[side]) > 1
        )
        return f"<mujoco><worldbody>{stands}{self.fixtures()}</worldbody></mujoco>"

    def stands(self) -> dict[Side, Stand]:
        """Return each hand's stand, as an attempt begins."""
        return {side: Stand(self.stand_place(side), self.instruments[side]) for side in Side}

    def hand_tools(self) -> tuple[Tool, ...]:
        """Return the instruments that an attempt begins with."""
        return tuple(self.instruments[side][0] for side in Side)

    def starts(self, seen: Snapshot) -> bool:
        """Start the clock at the first grasp."""
        return any(map(seen.holds, Side))

    def stop_reason(self) -> str:
        """Return how the work was spoilt, if it was."""
        return self.failure and FAILED + self.failure

    def is_for_grasping(self, seen: Snapshot, side: Side) -> bool:
        """Tell whether a hand has an instrument that can miss a grasp."""
        return instrument(seen, side) in GRASPING

    def follow_step(self, seen: Snapshot, *, started: bool) -> Iterator[Event]:
        """Follow the instruments too, and the grasps of cloth and thread."""
        bodies = {body.name for body in seen.objects.bodies}  # whose grasps are reported anyway
        for side in Side:
            self.in_hand[side] = instrument(seen, side)
            before, now = self.__held[side], held_by(seen, side)
            if started and now != before:
                self.__held[side] = now
                for kind, name in ((EventKind.RELEASE, before), (EventKind.GRASP, now)):
                    if name and name not in bodies:
                        yield Event(kind, side, text=name)
        yield from super().follow_step(seen, started=started)

    def corner(self, side: Side, inset: float) -> Point:
        """Return a place on the board, so far in from the near corner on one side."""
        width, depth = self.layout_size()
        return self.on_board(outward(side) * (width / 2 - inset), inset - depth / 2)


def strand(name: str, points: ArrayLike, radius: float, rgba: Rgba) -> DeformableModel:
    """Return the model of a chain through some points."""
    count = np.size(points) // 3
    links = np.column_stack([np.arange(count - 1), np.arange(1, count)])
    return model_of(name, points, links, radius, rgba)


def spots(name: str, points: ArrayLike, radius: float, rgba: Rgba) -> DeformableModel:
    """Return the model of some dots. Each is a link from a particle to itself."""
    return model_of(name, points, np.repeat(np.arange(np.size(points) // 3), 2), radius, rgba)


def model_of(
    name: str, points: ArrayLike, links: ArrayLike, radius: float, rgba: Rgba
) -> DeformableModel:
    """Return a model from arrays, in the precision that its message has."""
    return DeformableModel(
        name=name,
        points=tuple(np.ravel(points).astype(np.float32).tolist()),
        links=tuple(np.ravel(links).tolist()),
        radius=radius,
        rgba=rgba,
    )
