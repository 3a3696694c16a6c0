"""What is known of one attempt from its messages, whether they come live or from its bag."""

import json
from collections.abc import Iterator
from datetime import UTC, datetime
from typing import Any

from lapsim_ros.core import topics
from lapsim_ros.core.conversions.cdr import ScenePlace, place_of_scene
from lapsim_ros.core.types.health import NodeSettings
from lapsim_ros.core.types.objects import ObjectStates
from lapsim_ros.core.types.scoring import NO_METRICS, TaskMetrics
from lapsim_ros.core.types.task import EventKind, Outcome, Phase, TaskEvent, TaskResult, TaskStatus
from lapsim_ros.recording.bags.format import NANOSECONDS
from lapsim_ros.recording.bags.reader import Bag
from lapsim_ros.recording.result_file import SavedResult, SettingChange

LEDGER_TOPICS = (
    topics.SETTINGS,
    topics.TASK_STATUS,
    topics.TASK_EVENTS,
    topics.TASK_METRICS,
    topics.TASK_RESULT,
)
# Their publisher may still hold one of an earlier attempt, so none shows that an attempt begins.
LEFTOVERS = (TaskEvent, TaskMetrics, TaskResult, ObjectStates)
VIRTUAL_OPERATOR = "virtual_operator"
PLAYER = "player"
TRAINER = "trainer"  # no node, but a program that steps `Trainer`
PROGRAMS = frozenset((VIRTUAL_OPERATOR, "policy", TRAINER))  # which steer in place of a person

# A change of these is no change to the attempt under way, and may name another person.
_OF_THE_NEXT_ATTEMPT = ("referee.participant", "referee.task", "referee.level", "referee.input")
_MOST_EVENTS = 4096  # as in a TaskResult
_EARLIEST_DATE = 1e9  # s since 1970; smaller times come from a simulated clock


