"""The rules of peg transfer. New ones are a file with one subclass of `Task`."""

from abc import ABC, abstractmethod
from dataclasses import dataclass
from typing import ClassVar, NamedTuple

from lapsim_ros.core.types.basics import Side
from lapsim_ros.core.types.description import Description
from lapsim_ros.core.types.scene import Obstacle, RingStatus, Scene
from lapsim_ros.core.types.task import EventKind, Goal


class Handoff(NamedTuple):
    """One pass between the tools."""

    receiver: Side
    in_mid_air: bool  # both as the receiver took hold and as the other tool let go


@dataclass
class Journey:
    """What has happened to a ring since it last sat on a peg."""

    ring: int
    origin: int
    picked_by: Side | None = None
    carrier: Side | None = None  # the tool that holds it, or held it last
    handoffs: tuple[Handoff, ...] = ()
    changed_hands_unheld: bool = False  # one tool let go, and the other picked it up


class Verdict(NamedTuple):
    """A task's word on a ring that has been put on a peg."""

    kind: EventKind
    reason: str = ""

    @classmethod
    def transfer(cls) -> "Verdict":
        """Accept the placement."""
        return cls(EventKind.TRANSFER)

    @classmethod
    def incorrect(cls, reason: str) -> "Verdict":
        """Reject the placement; the operator is shown the reason."""
        return cls(EventKind.INCORRECT_PLACEMENT, reason)

    @classmethod
    def put_back(cls) -> "Verdict":
        """Count it neither for nor against."""
        return cls(EventKind.PUT_BACK)


class Task(ABC):
    """The rules of one attempt. They may depend on scenes alone, so that a bag scores the same."""

    time_limit: ClassVar[float] = 0.0  # s of active time; 0 is none
    starts_on_touch: ClassVar[bool] = False  # otherwise the clock starts at the first grasp
    needs_both_hands: ClassVar[bool] = False
    penalises_lost_rings: ClassVar[bool] = False  # otherwise they are returned

    def __init__(self, description: Description, dominant_hand: Side) -> None:
        self.description = description
        self.dominant_hand = dominant_hand
        self.start_seats = description.seats_on(Side.LEFT)  # one ring starts on each
        self.total = len(self.start_seats)  # the count that completes the task; 0 if none does
        self.completed = 0
        self.journeys: dict[int, Journey] = {}  # by ring; they are kept up to date for it

    @abstractmethod
    def judge(self, journey: Journey, seat: int) -> Verdict:
        """Judge a ring that was carried to a seat."""

    @abstractmethod
    def goals(self, scene: Scene) -> list[Goal]:
        """Return what is left to do; the window and the virtual operator follow it."""

    @abstractmethod
    def prompt(self) -> str:
        """Tell the operator what to do now."""

    def starts_the_clock(self, scene: Scene) -> bool:
        """Tell whether the clock starts: with the first ring, or at once if there is none."""
        touched = any(contact.other is Obstacle.RING for contact in scene.contacts)
        held = any(ring.holders for ring in scene.rings)
        return held or (touched and self.starts_on_touch) or not scene.rings

    def update(self, scene: Scene) -> None:  # noqa: B027 - optional
        """Look at a scene after its placements have been judged."""

    def is_complete(self) -> bool:
        """Tell whether the attempt has reached its end."""
        return 0 < self.total <= self.completed

    def wanted_returns(self, scene: Scene) -> dict[int, tuple[int, ...]]:
        """Name the rings to put back, each with the seats that will do, best first."""
        return {
            index: (self.start_seats[index], *self.start_seats)
            for index, ring in enumerate(scene.rings)
            if ring.status is RingStatus.LOST and not self.penalises_lost_rings
        }

    def side_of(self, seat: int) -> Side:
        """Return the side of the board that a seat is on."""
        return Side.LEFT if seat in self.description.seats_on(Side.LEFT) else Side.RIGHT
