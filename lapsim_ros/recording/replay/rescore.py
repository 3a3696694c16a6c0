"""Simulate and referee a run again, step for step, from the inputs that its scenes record."""

import json
from collections.abc import Iterator, Mapping
from dataclasses import dataclass, field, replace
from itertools import takewhile
from typing import Any

from lapsim_ros.core import topics
from lapsim_ros.core.conversions.convert import message_type
from lapsim_ros.core.errors import LapsimError
from lapsim_ros.core.parameters import build, flatten, parameters
from lapsim_ros.core.topics import Topic
from lapsim_ros.core.types.basics import Side
from lapsim_ros.core.types.health import NodeSettings
from lapsim_ros.core.types.objects import NO_OBJECTS, ObjectStates, Snapshot
from lapsim_ros.core.types.scene import Scene
from lapsim_ros.core.types.scoring import Metric, TaskMetrics
from lapsim_ros.core.types.task import EventKind, TaskEvent, TaskResult, TaskStatus, Trial
from lapsim_ros.core.versions import versions
from lapsim_ros.exercises.catalogue import TASKS, find_exercise, task_name
from lapsim_ros.recording.bags.format import NANOSECONDS, Channel, Message, Qos
from lapsim_ros.recording.ledger import PLAYER
from lapsim_ros.recording.replay.settings import PlayerSettings
from lapsim_ros.recording.run_folder import CUT_SHORT, Run
from lapsim_ros.referee.scorer import Scorer
from lapsim_ros.referee.settings import RefereeSettings
from lapsim_ros.sim.inputs import StepInputs
from lapsim_ros.sim.session import Session
from lapsim_ros.sim.settings import SimulatorSettings

_Key = tuple[int, int]  # a simulator's id, and an attempt on it

_REDONE = (
    topics.SCENE,
    topics.TASK_STATUS,
    topics.TASK_EVENTS,
    topics.TASK_METRICS,
    topics.TASK_RESULT,
    topics.OBJECTS,
    topics.SETTINGS,
)


@dataclass
class Rescored:
    """One attempt scored again, beside what was recorded of it."""

    scorer: Scorer
    recorded: TaskResult | None
    by_referee: bool  # if not, `recorded` is the running totals that the recorder saved
    recorded_metrics: tuple[Metric, ...] = ()
    scenes: int = 0
    missing_steps: int = 0  # that the bag lacks
    first_difference: int = 0  # the step of the first scene that came out otherwise, or 0
    unrelieved_at: int = 0  # the step at which the recorded jaws went without relief, or 0
    last_scene: Scene | None = field(default=None, repr=False)


