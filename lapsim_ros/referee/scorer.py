"""Score one attempt from its scenes alone, in scene time, so that a bag scores the same again."""

from collections import Counter, deque
from collections.abc import Iterator
from dataclasses import replace
from typing import Generic, TypeVar

from lapsim_ros.core.task_files import each
from lapsim_ros.core.types.basics import Side
from lapsim_ros.core.types.objects import Snapshot
from lapsim_ros.core.types.scene import Scene
from lapsim_ros.core.types.scoring import Circle, Metric, TaskMarks, TaskMetrics, Tint
from lapsim_ros.core.types.task import (
    EventKind,
    Goal,
    Outcome,
    PauseInterval,
    TaskEvent,
    TaskResult,
    TipSample,
    Totals,
    Trial,
)
from lapsim_ros.exercises.event import Event
from lapsim_ros.exercises.exercise import Exercise
from lapsim_ros.referee.tools import CollisionWatch, JawWatch, Odometer

T = TypeVar("T")

MAX_EVENTS = 4096
MAX_TIP_SAMPLES = 600
MAX_PAUSE_INTERVALS = 1024
_TIP_SAMPLE_PERIOD = 0.1  # s
_ROUNDING = 1e-9  # s; what summing steps may fall short by


class _History(Generic[T]):
    def __init__(self, cap: int) -> None:
        self.items: deque[T] = deque(maxlen=cap)
        self.truncated = False

    def add(self, item: T) -> None:
        self.truncated = self.truncated or len(self.items) == self.items.maxlen
        self.items.append(item)


