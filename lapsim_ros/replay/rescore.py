"""Simulate and referee a run again, step for step, from the inputs that its scenes record."""

import json
from collections.abc import Iterator, Mapping
from dataclasses import dataclass, field, replace
from typing import Any

from lapsim_ros.graph import topics
from lapsim_ros.graph.announce import versions
from lapsim_ros.graph.topics import Topic
from lapsim_ros.settings.declare import flatten
from lapsim_ros.settings.player import PlayerSettings
from lapsim_ros.settings.referee import RefereeSettings
from lapsim_ros.settings.simulator import SimulatorSettings
from lapsim_ros.signals.health import NodeSettings
from lapsim_ros.signals.scene import Scene
from lapsim_ros.signals.task import EventKind, TaskEvent, TaskResult, TaskStatus, Trial
from lapsim_ros.sim.inputs import StepInputs
from lapsim_ros.sim.world import World
from lapsim_ros.tasks.catalogue import make_task, task_name
from lapsim_ros.tasks.scorer import Scorer
from lapsim_ros.telemetry.recording_ledger import PLAYER
from lapsim_ros.telemetry.run_folder import CUT_SHORT, Run
from lapsim_ros.wire.bag_format import NANOSECONDS, Channel, Message, Qos
from lapsim_ros.wire.convert import message_type

_REDONE = (
    topics.SCENE,
    topics.TASK_STATUS,
    topics.TASK_EVENTS,
    topics.TASK_RESULT,
    topics.SETTINGS,
)


@dataclass
class Rescored:
    """One attempt scored again, beside what was recorded of it."""

    scorer: Scorer
    recorded: TaskResult | None
    by_referee: bool  # if not, `recorded` is the running totals that the recorder saved
    scenes: int = 0
    missing_steps: int = 0  # that the bag lacks
    first_difference: int = 0  # the step of the first scene that came out otherwise, or 0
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
        self.attempts: dict[int, Rescored] = {}
        self._bag = run.bag
        self._simulator = simulator
        self._referee = referee
        self._labels = labels
        self._worlds: dict[int, World] = {}
        self._results = {r.trial.attempt: r for _, _, r in run.bag.signals(topics.TASK_RESULT)}
        self._saved = {run.saved.result.trial.attempt: run.saved.result} if run.saved else {}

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
        for message in self._bag.messages():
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
        """Return a new message on one of the referee's topics, or on `settings`."""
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
            if attempt := self.attempts.get(status.trial.attempt):
                status = replace(status, totals=attempt.scorer.totals())
            same = status == signal
            yield message if same else message._replace(data=self._bag.codec.encode(status))
        elif _is_about_settings(signal):
            yield message

    def _step(self, message: Message, recorded: Scene) -> Iterator[Message]:
        if recorded.simulator_id not in self._worlds:
            self._worlds[recorded.simulator_id] = World(self._simulator)
        world = self._worlds[recorded.simulator_id]
        scene = world.step(StepInputs.of(recorded))
        same = scene == recorded
        yield message if same else message._replace(data=self._bag.codec.encode(scene))
        attempt = self._attempt_of(scene, world)
        if attempt is None or attempt.scorer.result:
            return
        _account(attempt, scene, same=same)
        events = attempt.scorer.observe(scene)
        before = attempt.recorded
        if before and scene.step >= before.last_step:
            events += attempt.scorer.stop(before.reason or CUT_SHORT)
        yield from self._tell(attempt, events, message.time)

    def _attempt_of(self, scene: Scene, world: World) -> Rescored | None:
        number = scene.directive.attempt
        recorded = self._results.get(number) or self._saved.get(number)
        if not number or (recorded and recorded.simulator_id != scene.simulator_id):
            return None
        if number not in self.attempts:
            trial = replace(recorded.trial if recorded else self._trial(number), **self._labels)
            task = make_task(self._referee, world.description)
            scorer = Scorer(task, trial, world.description)
            self.attempts[number] = Rescored(scorer, recorded, number in self._results)
        return self.attempts[number]

    def _trial(self, number: int) -> Trial:
        trials = (status.trial for _, _, status in self._bag.signals(topics.TASK_STATUS))
        unheard = Trial(attempt=number, task=task_name(self._referee.task))
        return next((trial for trial in trials if trial.attempt == number), unheard)

    def _tell(self, attempt: Rescored, events: list[TaskEvent], time: int) -> Iterator[Message]:
        for event in events:
            yield self._message(topics.TASK_EVENTS, event, time)
        if events and attempt.scorer.result:
            yield self._message(topics.TASK_RESULT, attempt.scorer.result, time)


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