class Rescorer:
    """Turns a run's messages into those of its replay. `attempts` fills as they are taken."""

    def __init__(
        self,
        run: Run,
        simulator: SimulatorSettings,
        referee: RefereeSettings,
        labels: Mapping[str, Any],
    ) -> None:
        """`labels` replace the recorded `participant` or `condition`."""
        self.attempts: dict[_Key, Rescored] = {}
        self._bag = run.bag
        self._simulator = simulator
        self._referee = referee
        self._labels = labels
        self._sessions: dict[int, Session] = {}
        self._has_objects = run.bag.has(topics.OBJECTS)
        self._unpaired: dict[tuple[int, int], tuple[ObjectStates, Message | None]] = {}  # by step
        metrics = (metrics for _, _, metrics in run.bag.signals(topics.TASK_METRICS))
        self._metrics = {(told.simulator_id, told.attempt): told for told in metrics}
        self._results = {_key(r): r for _, _, r in run.bag.signals(topics.TASK_RESULT)}
        parts = [attempt.ledger.saved(CUT_SHORT) for attempt in run.attempts] or [run.saved]
        self._saved = {_key(saved.result): saved for saved in parts if saved}
        self._refereed = {*self._results, *self._saved}
        self._is_foreign = bool(run.attempts)
        self._leftovers_end = _leftovers_end(run)

    def messages(self, player: PlayerSettings) -> Iterator[Message]:
        """Yield the bag's messages with scenes, statuses, events and results made anew."""
        start = self._bag.start_ns
        announced = NodeSettings(
            stamp=start / NANOSECONDS,
            node=PLAYER,
            values=json.dumps(flatten(player)),
            versions=json.dumps(versions()),
        )
        yield self._message(topics.SETTINGS, announced, start)
        redone = self._bag.by_name(*_REDONE)
        of_an_attempt = self._bag.by_name(topics.SCENE, topics.TASK_STATUS, topics.DIRECTIVE)
        for message in self._bag.messages():
            if message.time < self._leftovers_end and message.channel.topic in of_an_attempt:
                continue
            topic = redone.get(message.channel.topic)
            if topic is None:
                yield message
                continue
            try:
                signal = self._bag.codec.decode(topic.signal, message.data)
            except ValueError:
                continue
            yield from self._redo(message, signal)
        for attempt in self.attempts.values():
            yield from self._tell(attempt, attempt.scorer.stop(CUT_SHORT), self._bag.end_ns)

    def _message(self, topic: Topic[Any], signal: object, time: int) -> Message:
        """Return a new message on a topic that is made anew."""
        name, offers = self._bag.name(topic), [Qos(transient_local=True)]
        known = self._bag.channels.get(name)
        channel = (
            known if known and known.qos else Channel.of(name, message_type(topic.signal), offers)
        )
        return Message(time, channel, self._bag.codec.encode(signal), time)

    def _redo(self, message: Message, signal: object) -> Iterator[Message]:
        if isinstance(signal, Scene):
            yield from self._step(message, signal)
        elif isinstance(signal, TaskStatus):
            status = replace(signal, trial=replace(signal.trial, **self._labels))
            if attempt := self.attempts.get(_key(status)):
                status = replace(status, totals=attempt.scorer.totals())
            same = status == signal
            yield message if same else message._replace(data=self._bag.codec.encode(status))
        elif isinstance(signal, TaskMetrics):
            attempt = self.attempts.get((signal.simulator_id, signal.attempt))
            metrics = attempt.scorer.metrics() if attempt else signal
            yield message._replace(data=self._bag.codec.encode(metrics))
        elif isinstance(signal, ObjectStates):
            yield from self._pair_objects(signal, message.time, message)
        elif _is_about_settings(signal):
            yield message

    def _step(self, message: Message, recorded: Scene) -> Iterator[Message]:
        if recorded.simulator_id not in self._sessions:
            self._sessions[recorded.simulator_id] = self._new_session(recorded.simulator_id)
        session = self._sessions[recorded.simulator_id]
        seen = session.step(StepInputs.of(recorded))
        attempt = self._attempt_of(seen.scene, session)
        differs = seen.scene != recorded
        may_be_old = seen.objects is NO_OBJECTS and session.jaws_relieved
        if attempt and differs and may_be_old and not attempt.first_difference:
            attempt.unrelieved_at = recorded.step
            seen = self._repeat_unrelieved(recorded)
        scene, same = seen.scene, seen.scene == recorded
        if seen.objects is not NO_OBJECTS and self._has_objects:
            yield from self._pair_objects(seen.objects, message.time, None)
        elif seen.objects is not NO_OBJECTS:
            yield self._message(topics.OBJECTS, seen.objects, message.time)
        yield message if same else message._replace(data=self._bag.codec.encode(scene))
        if attempt is None or attempt.scorer.result:
            return
        _account(attempt, scene, same=same)
        events = attempt.scorer.observe(seen)
        before = attempt.recorded
        if before and scene.step >= before.last_step:
            events += attempt.scorer.stop(before.reason or CUT_SHORT)
        yield from self._tell(attempt, events, message.time)

    def _pair_objects(
        self, objects: ObjectStates, time: int, stored: Message | None
    ) -> Iterator[Message]:
        """Take one step's objects, as `stored` or else made anew; either may come first."""
        key = (objects.simulator_id, objects.step)
        if key not in self._unpaired:
            self._unpaired[key] = objects, stored
            return
        other, others_message = self._unpaired.pop(key)
        if other == objects and (message := stored or others_message):
            yield message._replace(time=time)
            return
        yield self._message(topics.OBJECTS, other if stored else objects, time)
        if attempt := self.attempts.get((objects.simulator_id, objects.attempt)):
            attempt.first_difference = attempt.first_difference or objects.step

    def _new_session(self, simulator_id: int, *, relieve_jaws: bool = True) -> Session:
        simulator, referee = self._launch(simulator_id)
        return Session(simulator, find_exercise(referee.task), relieve_jaws=relieve_jaws)

    def _repeat_unrelieved(self, recorded: Scene) -> Snapshot:
        """Simulate up to a scene again with the first release's physics, and keep to that."""
        simulator_id = recorded.simulator_id
        session = self._sessions[simulator_id] = self._new_session(simulator_id, relieve_jaws=False)
        scenes = (scene for _, _, scene in self._bag.signals(topics.SCENE))
        for earlier in takewhile(lambda scene: scene != recorded, scenes):
            if earlier.simulator_id == simulator_id:
                session.step(StepInputs.of(earlier))
        return session.step(StepInputs.of(recorded))

    def _attempt_of(self, scene: Scene, session: Session) -> Rescored | None:
        number = scene.directive.attempt
        key = (scene.simulator_id, number)
        if key in self.attempts or not number:
            return self.attempts.get(key)
        recorded = self._results.get(key) or (
            self._saved[key].result if key in self._saved else None
        )
        if self._is_foreign and key not in self._saved:
            return None  # it never left set-up
        if recorded is None and any(attempt == number for _, attempt in self._refereed):
            return None  # a restarted simulator still shows the attempt that its death ended
        trial = replace(recorded.trial if recorded else self._trial(number), **self._labels)
        referee = self._launch(scene.simulator_id)[1]
        setup = replace(session.setup, attempt=number, dominant_hand=Side(referee.dominant_hand))
        scorer = Scorer(find_exercise(referee.task)(setup), trial)
        metrics = self._metrics[key].metrics if key in self._results.keys() & self._metrics else ()
        self.attempts[key] = Rescored(scorer, recorded, key in self._results, metrics)
        return self.attempts[key]

    def _launch(self, simulator_id: int) -> tuple[SimulatorSettings, RefereeSettings]:
        """Return the settings to score with: the given ones, or a later launch's own."""
        launches = {launch: saved for (launch, _), saved in reversed(self._saved.items())}
        if simulator_id not in launches or simulator_id == next(iter(self._saved))[0]:
            return self._simulator, self._referee
        saved, declared = launches[simulator_id], parameters(SimulatorSettings)
        values = saved.settings.get("simulator", flatten(self._simulator))
        simulator = build(SimulatorSettings, {n: v for n, v in values.items() if n in declared})
        task = saved.result.trial.task
        if task == task_name(self._referee.task):
            task = self._referee.task
        elif task not in TASKS:
            raise LapsimError(
                f"a later launch in {self._bag.path} played the task file {task}, and a bag may "
                "not run code; record each launch in a bag of its own"
            )
        hand = saved.settings.get("referee", {}).get("dominant_hand", self._referee.dominant_hand)
        return simulator, build(RefereeSettings, {"task": task, "dominant_hand": hand})

    def _trial(self, number: int) -> Trial:
        trials = (status.trial for _, _, status in self._bag.signals(topics.TASK_STATUS))
        unheard = Trial(attempt=number, task=task_name(self._referee.task))
        return next((trial for trial in trials if trial.attempt == number), unheard)

    def _tell(self, attempt: Rescored, events: list[TaskEvent], time: int) -> Iterator[Message]:
        for event in events:
            yield self._message(topics.TASK_EVENTS, event, time)
        if events and attempt.scorer.result:
            yield self._message(topics.TASK_METRICS, attempt.scorer.metrics(), time)
            yield self._message(topics.TASK_RESULT, attempt.scorer.result, time)


def _leftovers_end(run: Run) -> int:
    """Return when a bag's first attempt begins, if the bag begins with the end of another."""
    scene = run.bag.first(topics.SCENE) if run.attempts else None
    if scene is None or scene.directive.attempt in (0, run.attempts[0].ledger.attempt):
        return 0
    return run.attempts[0].start


def _key(told: TaskStatus | TaskResult) -> _Key:
    return told.simulator_id, told.trial.attempt


def _is_about_settings(signal: object) -> bool:
    if isinstance(signal, NodeSettings):
        return signal.node != PLAYER  # an earlier replay's; this one announces its own
    return isinstance(signal, TaskEvent) and signal.kind is EventKind.SETTING_CHANGED


def _account(attempt: Rescored, scene: Scene, *, same: bool) -> None:
    previous, attempt.last_scene = attempt.last_scene, scene
    # Nothing moves during set-up, so scenes that are missing there do no harm.
    if scene.directive.motion_allowed or attempt.scorer.started:
        if previous is None:
            attempt.missing_steps += scene.step > 1 and not same
        else:
            attempt.missing_steps += max(0, scene.step - previous.step - 1)
    attempt.scenes += 1
    if not (same or attempt.first_difference):
        attempt.first_difference = scene.step