class Scorer:
    """The clock, counts and histories of one attempt. `result` is None until it ends."""

    def __init__(self, exercise: Exercise, trial: Trial) -> None:
        self.exercise = exercise
        self.trial = trial
        self.started = False
        self.result: TaskResult | None = None
        self.seen: Snapshot | None = None  # the last one scored
        self._jaws = {side: JawWatch(exercise.description, side) for side in Side}
        self._odometers = {side: Odometer() for side in Side}
        self._collisions = CollisionWatch()
        self._active = self._paused = 0.0
        self._missing_steps = 0
        self._counts: Counter[EventKind] = Counter()
        self._events = _History[TaskEvent](MAX_EVENTS)
        self._tips = _History[TipSample](MAX_TIP_SAMPLES)
        self._pauses = _History[PauseInterval](MAX_PAUSE_INTERVALS)

    @property
    def scene(self) -> Scene | None:
        """The last scene scored."""
        return self.seen.scene if self.seen else None

    def observe(self, seen: Snapshot) -> list[TaskEvent]:
        """Score the next step and return its events. Other attempts' steps are passed over."""
        scene = seen.scene
        if self.result or scene.directive.attempt != self.trial.attempt:
            return []
        previous, self.seen = self.scene, seen
        happenings = [*self._find_gap(previous, scene)]
        was_moving = previous is not None and previous.directive.motion_allowed
        if scene.directive.motion_allowed:
            if self.started and not was_moving:
                happenings.append(Event(EventKind.RESUME))
            happenings += self._play(seen)
        elif self.started:
            happenings += self._stand_still(scene, begins=was_moving)
        events = [self._record(happening) for happening in happenings]
        if reason := self.exercise.stop_reason():
            events += self._finish(Outcome.STOPPED, reason)
        elif self.exercise.is_complete():
            events += self._finish(Outcome.COMPLETE)
        elif 0 < self.exercise.time_limit <= self._active:
            events += self._finish(Outcome.TIMEOUT)
        return events

    def stop(self, reason: str) -> list[TaskEvent]:
        """End the attempt early, unless it has ended."""
        return [] if self.result else self._finish(Outcome.STOPPED, reason)

    def goals(self) -> tuple[Goal, ...]:
        """Return what is left to do."""
        return (
            () if self.seen is None or self.result else tuple(self.exercise.task_goals(self.seen))
        )

    def metrics(self) -> TaskMetrics:
        """Return the exercise's own figures so far."""
        exercise, scene = self.exercise, self.scene
        return TaskMetrics(
            stamp=scene.stamp if scene else 0.0,
            attempt=self.trial.attempt,
            simulator_id=scene.simulator_id if scene else 0,
            last_step=scene.step if scene else 0,
            title=exercise.exercise_name().replace("_", " ").capitalize(),
            counted=exercise.counted,
            metrics=tuple(each(exercise.metrics(), Metric, "metrics")),
        )

    def marks(self) -> TaskMarks:
        """Return what the exercise singles out, unstamped."""
        marks = each(self.exercise.marks(), Tint | Circle, "marks")
        return TaskMarks(
            attempt=self.trial.attempt,
            tints=tuple(mark for mark in marks if isinstance(mark, Tint)),
            circles=tuple(mark for mark in marks if isinstance(mark, Circle)),
        )

    def totals(self) -> Totals:
        """Return the figures so far."""
        counts = self._counts
        return Totals(
            active_seconds=self._active,
            paused_seconds=self._paused,
            objects_completed=self.exercise.completed,
            objects_total=self.exercise.total,
            successful_transfers=self.exercise.completed,
            grasps=counts[EventKind.GRASP],
            releases=counts[EventKind.RELEASE],
            handoffs=counts[EventKind.HANDOFF],
            drops=counts[EventKind.DROP],
            incorrect_placements=counts[EventKind.INCORRECT_PLACEMENT],
            successful_placements=counts[EventKind.TRANSFER],
            missed_grasps=counts[EventKind.MISSED_GRASP],
            collisions=counts[EventKind.COLLISION],
            penalties=counts[EventKind.PENALTY],
            left_path=self._odometers[Side.LEFT].metres,
            right_path=self._odometers[Side.RIGHT].metres,
            peak_force=self._collisions.peak_force,
        )

    def _find_gap(self, previous: Scene | None, scene: Scene) -> Iterator[Event]:
        # Nothing moves during set-up, so only a gap in or next to play can matter.
        if previous is None or not (self.started or scene.directive.motion_allowed):
            return
        if (missing := scene.step - previous.step - 1) > 0:
            self._missing_steps += missing
            yield Event(EventKind.GAP, text=f"{missing} scenes never arrived")

    def _play(self, seen: Snapshot) -> list[Event]:
        happenings = []
        if not self.started and self.exercise.starts(seen):
            self.started = True
            happenings.append(Event(EventKind.START, text=", ".join(self.exercise.aids())))
        if self.started:
            self._advance_clock(seen.scene.duration)
            self._trace_tips(seen.scene)
        happenings += self.exercise.follow_step(seen, started=self.started)
        for side, jaws in self._jaws.items():
            missed = [*jaws.observe(seen)]
            if missed and self.exercise.is_for_grasping(seen, side):
                happenings += missed
        if self.started:
            happenings += self._collisions.observe(seen.scene, self._active)
        return happenings

    def _advance_clock(self, seconds: float) -> None:
        self._active += seconds
        if 0 < self.exercise.time_limit <= self._active + _ROUNDING:
            self._active = self.exercise.time_limit
        self.exercise.seconds = self._active

    def _trace_tips(self, scene: Scene) -> None:
        for side, odometer in self._odometers.items():
            odometer.visit(scene.tool(side).tip)
        tips = self._tips.items
        if not tips or self._active + _ROUNDING >= tips[-1].active_seconds + _TIP_SAMPLE_PERIOD:
            self._tips.add(
                TipSample(active_seconds=self._active, left=scene.left.tip, right=scene.right.tip)
            )

    def _stand_still(self, scene: Scene, *, begins: bool) -> Iterator[Event]:
        if begins:
            self._pauses.add(PauseInterval(active_seconds=self._active, duration=0.0))
            for odometer in self._odometers.values():
                odometer.lift()
            yield Event(EventKind.PAUSE)
        self._paused += scene.duration
        pause = self._pauses.items[-1]
        self._pauses.items[-1] = replace(pause, duration=pause.duration + scene.duration)

    def _record(self, happening: Event) -> TaskEvent:
        event = TaskEvent(
            stamp=self.scene.stamp if self.scene else 0.0,
            attempt=self.trial.attempt,
            step=self.scene.step if self.scene else 0,
            active_seconds=self._active,
            **happening._replace(side=str(happening.side), text=str(happening.text))._asdict(),
        )
        self._counts[event.kind] += 1
        self._events.add(event)
        return event

    def _finish(self, outcome: Outcome, reason: str = "") -> list[TaskEvent]:
        last = self._record(Event(EventKind.FINISH, text=outcome))
        self.result = TaskResult(
            stamp=last.stamp,
            trial=self.trial,
            outcome=outcome,
            reason=reason,
            totals=self.totals(),
            simulator_id=self.scene.simulator_id if self.scene else 0,
            last_step=last.step,
            missing_steps=self._missing_steps,
            events=tuple(self._events.items),
            events_truncated=self._events.truncated,
            tip_samples=tuple(self._tips.items),
            tip_samples_truncated=self._tips.truncated,
            pause_intervals=tuple(self._pauses.items),
            pause_intervals_truncated=self._pauses.truncated,
        )
        return [last]