class Ledger:
    """Follows an attempt closely enough to write its result even if the referee never does."""

    def __init__(self, started: float) -> None:
        """`started` is in seconds since 1970."""
        self.attempt = 0
        self.status: TaskStatus | None = None
        self.result: TaskResult | None = None
        self.metrics = NO_METRICS
        self.left_setup = False
        self.last_steps: dict[int, int] = {}  # by simulator
        self.settings: dict[str, dict[str, Any]] = {}  # by node, as first heard
        self.changes: list[SettingChange] = []
        self._started = started
        self._latest_settings: dict[str, dict[str, Any]] = {}
        self._versions: dict[str, str] = {}
        self._events: dict[TaskEvent, None] = {}  # an ordered set

    @classmethod
    def of(cls, bag: Bag) -> "Ledger":
        """Read the bag of one attempt."""
        ledger = cls(date_of(bag, bag.start_ns))
        for _, signal in ledger_signals(bag):
            attempt = attempt_of(signal)
            if not ledger.attempt and not isinstance(signal, LEFTOVERS):
                ledger.attempt = attempt
            if attempt in (0, ledger.attempt):
                ledger.observe(signal)
        return ledger

    @property
    def has_scored_scenes(self) -> bool:
        """Whether the result has come, and so have the last scene and metrics behind it."""
        if (result := self.result) is None:
            return False
        has_metrics = self.metrics is NO_METRICS or self.metrics.last_step >= result.last_step
        return has_metrics and self.last_steps.get(result.simulator_id, 0) >= result.last_step

    @property
    def events(self) -> tuple[TaskEvent, ...]:
        """The events that were heard, in order."""
        return tuple(self._events)

    def observe(self, signal: object) -> bool:
        """Take note of a signal. Return false for a repeat, as publishers send a new reader."""
        match signal:
            case ScenePlace(simulator_id, step, _):
                if step <= self.last_steps.get(simulator_id, 0):
                    return False
                self.last_steps[simulator_id] = step
            case TaskEvent():
                if signal in self._events:
                    return False
                self._events[signal] = None
            case TaskResult():
                if self.result is not None:
                    return False
                self.result = signal
                self.left_setup |= signal.totals.active_seconds > 0
            case TaskStatus():
                self.status = signal
                self.left_setup |= signal.phase in (Phase.READY, Phase.RUNNING)
            case TaskMetrics():
                self.metrics = signal
            case NodeSettings():
                self._observe_settings(signal)
        return True

    def saved(self, reason: str) -> SavedResult | None:
        """Return the referee's result, or else the running totals as STOPPED for that reason."""
        result = self.result or self._stopped(reason)
        if result is None:
            return None
        return SavedResult(
            result=result,
            metrics=self.metrics,
            started_at=datetime.fromtimestamp(self._started, UTC).isoformat(
                timespec="milliseconds"
            ),
            simulated_operator=not PROGRAMS.isdisjoint(self.settings),
            replayed=PLAYER in self.settings,
            settings=dict(sorted(self.settings.items())),
            setting_changes=tuple(self.changes),
            versions=self._versions,
        )

    def event_for(self, change: SettingChange, stamp: float) -> TaskEvent:
        """Return the event that tells of a change."""
        return TaskEvent(
            stamp=stamp,
            attempt=self.attempt,
            step=self.status.last_step if self.status else 0,
            active_seconds=change.active_seconds,
            kind=EventKind.SETTING_CHANGED,
            text=f"{change.node}.{change.name} = {json.dumps(change.new, ensure_ascii=False)}",
        )

    def _stopped(self, reason: str) -> TaskResult | None:
        if (status := self.status) is None:
            return None
        events = [event for event in self._events if event.kind is not EventKind.SETTING_CHANGED]
        started = status.totals.active_seconds > 0
        return TaskResult(
            stamp=status.stamp,
            trial=status.trial,
            outcome=Outcome.STOPPED,
            reason=reason,
            totals=status.totals,
            simulator_id=status.simulator_id,
            last_step=status.last_step,
            events=tuple(e for e in events if e.step <= status.last_step)[-_MOST_EVENTS:],
            events_truncated=len(events) > _MOST_EVENTS,
            tip_samples_truncated=started,  # only the referee kept these two
            pause_intervals_truncated=status.totals.paused_seconds > 0,
        )

    def _observe_settings(self, announced: NodeSettings) -> None:
        node, values = announced.node, json_object(announced.values)
        before = self._latest_settings.get(node, values)
        active_seconds = self.status.totals.active_seconds if self.status else 0.0
        self.changes += (
            SettingChange(
                active_seconds=active_seconds, node=node, name=name, old=before.get(name), new=value
            )
            for name, value in values.items()
            if before.get(name) != value and f"{node}.{name}" not in _OF_THE_NEXT_ATTEMPT
        )
        self.settings.setdefault(node, values)
        self._latest_settings[node] = values
        # Where hosts differ, the simulator's versions are those that a replay depends on.
        versions = json_object(announced.versions)
        self._versions = (
            self._versions | versions if node == "simulator" else versions | self._versions
        )


def ledger_signals(bag: Bag) -> Iterator[tuple[int, object]]:
    """Yield what a `Ledger` takes note of, each with its time in nanoseconds."""
    for topic, message in bag.serialized(topics.SCENE, *LEDGER_TOPICS):
        try:
            if topic is topics.SCENE:
                signal = place_of_scene(message.data)
            else:
                signal = bag.codec.decode(topic.signal, message.data)
        except ValueError:
            continue
        yield message.time, signal


def date_of(bag: Bag, time: int) -> float:
    """Turn a bag's nanoseconds into seconds since 1970; under a simulated clock, by its file."""
    if bag.start_ns / NANOSECONDS > _EARLIEST_DATE:
        return time / NANOSECONDS
    return bag.path.stat().st_mtime + (time - bag.start_ns) / NANOSECONDS


def attempt_of(signal: object) -> int:
    """Return the attempt that a signal names, or 0."""
    return int(getattr(getattr(signal, "trial", signal), "attempt", 0))


def json_object(text: str) -> dict[str, Any]:
    """Return the object in some JSON, or an empty one."""
    try:
        value = json.loads(text)
    except ValueError:
        return {}
    return value if isinstance(value, dict) else {}
