"""Show a recorded run, with pause, seek, speed and loop. No command or setpoint is sent."""

import math
from collections.abc import Callable, Hashable, Iterable
from contextlib import suppress
from itertools import islice
from typing import Any

from lapsim_ros.core import topics
from lapsim_ros.core.ports import Ports
from lapsim_ros.core.topics import Topic
from lapsim_ros.core.types.replay import FASTEST, SLOWEST, ReplayAction, ReplayControl, ReplayStatus
from lapsim_ros.recording.bags.reader import Bag
from lapsim_ros.recording.replay.contents import own_camera_topic
from lapsim_ros.recording.replay.settings import PlayerSettings
from lapsim_ros.recording.replay.tape import Entry, Tape

Signals = list[tuple[Topic[Any], Any]]

# These are sent seldom, so after a jump the last one may lie far back.
_STANDING: tuple[Topic[Any], ...] = (
    topics.CHOICE,
    topics.DESCRIPTION,
    topics.SCENE_MODEL,
    topics.CALIBRATION,
    topics.TASK_MARKS,
    topics.TASK_METRICS,
    topics.TASK_RESULT,
    topics.CLUTCH,
)
_FLOWING: tuple[Topic[Any], ...] = (
    topics.HANDS,
    *topics.FLEXION.values(),
    topics.CALIBRATION_STATUS,
    topics.JOINT_STATES,
    topics.OBJECTS,
    topics.SCENE,
    topics.TASK_STATUS,
    topics.TASK_EVENTS,
)
# After a jump to before the first of these, that first one replaces what a viewer still shows.
_RESET: tuple[Topic[Any], ...] = (
    *(topics.SCENE_MODEL, topics.OBJECTS, topics.SCENE),
    *(topics.TASK_MARKS, topics.TASK_METRICS, topics.TASK_STATUS),
)
SHOWN: tuple[Topic[Any], ...] = (*_STANDING, *_FLOWING, topics.CAMERA_IMAGE)
_STATUS_PERIOD = 0.1  # s
_RUN_UP_SECONDS = 1.0  # read before the target of a jump, to find each flowing topic's latest


class Watch:
    """Moves through a bag on request, and says what to publish."""

    def __init__(self, bag: Bag, settings: PlayerSettings) -> None:
        self._tape = Tape(bag, (*_STANDING, *_FLOWING), own_camera_topic(bag))
        self._standing = list(bag.serialized(*_STANDING))
        self._firsts = [entry for topic in _RESET for entry in islice(bag.serialized(topic), 1)]
        self._source = settings.run
        self._speed = settings.speed
        self._loop = settings.loop
        self._paused = False
        self._position = 0.0

    @property
    def ended(self) -> bool:
        """Whether it has reached the end, and does not loop."""
        return self._position >= self._tape.duration and not self._loop

    def connect(self, ports: Ports) -> Callable[[float], bool]:
        """Publish and obey on a node's ports. The result lets seconds pass, and tells the end."""
        publishers = {topic: ports.publisher(topic) for topic in SHOWN}
        statuses = ports.publisher(topics.REPLAY_STATUS)

        def publish(signals: Signals) -> None:
            for topic, signal in signals:
                publishers[topic].publish(signal)

        def obey(request: ReplayControl) -> None:
            publish(self.obey(request))
            statuses.publish(self.status(ports.now()))

        def advance(seconds: float) -> bool:
            publish(self.advance(seconds))
            return self.ended

        ports.subscribe(topics.REPLAY_CONTROL, obey)
        ports.every(_STATUS_PERIOD, lambda: statuses.publish(self.status(ports.now())))
        return advance

    def status(self, stamp: float) -> ReplayStatus:
        """Say where it stands."""
        return ReplayStatus(
            stamp=stamp,
            position=self._position,
            duration=self._tape.duration,
            speed=self._speed,
            paused=self._paused or self.ended,
            loop=self._loop,
            source=self._source,
        )

    def advance(self, seconds: float) -> Signals:
        """Let some real time pass."""
        if self._paused or self.ended:
            return []
        if self._position >= self._tape.duration:
            return self._seek(0.0)
        self._position = min(self._position + seconds * self._speed, self._tape.duration)
        return self._newest(self._tape.advance(self._position))

    def obey(self, request: ReplayControl) -> Signals:
        """Carry out a request. One whose value is not a number is ignored."""
        if math.isnan(request.value):
            return []
        match request.action:
            case ReplayAction.PAUSE:
                self._paused = True
            case ReplayAction.RESUME:
                self._paused = False
                return self._seek(0.0) if self.ended else []
            case ReplayAction.SEEK:
                return self._seek(min(max(request.value, 0.0), self._tape.duration))
            case ReplayAction.SPEED:
                self._speed = min(max(request.value, SLOWEST), FASTEST)
            case ReplayAction.LOOP:
                self._loop = bool(request.value)
        return []

    def _seek(self, position: float) -> Signals:
        tape, self._position = self._tape, position
        tape.seek(max(0.0, position - _RUN_UP_SECONDS))
        # A bag opens with the last attempt's model, which its own replaces by the first scene.
        first_scene = (tape.position_of(it) for topic, it in self._firsts if topic is topics.SCENE)
        until = max(position, next(first_scene, 0.0))
        standing = (entry for entry in self._standing if tape.position_of(entry[1]) <= until)
        passed_over = (topics.TASK_EVENTS, *_STANDING)
        flowing = (entry for entry in tape.advance(position) if entry[0] not in passed_over)
        firsts = (entry for entry in self._firsts if tape.position_of(entry[1]) > position)
        return self._newest([*firsts, *standing, *flowing])

    def _newest(self, entries: Iterable[Entry]) -> Signals:
        """Decode every event but only the last of each other topic, so that speed costs little."""
        kept: dict[Hashable, Entry] = {}
        for count, (topic, message) in enumerate(entries):
            key = count if topic is topics.TASK_EVENTS else topic.name
            kept.pop(key, None)
            kept[key] = (topic, message)
        signals = []
        for topic, message in kept.values():
            with suppress(ValueError):
                signals.append((topic, self._tape.decode(topic, message)))
        return signals
