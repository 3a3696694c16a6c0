"""What the referee tells the world."""

from dataclasses import dataclass
from enum import StrEnum

from lapsim_ros.core.types.basics import NO_INDEX, Point

STOPPED_ON_REQUEST = "stopped on request"
RETRIED, RECALIBRATED, HANDED_OVER = BEGUN_ANEW = ("retry", "recalibration", "next participant")
EVERY_RING_LOST = "every ring is lost"
FAILED = "failed: "  # begins the reason of an attempt whose work is spoilt


class Phase(StrEnum):
    """Where an attempt stands."""

    SETUP = "SETUP"  # waiting for calibration, its countdown, or a first command
    READY = "READY"  # tools move; the clock has not started
    RUNNING = "RUNNING"
    PAUSED = "PAUSED"
    FINISHED = "FINISHED"


class Outcome(StrEnum):
    """How an attempt ended."""

    COMPLETE = "COMPLETE"
    TIMEOUT = "TIMEOUT"
    STOPPED = "STOPPED"


class EventKind(StrEnum):
    """What can happen in an attempt."""

    START = "start"
    GRASP = "grasp"
    MISSED_GRASP = "missed_grasp"
    RELEASE = "release"
    HANDOFF = "handoff"
    DROP = "drop"
    TRANSFER = "transfer"  # a placement that the task accepted
    INCORRECT_PLACEMENT = "incorrect_placement"
    PUT_BACK = "put_back"
    RING_LOST = "ring_lost"
    RING_RETURNED = "ring_returned"
    PENALTY = "penalty"
    COLLISION = "collision"
    PAUSE = "pause"
    RESUME = "resume"
    GAP = "gap"
    FINISH = "finish"
    SETTING_CHANGED = "setting_changed"  # not from the scene, so not in a result's history


@dataclass(frozen=True, slots=True, kw_only=True)
class Totals:
    """The running figures of an attempt, in seconds, metres and newtons."""

    active_seconds: float = 0.0
    paused_seconds: float = 0.0
    objects_completed: int = 0
    objects_total: int = 0
    successful_transfers: int = 0
    grasps: int = 0
    releases: int = 0
    handoffs: int = 0
    drops: int = 0
    incorrect_placements: int = 0
    successful_placements: int = 0
    missed_grasps: int = 0
    collisions: int = 0
    penalties: int = 0
    left_path: float = 0.0
    right_path: float = 0.0
    peak_force: float = 0.0


@dataclass(frozen=True, slots=True, kw_only=True)
class Trial:
    """Who and what an attempt belongs to."""

    attempt: int
    task: str
    participant: str = ""
    condition: str = ""
    number: int = 1
    planned: int = 0


@dataclass(frozen=True, slots=True, kw_only=True)
class Goal:
    """What the task wants done with one ring. An empty side means either tool."""

    ring: int
    seats: tuple[int, ...]
    pick_with: str = ""
    place_with: str = ""


@dataclass(frozen=True, slots=True, kw_only=True)
class TaskStatus:
    """Where the attempt stands."""

    stamp: float
    trial: Trial
    phase: Phase
    totals: Totals
    time_limit: float = 0.0
    prompt: str = ""
    goals: tuple[Goal, ...] = ()
    simulator_id: int = 0
    last_step: int = 0


@dataclass(frozen=True, slots=True, kw_only=True)
class TaskEvent:
    """Something that happened in an attempt."""

    stamp: float
    attempt: int
    step: int
    active_seconds: float
    kind: EventKind
    side: str = ""
    ring: int = NO_INDEX
    seat: int = NO_INDEX
    text: str = ""


@dataclass(frozen=True, slots=True, kw_only=True)
class TipSample:
    """Both shaft tips at one moment."""

    active_seconds: float
    left: Point
    right: Point


@dataclass(frozen=True, slots=True, kw_only=True)
class PauseInterval:
    """One stretch in which the task clock stood still."""

    active_seconds: float
    duration: float


@dataclass(frozen=True, slots=True, kw_only=True)
class TaskResult:
    """The final record of an attempt."""

    stamp: float
    trial: Trial
    outcome: Outcome
    reason: str = ""
    totals: Totals
    simulator_id: int = 0
    last_step: int = 0
    missing_steps: int = 0
    events: tuple[TaskEvent, ...] = ()
    events_truncated: bool = False
    tip_samples: tuple[TipSample, ...] = ()
    tip_samples_truncated: bool = False
    pause_intervals: tuple[PauseInterval, ...] = ()
    pause_intervals_truncated: bool = False

    @property
    def has_failed(self) -> bool:
        """Whether the trainee spoilt the work, so that it could not be completed."""
        return self.reason.startswith(FAILED)

    @property
    def counts_as_trial(self) -> bool:
        """Whether it uses up its trial number, which a retried or interrupted attempt does not."""
        ended = (STOPPED_ON_REQUEST, EVERY_RING_LOST)
        return self.outcome is not Outcome.STOPPED or self.reason in ended or self.has_failed
