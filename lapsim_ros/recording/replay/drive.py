"""Steer live nodes with a bag's commands, hands or pictures, as the operator did."""

from dataclasses import replace
from typing import Any

from lapsim_ros.core import topics
from lapsim_ros.core.errors import LapsimError
from lapsim_ros.core.ports import Ports
from lapsim_ros.core.topics import Topic
from lapsim_ros.core.types.basics import Side
from lapsim_ros.core.types.calibration import Calibration, CalibrationStatus
from lapsim_ros.core.types.commands import ToolCommand
from lapsim_ros.core.types.directive import Directive
from lapsim_ros.core.types.scene import Scene
from lapsim_ros.core.types.task import Phase, TaskStatus
from lapsim_ros.recording.bags.format import NANOSECONDS, Message
from lapsim_ros.recording.bags.reader import Bag
from lapsim_ros.recording.replay.contents import camera_topic, has_calibration
from lapsim_ros.recording.replay.remeasure import remeasure
from lapsim_ros.recording.replay.settings import PlayerSettings
from lapsim_ros.recording.replay.tape import Tape

_LIVE = (Phase.READY, Phase.RUNNING)
_TAIL_SECONDS = 1.0  # after the bag's end, for a last object to settle
_ROUNDING = 0.001  # s
_MOST_UNREADABLE = 30  # pictures in a row
_LONGEST_LATENCY = 2.0  # s; an older stamp is from another clock


class Drive:
    """Plays one stage of the graph, and repeats the recorded pauses and retries to the referee."""

    def __init__(self, ports: Ports, bag: Bag, source: str, settings: PlayerSettings) -> None:
        self._ports = ports
        self._start = bag.start_ns / NANOSECONDS
        self._commands_only = source == "commands"
        camera = camera_topic(bag, settings.image_topic) if source == "camera" else ""
        played = _played(bag, source)
        self._tape = Tape(bag, (*played, topics.TASK_STATUS), camera)
        sent = {*played, *([topics.CAMERA_IMAGE] if camera else [])}
        if topics.SCENE in sent:
            sent = {*topics.COMMAND.values()}
        self._publishers = {topic: ports.publisher(topic) for topic in sent}
        self._records = {
            record: remeasure(bag, record, settings.profile)
            for _, _, record in bag.signals(*sent & {topics.CALIBRATION})
        }
        self._position = _first_live(bag) if self._commands_only else 0.0
        self._tape.seek(self._position)
        self._has_status = bag.has(topics.TASK_STATUS)
        self._attempt = 0  # the recorded one
        self._simulator_id = 0
        self._was_live = False
        self._unreadable = 0
        self._in_force: dict[Side, ToolCommand] = {}
        self._directive = Directive()
        self._phase = Phase.SETUP
        ports.subscribe(topics.DIRECTIVE, self._on_directive)
        ports.subscribe(topics.TASK_STATUS, self._on_status)
        self._shift: float | None = None  # from the bag's clock to ours
        self._skew: float | None = None  # from the sender's clock to the bag's

    @property
    def ended(self) -> bool:
        """Whether all has been played."""
        return self._position >= self._tape.duration + _TAIL_SECONDS

    def advance(self, seconds: float) -> None:
        """Let some time pass, and publish what arrived in it."""
        if self._shift is None:
            self._shift = self._ports.now() - self._start - self._position - seconds
        self._position += seconds
        for topic, message in self._tape.advance(self._position):
            if (signal := self._decode(topic, message)) is not None:
                self._play(topic, signal, message.time / NANOSECONDS)

    def _on_directive(self, directive: Directive) -> None:
        self._directive = directive

    def _on_status(self, status: TaskStatus) -> None:
        self._phase = status.phase

    def _decode(self, topic: Topic[Any], message: Message) -> Any:
        try:
            signal = self._tape.decode(topic, message)
        except ValueError as error:
            self._unreadable += topic is topics.CAMERA_IMAGE
            if self._unreadable >= _MOST_UNREADABLE:
                raise LapsimError(f"cannot read {message.channel.topic}: {error}") from error
            return None
        if topic is topics.CAMERA_IMAGE:
            self._unreadable = 0
        return signal

    def _play(self, topic: Topic[Any], signal: Any, arrived: float) -> None:
        if isinstance(signal, TaskStatus):
            self._follow(signal)
        elif isinstance(signal, Calibration):
            self._publish(topic, self._records.get(signal, signal))
        elif isinstance(signal, CalibrationStatus):
            asked = self._directive
            echo = replace(
                signal, attempt=asked.attempt, calibration_request=asked.calibration_request
            )
            ready = signal.ready and self._attempt in (0, signal.attempt)
            self._publish(topic, replace(echo, ready=ready))
        elif self._commands_only and self._has_status and not self._was_live:
            return  # the live referee would take the first command for the signal to start
        elif isinstance(signal, Scene):
            for side in Side:
                command = signal.tool(side).command
                # A scene shows a command for as long as it is in force; it was sent once.
                if not command.stamp or command != self._in_force.get(side):
                    self._publish_input(topics.COMMAND[side], command, arrived)
                self._in_force[side] = command
        elif topic is topics.CLUTCH:
            self._publishers[topic].publish(signal)
        else:
            self._publish_input(topic, signal, arrived)

    def _publish_input(self, topic: Topic[Any], signal: Any, arrived: float) -> None:
        """Keep the spacing of capture stamps, and the latency too if the clocks were the same."""
        if not signal.stamp:
            signal = replace(signal, stamp=arrived - (self._skew or 0.0))
        elif self._skew is None:
            age = arrived - signal.stamp
            self._skew = 0.0 if 0.0 <= age <= _LONGEST_LATENCY else age
        self._publish(topic, signal)

    def _publish(self, topic: Topic[Any], signal: Any) -> None:
        stamp = signal.stamp + (self._skew or 0.0) + (self._shift or 0.0)
        self._publishers[topic].publish(replace(signal, stamp=stamp))

    def _follow(self, recorded: TaskStatus) -> None:
        """Ask again with each recorded status, until the live referee has followed."""
        # Each launch counts from 1, and its first statuses name no simulator.
        relaunched = self._simulator_id not in (0, recorded.simulator_id)
        self._simulator_id = recorded.simulator_id
        if recorded.trial.attempt != self._attempt or relaunched:
            if self._attempt:
                self._ports.call(topics.RETRY, lambda _: None)
            self._attempt, self._was_live = recorded.trial.attempt, False
        elif recorded.phase in _LIVE and self._phase is Phase.PAUSED:
            self._ports.call(topics.RESUME, lambda _: None)
        elif (
            recorded.phase in (Phase.PAUSED, Phase.SETUP)
            and self._was_live
            and self._phase in _LIVE
        ):
            self._ports.call(topics.PAUSE, lambda _: None)
        self._was_live |= recorded.phase in _LIVE


def _played(bag: Bag, source: str) -> tuple[Topic[Any], ...]:
    if source == "commands":
        commands = tuple(topics.COMMAND.values())
        return commands if any(map(bag.has, commands)) else (topics.SCENE,)
    calibration = (topics.CALIBRATION, topics.CALIBRATION_STATUS) if has_calibration(bag) else ()
    return (topics.CLUTCH, *calibration, *([topics.HANDS] if source == "hands" else []))


def _first_live(bag: Bag) -> float:
    """Return when the tools were first allowed to move."""
    start = bag.start_ns / NANOSECONDS
    live = (time for time, _, status in bag.signals(topics.TASK_STATUS) if status.phase in _LIVE)
    return max(0.0, next(live, start) - start - _ROUNDING)
